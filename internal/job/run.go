package job

import (
	"context"
	"errors"
	"reflect"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// turnLength is how long a worker goes on starting steps before it hands the lease
	// back, so that a shutdown need not wait for the whole job.
	turnLength = 3 * time.Second
	// waitPause is how soon a job that had to wait is due again.
	waitPause = 100 * time.Millisecond
	// MaxAttempts at one step, with pauses that double up to maxPause, take about half an hour.
	MaxAttempts = 12
	maxPause    = 10 * time.Minute
	// maxAge ends a job before its input expires.
	maxAge = inputLife - 24*time.Hour
)

// Outcome is how a step leaves its job.
type Outcome int

// Wait is for a job that has more to do, but may not do it just now.
const (
	More Outcome = iota
	Wait
	Finished
)

// Step does a bounded piece of work, and notes its progress in the turn's Work. After
// an error that progress is dropped and the step is tried again, unless the error is
// a refusal other than Unavailable, which fails the job.
type Step[W any] func(context.Context, *Turn[W]) (Outcome, error)

// Turn is a job in the hands of its lease's holder.
type Turn[W any] struct {
	Job[W]
	db   *mongodb.DB
	hold *lease.Hold[Job[W]]
	ends time.Time
}

// Call returns the context for one call to the outside, which the lease will outlast.
func (t *Turn[W]) Call(ctx context.Context) (context.Context, context.CancelFunc, error) {
	return t.hold.Call(ctx)
}

// Commit runs act in a transaction that also saves what act makes of the Work, for a
// step whose effect and progress must agree. Act gets the Work as it is stored, and a
// former holder's does not run.
func (t *Turn[W]) Commit(ctx context.Context, act func(context.Context, *W) error) error {
	held := t.hold.Record
	err := t.db.Transact(ctx, func(ctx context.Context) error {
		if err := t.hold.Renew(ctx, nil, nil); err != nil {
			return err
		}
		if err := act(ctx, &t.hold.Record.Work); err != nil {
			return err
		}
		return t.hold.Renew(ctx, nil, bson.M{"work": t.hold.Record.Work})
	})
	if err != nil {
		t.hold.Record = held
		return err
	}
	t.Job = t.hold.Record
	return nil
}

// Over reports whether a step that makes many calls should return.
func (t *Turn[W]) Over() bool { return time.Now().After(t.ends) }

// RunOnce gives each due job a turn, and returns how many there were.
func (js *Jobs[W]) RunOnce(ctx context.Context) (int, error) {
	return js.leases.RunDue(ctx, lease.Queue{}, js.takeTurn)
}

func (js *Jobs[W]) takeTurn(ctx context.Context, hold *lease.Hold[Job[W]]) error {
	switch j := hold.Record; {
	case j.Attempts >= MaxAttempts:
		return js.end(ctx, hold, Failed, bson.M{"failure": "It was interrupted every time. The server's log says why."})
	case js.cfg.Now().Sub(j.CreatedAt) > maxAge:
		return js.end(ctx, hold, Failed, bson.M{"failure": "It was not finished within six days. Start it again."})
	}
	// Counted first, so that a step which kills its process is not tried for ever.
	if err := hold.Renew(ctx, nil, bson.M{"attempts": hold.Record.Attempts + 1}); err != nil {
		return err
	}
	for ends := time.Now().Add(turnLength); ; {
		turn := &Turn[W]{hold.Record, js.db, hold, ends}
		outcome, err := js.step(ctx, turn)
		progress := bson.M{"work": turn.Work, "attempts": 0, "failure": ""}
		switch {
		case errors.Is(err, lease.ErrLost):
			return err
		case err != nil:
			return js.retryOrFail(ctx, hold, err)
		case outcome == Finished:
			return js.end(ctx, hold, Done, progress)
		case outcome == Wait && reflect.DeepEqual(turn.Work, hold.Record.Work):
			// Waiting is no attempt, and does not make up for those that failed.
			return hold.Release(ctx, js.cfg.Now().Add(waitPause), bson.M{"attempts": max(hold.Record.Attempts-1, 0)})
		case outcome == Wait:
			return hold.Release(ctx, js.cfg.Now().Add(waitPause), progress)
		case turn.Over():
			return hold.Release(ctx, js.cfg.Now(), progress)
		}
		if err := hold.Renew(ctx, nil, progress); err != nil {
			return err
		}
	}
}

func (js *Jobs[W]) retryOrFail(ctx context.Context, hold *lease.Hold[Job[W]], cause error) error {
	attempts := max(hold.Record.Attempts, 1)
	set := bson.M{"attempts": attempts, "failure": "It failed on our side. The server's log says why."}
	refusal, refused := errors.AsType[*fault.Error](cause)
	if refused {
		set["failure"] = refusal.Message
	}
	if attempts >= MaxAttempts || refused && refusal.Code != fault.Unavailable {
		js.cfg.Logger.ErrorContext(ctx, "a job failed", "kind", js.kind, "id", hold.Record.ID, "error", cause)
		return js.end(ctx, hold, Failed, set)
	}
	js.cfg.Logger.WarnContext(ctx, "a job's step will be tried again", "kind", js.kind, "id", hold.Record.ID, "error", cause)
	return hold.Release(ctx, js.cfg.Now().Add(calendar.Spacing(time.Second<<attempts, time.Second, maxPause)), set)
}

func (js *Jobs[W]) end(ctx context.Context, hold *lease.Hold[Job[W]], status Status, set bson.M) error {
	if status == Failed && js.Undo != nil {
		// After a commit whose reply was lost, only the stored Work is to be trusted.
		if err := hold.Renew(ctx, nil, nil); err != nil {
			return err
		}
		if err := js.Undo(ctx, &Turn[W]{Job: hold.Record, db: js.db, hold: hold}); err != nil {
			return err
		}
	}
	set["status"], set["finished_at"], set["lease"] = status, js.cfg.Now(), lease.Lease{}
	// The input may go only if this holder did end the job: a successor would need it.
	result, err := js.jobs.UpdateOne(ctx, hold.Filter(), bson.M{"$set": set})
	if err != nil || result.MatchedCount == 0 {
		return err
	}
	return dropInput(ctx, js.db, hold.Record.ID)
}
