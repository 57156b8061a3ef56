package reconcile

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/job"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// rowsPerStep is how many journal rows one step reads.
	rowsPerStep = 2000
	// maxNeighbours is how many earlier runs are read to see what they covered.
	maxNeighbours = 500
)

// check walks the period's journal for the sums that no line matched. It starts a
// little early, for a sum that the run before this one had to defer.
func (st *step) check(ctx context.Context) (job.Outcome, error) {
	w := st.work
	if _, err := st.cfg.Enrollments.CatchUpJournal(ctx); err != nil {
		return job.More, err
	}
	rows, err := st.cfg.Journal.Listings(ctx, w.Place, w.Period.Until, rowsPerStep+1)
	if err != nil {
		return job.More, err
	}
	more := len(rows) > rowsPerStep
	if more {
		w.Place, rows = journal.Place{At: rows[rowsPerStep].At, ID: rows[rowsPerStep].ID}, rows[:rowsPerStep]
	}
	// Ids sort by time, so a row that a later run has listed counts as listed.
	rows = slices.DeleteFunc(rows, func(r journal.Row) bool {
		manual := r.Refund != nil && r.Refund.Manual
		return r.Provider != w.Provider || r.ListedIn >= st.turn.ID || manual || r.RecordedAt.After(st.turn.CreatedAt)
	})
	if err := st.judge(ctx, rows); err != nil || more {
		return job.More, err
	}
	return w.advance(Closing)
}

// judge decides, of rows that the statement lacks, which it should have had.
func (st *step) judge(ctx context.Context, rows []journal.Row) error {
	if len(rows) == 0 {
		return nil
	}
	references, lacked := make([]string, len(rows)), make(map[string]journal.Row, len(rows))
	for i, r := range rows {
		references[i], lacked[r.ID] = r.Reference, r
	}
	payments, err := st.cfg.Enrollments.FindMoney(ctx, st.work.Provider, references)
	if err != nil {
		return err
	}
	neighbours, err := mongodb.FindAll[Run](ctx, st.runs, bson.M{"work.provider": st.work.Provider, "status": job.Done},
		options.Find().SetSort(bson.M{"_id": -1}).SetLimit(maxNeighbours).SetProjection(bson.M{"work.period": 1, "created_at": 1}))
	if err != nil {
		return err
	}
	slices.SortFunc(neighbours, func(a, b Run) int { return a.Work.Period.From.Compare(b.Work.Period.From) })
	for _, p := range payments {
		for at, m := range p.Movements {
			row, isLacked := lacked[journal.RowID(p.ID, at)]
			switch window := st.window(p, m); {
			case !isLacked:
			case st.work.Period.Covers(window), row.ListedIn == "" && st.coveredWith(neighbours, window):
				st.found = append(st.found, st.missing(p, at, window))
			case row.ListedIn == "" && st.work.Period.Holds(m.At):
				st.work.addDeferred(row.Reference)
			}
		}
	}
	return nil
}

// coveredWith reports whether this run and finished ones, sorted by their start, have
// between them read the whole of a window. One that began before the window's end
// does not count: the sum may not have moved yet.
func (st *step) coveredWith(neighbours []Run, window calendar.Period) bool {
	reached := window.From
	extend := func(p calendar.Period) {
		if p.Holds(reached) {
			reached = p.Until
		}
	}
	for _, run := range neighbours {
		extend(st.work.Period)
		if !run.CreatedAt.Before(window.Until) {
			extend(run.Work.Period)
		}
	}
	extend(st.work.Period)
	return !reached.Before(window.Until)
}
