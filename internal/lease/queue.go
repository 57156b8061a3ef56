package lease

import (
	"context"
	"errors"
	"maps"
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/semaphore"

	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/tracing"
)

const (
	// maxJobsPerPass keeps one pass of a worker short enough to stop between passes.
	maxJobsPerPass = 256
	// maxJobsAtOnce bounds the calls that one worker makes together.
	maxJobsAtOnce = 16
)

// Gate paces a queue.
type Gate interface {
	// Open reports whether a job may start now.
	Open() bool
	// Enter starts one, and returns its context.
	Enter(context.Context) context.Context
}

// Queue says which of a collection's due records one worker takes.
type Queue struct {
	Only bson.M
	// Index, if set, is the one by which they are found.
	Index string
	// Gate, if set, ends a pass when it shuts.
	Gate Gate
}

// RunDue claims a queue's due records, longest due first, and runs the job on
// each. It returns how many it claimed, once all are done. When ctx ends it claims
// no more, but lets the jobs in hand finish.
func (l *Leases[T]) RunDue(ctx context.Context, q Queue, job Job[T]) (int, error) {
	var (
		slots   = semaphore.NewWeighted(maxJobsAtOnce)
		running sync.WaitGroup
		errs    = make([]error, maxJobsPerPass)
		claimed int
	)
	oldest := options.FindOneAndUpdate().SetSort(bson.M{"lease.due_at": 1})
	if q.Index != "" {
		oldest.SetHint(q.Index)
	}
	// The slot and the gate come before the claim so that no lease runs down in a queue.
	for claimed < maxJobsPerPass && slots.Acquire(ctx, 1) == nil && (q.Gate == nil || q.Gate.Open()) {
		detached, due := context.WithoutCancel(ctx), l.due()
		maps.Copy(due, q.Only)
		record, found, err := mongodb.Modify[T](detached, l.collection, due, l.take(), oldest)
		outcome := &errs[claimed]
		if !found {
			*outcome = err
			break
		}
		claimed++
		if q.Gate != nil {
			detached = q.Gate.Enter(detached)
		}
		running.Go(func() {
			defer slots.Release(1)
			ctx, span := tracing.StartJob(detached, l.kind)
			// A job that loses its lease has not failed: its successor carries on.
			if _, err := l.Run(ctx, record, job); !errors.Is(err, ErrLost) {
				*outcome = err
			}
			tracing.End(span, *outcome)
		})
	}
	running.Wait()
	return claimed, errors.Join(errs...)
}
