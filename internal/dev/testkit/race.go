package testkit

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience turns a hang into a failure. No passing test waits this long.
const patience = time.Minute

// Race releases n goroutines together, and returns their results in order.
func Race[T any](n int, act func(i int) T) []T {
	results, start := make([]T, n), make(chan struct{})
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() {
			<-start
			results[i] = act(i)
		})
	}
	close(start)
	running.Wait()
	return results
}

// Go runs act in the background, for Await to collect.
func Go[T any](act func() T) <-chan T {
	result := make(chan T, 1)
	go func() { result <- act() }()
	return result
}

// Await receives from the channel, or fails the test if nothing ever comes.
func Await[T any](t testing.TB, channel <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-channel:
	case <-time.After(patience):
		require.FailNow(t, "the awaited event never came")
	}
	return value
}
