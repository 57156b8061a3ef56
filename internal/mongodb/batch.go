package mongodb

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/tracing"
)

const (
	// maxWaiting is the most callers that one Batcher lets wait.
	maxWaiting = 4096
	// maxHeldUp is where it starts to refuse those who need a held record, which keeps
	// room for everybody else.
	maxHeldUp = maxWaiting / 2
)

// ErrSplit is what a batch function returns, wrapped or not, when one request
// may be holding up the rest. Each request then runs again in a batch of its own.
var ErrSplit = errors.New("run each request of the batch alone")

// Batcher commits concurrent requests as a group. A batch is whatever queued
// while the last one was in flight, so a lone request never waits for a timer.
//
// A batch does not wait for a record that another transaction holds. The requests that
// may need it move to a lane of their own, and the rest go on.
type Batcher[Request, Result any] struct {
	run      func(context.Context, []Request) ([]Result, error)
	name     string
	maxBatch int
	waiting  atomic.Int64

	mu sync.Mutex
	// lanes has an entry for as long as a goroutine is draining that lane.
	lanes map[laneID]*lane[Request, Result]
}

type call[Request, Result any] struct {
	ctx     context.Context
	request Request
	needs   []Need
	result  Result
	err     error
	done    chan struct{}

	// conflicts counts the failed batches that may have been its doing, and cause says why
	// it is held up. The Batcher's mutex guards both.
	conflicts int
	cause     error
}

// NewBatcher returns a Batcher around run, which gives one result for each
// request, in order. A refusal of one request belongs in its result: an error
// from run fails them all, unless it is ErrSplit or a write conflict.
func NewBatcher[Request, Result any](maxBatch int, run func(context.Context, []Request) ([]Result, error)) *Batcher[Request, Result] {
	return &Batcher[Request, Result]{run: run, name: batchName(run), maxBatch: maxBatch, lanes: map[laneID]*lane[Request, Result]{}}
}

// Do runs the request in the next batch. If ctx ends first, the request may still take
// effect. Needs are the records that run may Blame on its account, the most shared first.
func (b *Batcher[Request, Result]) Do(ctx context.Context, request Request, needs ...Need) (Result, error) {
	var none Result
	defer b.waiting.Add(-1)
	waiting := b.waiting.Add(1)
	if waiting > maxWaiting {
		return none, fault.New(fault.Unavailable, "The server is too busy. Try again with the same key.")
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()

	c := &call[Request, Result]{ctx: ctx, request: request, needs: needs, done: make(chan struct{})}
	b.mu.Lock()
	id := b.firstLane(c)
	if c.cause != nil && waiting > maxHeldUp {
		b.mu.Unlock()
		return none, c.cause
	}
	l, idle := b.join(id, c)
	b.mu.Unlock()
	if idle {
		// Whoever finds the lane idle runs its first batch. Handing a lone request
		// to another goroutine and back would add to its latency.
		if b.commit(l) && !b.closeIfEmpty(l) {
			go b.drain(l)
		}
	}

	select {
	case <-c.done:
		return c.result, c.err
	case <-ctx.Done():
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if c.cause != nil {
		return none, c.cause
	}
	return none, fmt.Errorf("wait for a batch: %w", ctx.Err())
}

func (b *Batcher[Request, Result]) drain(l *lane[Request, Result]) {
	for open := true; open; {
		open = b.commit(l)
	}
}

// commit runs the lane's next batch, and answers or moves its callers. It reports false
// if there was none, and the lane has closed.
func (b *Batcher[Request, Result]) commit(l *lane[Request, Result]) bool {
	b.backOff(l)
	batch := b.next(l)
	if batch == nil {
		return false
	}
	results, err := b.runDetached(l.id, batch)
	if IsWriteConflict(err) || errors.Is(err, ErrSplit) {
		b.regroup(l, batch, suspectsOf(err))
		return true
	}
	b.freed(l)
	for i, c := range batch {
		if c.err = err; err == nil {
			c.result = results[i]
		}
		close(c.done)
	}
	return true
}

type laneKey struct{}

// laneOf returns the lane of the batch that ctx was made for, if it was.
func laneOf(ctx context.Context) (id laneID, inBatch bool) {
	id, inBatch = ctx.Value(laneKey{}).(laneID)
	return id, inBatch
}

// runDetached uses no caller's context, so one that hangs up fails no neighbour.
// It turns a panic into an error, or the lane would stay busy for ever.
func (b *Batcher[Request, Result]) runDetached(id laneID, batch []*call[Request, Result]) (results []Result, err error) {
	requests := make([]Request, len(batch))
	for i, c := range batch {
		requests[i] = c.request
	}
	ctx, cancel := context.WithTimeout(context.WithValue(context.Background(), laneKey{}, id), Timeout)
	defer cancel()
	ctx, spans := b.startSpans(ctx, batch)
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic in a batch: %v\n%s", cause, debug.Stack())
		}
		for _, span := range spans {
			tracing.End(span, err)
		}
	}()
	return b.run(ctx, requests)
}
