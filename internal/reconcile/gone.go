package reconcile

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/job"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

// differencesPerStep is how many open differences one step looks at again.
const differencesPerStep = 500

// closeGone closes the differences that earlier runs found and that are no more.
func (st *step) closeGone(ctx context.Context) (job.Outcome, error) {
	open, err := mongodb.FindAll[Difference](ctx, st.differences, bson.M{"status": Open, "_id": bson.M{"$gt": st.work.Cursor}},
		options.Find().SetHint(statusIndex).SetSort(bson.M{"_id": 1}).SetLimit(differencesPerStep))
	if err != nil || len(open) == 0 {
		return job.Finished, err
	}
	outcome, gone := job.More, []string{}
	for _, d := range open {
		isGone, err := st.hasGone(ctx, d)
		if errors.Is(err, errMustWait) {
			outcome = job.Wait
			break
		} else if err != nil {
			return outcome, err
		}
		if st.work.Cursor = d.ID; isGone {
			gone = append(gone, d.ID)
		}
	}
	// A later run may have found one again meanwhile.
	still := bson.M{"_id": bson.M{"$in": gone}, "status": Open, "last_run": bson.M{"$lt": st.turn.ID}}
	if _, err := st.differences.UpdateMany(ctx, still, st.becoming(Gone, history.System, "gone", st.turn.ID)); err != nil {
		return outcome, fmt.Errorf("close differences: %w", err)
	}
	return outcome, nil
}

func (st *step) hasGone(ctx context.Context, d Difference) (bool, error) {
	switch {
	case d.Provider != st.work.Provider, d.LastRun >= st.turn.ID:
		return false, nil
	case d.Kind == NotAtProvider:
		listing, err := st.cfg.Journal.ListingOf(ctx, d.RowID)
		return listing.ListedIn > d.LastRun, err
	case st.work.Period.Covers(d.Window):
		return true, nil
	case d.Kind != Unrecorded || d.Line.SumID == "":
		return false, nil
	case !st.mayCall():
		return false, errMustWait
	}
	// No daily run reads its day again, and the provider may have been down that day.
	p := payment.Payment{ID: d.EnrollmentID}
	if _, err := st.inquire(ctx, &p, *d.Line); err != nil {
		return false, err
	}
	pr := st.pairUp(p, []gateway.Line{*d.Line}, false)[0]
	st.list(p, pr)
	return pr.verdict == agreed, nil
}
