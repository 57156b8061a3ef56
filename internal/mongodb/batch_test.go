package mongodb

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/fault"
)

const maxBatch = 64

// blocker is the request whose batch stays in flight until the test ends it.
const blocker = -1

// blocked returns a Batcher that is busy until release is called.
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
		_, err := b.Do(context.Background(), blocker)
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
				got, err := b.Do(t.Context(), i)
				assert.NoError(t, err)
				assert.Equal(t, i, got)
			}()
		}
		release()
		assert.Equal(t, []int{maxBatch, 10}, sizes)
		assert.Empty(t, b.lanes, "an idle lane is forgotten")
	})
}

var errBusy = fault.New(fault.Unavailable, "The record is busy.")

// record is what a request needs: 10 to 19 need record 1, and so on.
func record(request int) Need { return Need{errBusy, strconv.Itoa(request / 10)} }

// conflictOn fails, as MongoDB does, a batch that writes the held record among others.
func conflictOn(held *atomic.Value, ran func([]int)) func([]int) ([]int, error) {
	return func(batch []int) ([]int, error) {
		ran(batch)
		var written []Need
		for _, request := range batch {
			if !slices.Contains(written, record(request)) {
				written = append(written, record(request))
			}
		}
		if slices.Contains(written, held.Load().(Need)) {
			return nil, Blame(mongo.CommandError{Code: codeWriteConflict}, written...)
		}
		return batch, nil
	}
}

func TestAHeldRecordDelaysOnlyThoseWhoNeedIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var held, mixed atomic.Value
		held.Store(record(10))
		b, release := blocked(t, conflictOn(&held, func(batch []int) {
			if slices.Contains(batch, 12) && slices.Contains(batch, 22) {
				mixed.Store(batch)
			}
		}))
		errs := make([]error, 40)
		var waiters, others sync.WaitGroup
		send := func(group *sync.WaitGroup, requests ...int) {
			for _, i := range requests {
				group.Go(func() { _, errs[i] = b.Do(t.Context(), i, record(i)) })
			}
		}
		send(&waiters, 10, 11)
		send(&others, 20, 21, 30)
		release()
		others.Wait()
		time.Sleep(time.Second)

		began := time.Now()
		send(&waiters, 12)
		send(&others, 22)
		others.Wait()
		assert.Zero(t, time.Since(began))
		assert.Nil(t, mixed.Load(), "once the record is known to be held, its requests keep out of the way")

		time.Sleep(Timeout - time.Second/2)
		held.Store(Need{})
		waiters.Wait()
		assert.Equal(t, []*fault.Error{errBusy, errBusy}, []*fault.Error{Busy(errs[10]), Busy(errs[11])})
		assert.NoError(t, errors.Join(errs[12:]...), "whoever can still wait goes through once it is free")
		time.Sleep(time.Second)
		synctest.Wait()
		assert.Empty(t, b.lanes)
	})
}

func TestThoseWhoWaitForAHeldRecordLeaveRoomForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var held atomic.Value
		held.Store(record(10))
		b, release := blocked(t, conflictOn(&held, func([]int) {}))
		release()
		var refused atomic.Int64
		for range maxWaiting {
			go func() {
				if _, err := b.Do(t.Context(), 10, record(10)); Busy(err) == errBusy {
					refused.Add(1)
				}
			}()
			synctest.Wait()
		}
		assert.EqualValues(t, maxWaiting-maxHeldUp, refused.Load())
		_, err := b.Do(t.Context(), 20, record(20))
		require.NoError(t, err)
		time.Sleep(2 * Timeout)
		assert.EqualValues(t, maxWaiting, refused.Load())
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
			_, err := b.Do(gone, 1)
			assert.ErrorIs(t, err, context.Canceled)
		}()
		go func() {
			_, err := b.Do(t.Context(), 2)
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
			callers.Go(func() { _, errs[i] = b.Do(t.Context(), i) })
		}
		release()
		assert.EqualValues(t, 1, b.waiting.Load(), "the others are done before any time has passed")
		callers.Wait()
		require.ErrorIs(t, errs[locked], ErrContended)
		assert.NoError(t, errors.Join(slices.Delete(errs, locked, locked+1)...))
		time.Sleep(time.Second)
	})
}

func TestAFullQueueRefusesAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, release := blocked(t, echo)
		defer release()
		for i := range maxWaiting - 1 {
			go func() { _, _ = b.Do(t.Context(), i) }()
		}
		synctest.Wait()
		_, err := b.Do(t.Context(), 0)
		assert.Equal(t, fault.Unavailable, fault.CodeOf(err))
	})
}

func TestAPanicFailsOnlyItsBatch(t *testing.T) {
	b := NewBatcher(maxBatch, func(_ context.Context, batch []int) ([]int, error) { return []int{10 / batch[0]}, nil })
	_, err := b.Do(t.Context(), 0)
	require.ErrorContains(t, err, "divide by zero")
	got, err := b.Do(t.Context(), 5)
	require.NoError(t, err)
	assert.Equal(t, 2, got)
}
