package testkit

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/require"
)

// PauseAt holds a Fragile instance up at a step that Trace would list, after it has let
// that step pass a number of times. To the others it is then an instance that has frozen:
// its transaction stays open until resume is called, or the test ends.
func (in *Instance) PauseAt(step string, passes int) (paused <-chan struct{}, resume func()) {
	reached, resumed := make(chan struct{}), make(chan struct{})
	var seen atomic.Int64
	in.watch(func(name string) {
		if name == step && seen.Add(1) == int64(passes)+1 {
			close(reached)
			<-resumed
		}
	})
	resume = sync.OnceFunc(func() { close(resumed) })
	in.world.t.Cleanup(resume)
	return reached, resume
}

// Reaches returns a channel that closes when a Fragile instance next comes to one of the steps.
func (in *Instance) Reaches(steps ...string) <-chan struct{} {
	reached := make(chan struct{})
	signal := sync.OnceFunc(func() { close(reached) })
	in.watch(func(name string) {
		if slices.Contains(steps, name) {
			signal()
		}
	})
	return reached
}

func (in *Instance) watch(watch func(name string)) {
	require.NotNil(in.world.t, in.proxy, "the instance was not started as Fragile")
	in.life.watch.Store(&watch)
}
