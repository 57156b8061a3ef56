package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"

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
	// This run did not find it, so a statement that covers it no longer has the line.
	lineGone := st.work.Period.Covers(d.Window)
	_, exported := st.provider.(gateway.Exporter)
	switch {
	case d.Provider != st.work.Provider, d.LastRun >= st.turn.ID:
		return false, nil
	case d.Kind == NotAtProvider:
		listing, err := st.cfg.Journal.ListingOf(ctx, d.RowID)
		return listing.ListedIn > d.LastRun, err
	case d.Kind != Unrecorded || d.Line.SumID == "", lineGone && !exported:
		return lineGone, nil
	case !st.mayCall():
		return false, errMustWait
	}
	// The provider may have been down when it was first asked, and a file may be only
	// a part of the statement.
	o := order{Payment: payment.Payment{ID: d.EnrollmentID}}
	if err := st.inquire(ctx, &o, *d.Line); err != nil {
		return false, err
	}
	pr := st.pairUp(o.Payment, []gateway.Line{*d.Line}, false)[0]
	st.listed = append(st.listed, pr.listed(o.ID)...)
	switch {
	case pr.verdict == agreed:
		return true, nil
	case lineGone && slices.Contains(o.unproven, d.Line.SumID):
		// The money is there, so it matters for as long as no order has it.
		others, err := st.cfg.Enrollments.FindMoney(ctx, d.Provider, []string{d.Line.SumID})
		return len(others) > 0, err
	}
	return lineGone && o.unanswered == "", nil
}
