package mongodb

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/fault"
)

const maxBatch = 64

// blocker is the request whose batch stays in flight until the test ends it.
const blocker = -1

// blocked returns a Batcher whose lane "a" is busy until release is called.
func blocked(t *testing.T, run func([]int) ([]int, error)) (b *Batcher[int, int], release func()) {
	gate := make(chan struct{})
	b = NewBatcher(maxBatch, func(_ context.Context, batch []int) ([]int, error) {
		if batch[0] == blocker {
			<-gate
			return batch, nil
		}
		return run(batch)
	})
	go func() {
		_, err := b.Do(context.Background(), "a", blocker)
		assert.NoError(t, err)
	}()
	synctest.Wait()
	return b, func() { synctest.Wait(); close(gate); synctest.Wait() }
}

func echo(batch []int) ([]int, error) { return batch, nil }

func TestQueuedRequestsShareBoundedBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sizes []int
		b, release := blocked(t, func(batch []int) ([]int, error) {
			sizes = append(sizes, len(batch))
			return batch, nil
		})
		for i := range maxBatch + 10 {
			go func() {
				got, err := b.Do(t.Context(), "a", i)
				assert.NoError(t, err)
				assert.Equal(t, i, got)
			}()
		}
		release()
		assert.Equal(t, []int{maxBatch, 10}, sizes)
		assert.Empty(t, b.lanes, "an idle lane is forgotten")
	})
}

func TestABusyLaneDoesNotHoldUpAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, release := blocked(t, echo)
		defer release()
		got, err := b.Do(t.Context(), "b", 7)
		require.NoError(t, err)
		assert.Equal(t, 7, got)
	})
}

func TestACallerThatHangsUpFailsNoNeighbour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ran []int
		b, release := blocked(t, func(batch []int) ([]int, error) {
			ran = batch
			return batch, nil
		})
		gone, cancel := context.WithCancel(t.Context())
		go func() {
			_, err := b.Do(gone, "a", 1)
			assert.ErrorIs(t, err, context.Canceled)
		}()
		go func() {
			_, err := b.Do(t.Context(), "a", 2)
			assert.NoError(t, err)
		}()
		synctest.Wait()
		cancel()
		release()
		assert.Equal(t, []int{2}, ran)
	})
}

func TestALockedRequestFailsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const locked = 3
		b, release := blocked(t, func(batch []int) ([]int, error) {
			if slices.Contains(batch, locked) {
				return nil, ErrSplit
			}
			return batch, nil
		})
		errs := make([]error, 5)
		var callers sync.WaitGroup
		for i := range errs {
			callers.Go(func() { _, errs[i] = b.Do(t.Context(), "a", i) })
		}
		release()
		assert.EqualValues(t, 1, b.waiting.Load(), "the others are done before any time has passed")
		callers.Wait()
		assert.Equal(t, []error{nil, nil, nil, ErrContended, nil}, errs)
	})
}

func TestAFullQueueRefusesAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, release := blocked(t, echo)
		defer release()
		for i := range maxWaiting - 1 {
			go func() { _, _ = b.Do(t.Context(), "a", i) }()
		}
		synctest.Wait()
		_, err := b.Do(t.Context(), "a", 0)
		assert.Equal(t, fault.Unavailable, fault.CodeOf(err))
	})
}

func TestAPanicFailsOnlyItsBatch(t *testing.T) {
	b := NewBatcher(maxBatch, func(_ context.Context, batch []int) ([]int, error) { return []int{10 / batch[0]}, nil })
	_, err := b.Do(t.Context(), "", 0)
	require.ErrorContains(t, err, "divide by zero")
	got, err := b.Do(t.Context(), "", 5)
	require.NoError(t, err)
	assert.Equal(t, 2, got)
}
