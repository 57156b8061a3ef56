package mongodb

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
)

const (
	abortTimeout = time.Second
	maxBackoff   = 64 * time.Millisecond
)

var transactionOptions = options.Transaction().
	SetReadConcern(readconcern.Snapshot()).
	SetWriteConcern(writeconcern.Majority())

// Transact runs work in a transaction, again after each transient error, for up
// to Timeout. So work makes no network call and keeps nothing between runs.
// After an error for which IsUnavailable holds, it may or may not have committed.
// Called inside a transaction, it joins that one.
//
// The driver's WithTransaction is not used because it commits under a context
// that ignores our deadline, and keeps trying for two minutes.
func (db *DB) Transact(ctx context.Context, work func(ctx context.Context) error) error {
	if InTransaction(ctx) {
		return work(ctx)
	}
	session, err := db.Client().StartSession()
	if err != nil {
		return fmt.Errorf("start session: %w", err)
	}
	outside, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	ctx = mongo.NewSessionContext(outside, session)
	defer session.EndSession(ctx)

	lane, inBatch := laneOf(ctx)
	var conflict error
	for attempt := 0; ; attempt++ {
		err := runOnce(ctx, session, work)
		if first, ok := errors.AsType[First](err); ok {
			if inBatch && lane.alone == nil {
				// The step may wait for a record, and nobody else should.
				return ErrSplit
			}
			if err = first(outside); err == nil {
				continue
			}
		}
		switch {
		case IsWriteConflict(err) && inBatch:
			// The Batcher goes on without the requests that have to wait.
			return err
		case IsWriteConflict(err):
			conflict = err
		case mongo.IsTimeout(err) && conflict != nil:
			// The time went on waiting for a record, whichever step it ran out in.
			return heldError{suspectsOf(conflict), err}
		}
		if !again(ctx, attempt, err, labelTransient) {
			return err
		}
	}
}

// First, returned by a transaction's work, is a step that has to commit before the work
// can. Transact aborts, takes the step outside any transaction, and starts over.
type First func(ctx context.Context) error

func (First) Error() string { return "a step must be taken before this transaction" }

func runOnce(ctx context.Context, session *mongo.Session, work func(ctx context.Context) error) error {
	if err := session.StartTransaction(transactionOptions); err != nil {
		return fmt.Errorf("start transaction: %w", err)
	}
	err := work(ctx)
	if err == nil {
		// The driver cannot abort once it has tried to commit, so giving up on a commit
		// that was shed would leave the transaction holding its locks for its lifetime.
		err = session.CommitTransaction(ctx)
		for attempt := 0; again(ctx, attempt, err, labelUnknownCommit, labelOverloaded); attempt++ {
			err = session.CommitTransaction(ctx)
		}
	}
	if err != nil {
		// A commit that ran out of time before it was sent leaves the transaction open too.
		abort(ctx, session)
	}
	return err
}

// InTransaction reports whether ctx came from Transact.
func InTransaction(ctx context.Context) bool { return mongo.SessionFromContext(ctx) != nil }

// abort outlives the caller's context, or the transaction would keep its locks
// until the server's lifetime limit, which is also what covers a failed abort.
func abort(ctx context.Context, session *mongo.Session) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTimeout)
	defer cancel()
	_ = session.AbortTransaction(ctx)
}

// again waits to repeat a step that failed with one of the labels, unless there is no
// primary to repeat it on: the caller is better served by a prompt refusal.
func again(ctx context.Context, attempt int, err error, labels ...string) bool {
	return hasLabel(err, labels...) && !mongo.IsTimeout(err) && Backoff(ctx, attempt) == nil
}

// Backoff waits a random time that grows with the attempt, so that rivals for a
// document stop colliding. It fails if ctx ends first.
func Backoff(ctx context.Context, attempt int) error {
	limit := min(2*time.Millisecond<<min(attempt, 8), maxBackoff)
	select {
	case <-time.After(limit/4 + rand.N(limit)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
