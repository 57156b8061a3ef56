package lease

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// PanicBackoff is how long workers leave a job that panicked. The next attempt
// will probably panic too, and must not crowd out the jobs that can succeed.
const PanicBackoff = 5 * time.Minute

// ErrLost tells a holder to stop.
var ErrLost = errors.New("the lease has passed to another holder")

// Hold is one holder's time with a record.
type Hold[T Record] struct {
	// Record is as last read or saved. A job that saves it puts the result here.
	Record T
	// Holder is the name under which the lease was taken.
	Holder string
	leases *Leases[T]
}

// Job is the work that is done under a lease. Unless it releases the lease, the
// record falls due again when that runs out.
type Job[T Record] func(context.Context, *Hold[T]) error

// Run does a job under the lease that the record carries, from New or Claim. It
// returns the record as last known, also with an error.
func (l *Leases[T]) Run(ctx context.Context, record T, job Job[T]) (latest T, err error) {
	h := &Hold[T]{Record: record, Holder: record.CurrentLease().Holder, leases: l}
	defer func() {
		if cause := recover(); cause != nil {
			err = h.backOff(ctx, cause)
		}
		latest = h.Record
	}()
	return record, job(ctx, h)
}

func (h *Hold[T]) backOff(ctx context.Context, cause any) error {
	l, id := h.leases, h.Record.Filter()["_id"]
	l.cfg.Metrics.JobPanic(l.kind)
	l.cfg.Logger.ErrorContext(ctx, "a job panicked", "kind", l.kind, "id", id, "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
	return errors.Join(fmt.Errorf("the %s job for %s panicked", l.kind, id), h.Release(ctx, l.cfg.Now().Add(PanicBackoff), nil))
}

// Owns reports whether a lease, as some version of the record has it, is this holder's.
func (h *Hold[T]) Owns(l Lease) bool { return l.Holder == h.Holder }

// Filter matches the record for as long as the lease is this holder's.
func (h *Hold[T]) Filter() bson.M {
	filter := h.Record.Filter()
	filter["lease.holder"] = h.Holder
	return filter
}

// Renew starts a new term and sets any fields in the same write. It returns
// ErrLost if there is a successor, or if the record does not meet the condition.
func (h *Hold[T]) Renew(ctx context.Context, condition, set bson.M) error {
	cfg, filter := h.leases.cfg, h.Filter()
	fields := bson.M{"lease.due_at": cfg.Now().Add(cfg.Term)}
	maps.Copy(filter, condition)
	maps.Copy(fields, set)
	renewed, held, err := mongodb.Modify[T](ctx, h.leases.collection, filter, setting(fields))
	switch {
	case err != nil:
		return fmt.Errorf("renew lease: %w", err)
	case !held:
		return ErrLost
	}
	h.Record = renewed
	return nil
}

// Call returns the context for one call to the outside. It first makes sure that
// the lease will outlast the call, so a holder that was frozen finds out here that
// it has a successor.
func (h *Hold[T]) Call(ctx context.Context) (context.Context, context.CancelFunc, error) {
	cfg := h.leases.cfg
	if l := h.Record.CurrentLease(); !h.Owns(l) || !l.Held(cfg.Now().Add(cfg.CallTimeout)) {
		if err := h.Renew(ctx, nil, nil); err != nil {
			return nil, nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, min(cfg.CallTimeout, h.Record.CurrentLease().DueAt.Sub(cfg.Now())))
	return ctx, cancel, nil
}

// Release hands the lease back, with the time when the record is next due (zero
// for never) and any fields to set. A former holder's release changes nothing.
func (h *Hold[T]) Release(ctx context.Context, dueAt time.Time, set bson.M) error {
	fields := bson.M{"lease": Lease{DueAt: dueAt}}
	maps.Copy(fields, set)
	if _, err := h.leases.collection.UpdateOne(ctx, h.Filter(), setting(fields)); err != nil {
		return fmt.Errorf("release lease in %s: %w", h.leases.collection.Name(), err)
	}
	return nil
}
