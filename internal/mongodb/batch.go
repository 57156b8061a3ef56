package mongodb

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/sekali-dev/sekali/internal/fault"
)

// maxWaiting is the most callers that one Batcher lets wait.
const maxWaiting = 4096

// ErrSplit is what a batch function returns, wrapped or not, when one request
// may be holding up the rest. Each request then runs again in a batch of its own,
// outside the queue.
var ErrSplit = errors.New("run each request of the batch alone")

// Batcher commits concurrent requests as a group. A batch is whatever queued
// while the last one was in flight, so a lone request never waits for a timer.
//
// Requests in different lanes never share a batch or wait for each other.
type Batcher[Request, Result any] struct {
	run      func(context.Context, []Request) ([]Result, error)
	maxBatch int
	waiting  atomic.Int64

	mu sync.Mutex
	// lanes has an entry for as long as a goroutine is draining that lane.
	lanes map[string][]*call[Request, Result]
}

type call[Request, Result any] struct {
	ctx     context.Context
	request Request
	result  Result
	err     error
	done    chan struct{}
}

// NewBatcher returns a Batcher around run, which gives one result for each
// request, in order. A refusal of one request belongs in its result: an error
// from run fails them all.
func NewBatcher[Request, Result any](maxBatch int, run func(context.Context, []Request) ([]Result, error)) *Batcher[Request, Result] {
	return &Batcher[Request, Result]{run: run, maxBatch: maxBatch, lanes: map[string][]*call[Request, Result]{}}
}

// Do runs the request in its lane's next batch. If ctx ends first, the request
// may still take effect.
func (b *Batcher[Request, Result]) Do(ctx context.Context, lane string, request Request) (Result, error) {
	var none Result
	defer b.waiting.Add(-1)
	if b.waiting.Add(1) > maxWaiting {
		return none, fault.New(fault.Unavailable, "The server is too busy. Try again with the same key.")
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()

	c := &call[Request, Result]{ctx: ctx, request: request, done: make(chan struct{})}
	b.mu.Lock()
	queue, draining := b.lanes[lane]
	b.lanes[lane] = append(queue, c)
	b.mu.Unlock()
	if !draining {
		// Whoever finds the lane idle runs its first batch. Handing a lone request
		// to another goroutine and back would add to its latency.
		if rest := b.commit(lane, b.next(lane)); rest != nil {
			go b.drain(lane, rest)
		}
	}

	select {
	case <-c.done:
	case <-ctx.Done():
		return none, fmt.Errorf("wait for a batch: %w", ctx.Err())
	}
	if !errors.Is(c.err, ErrSplit) {
		return c.result, c.err
	}
	for attempt := 0; ; attempt++ {
		results, err := b.run(ctx, []Request{request})
		if err == nil {
			return results[0], nil
		}
		if !errors.Is(err, ErrSplit) {
			return none, err
		}
		if Backoff(ctx, attempt) != nil {
			return none, ErrContended
		}
	}
}

func (b *Batcher[Request, Result]) drain(lane string, batch []*call[Request, Result]) {
	for batch != nil {
		batch = b.commit(lane, batch)
	}
}

// commit runs a batch, answers its callers and returns the lane's next one.
func (b *Batcher[Request, Result]) commit(lane string, batch []*call[Request, Result]) []*call[Request, Result] {
	if batch == nil {
		return nil
	}
	requests := make([]Request, len(batch))
	for i, c := range batch {
		requests[i] = c.request
	}
	results, err := b.runDetached(requests)
	for i, c := range batch {
		if c.err = err; err == nil {
			c.result = results[i]
		}
		close(c.done)
	}
	return b.next(lane)
}

// next takes the calls that still have a caller, or closes the lane if none has.
func (b *Batcher[Request, Result]) next(lane string) (batch []*call[Request, Result]) {
	b.mu.Lock()
	defer b.mu.Unlock()
	queue := b.lanes[lane]
	for ; len(queue) > 0 && len(batch) < b.maxBatch; queue = queue[1:] {
		if queue[0].ctx.Err() == nil {
			batch = append(batch, queue[0])
		}
	}
	if b.lanes[lane] = queue; batch == nil {
		delete(b.lanes, lane)
	}
	return batch
}

// runDetached uses no caller's context, so one that hangs up fails no neighbour.
// It turns a panic into an error, or the lane would stay busy for ever.
func (b *Batcher[Request, Result]) runDetached(requests []Request) (results []Result, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic in a batch: %v\n%s", cause, debug.Stack())
		}
	}()
	return b.run(ctx, requests)
}
