package reconcile

import (
	"context"
	"slices"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/job"
	"github.com/sekali-dev/sekali/internal/journal"
)

// maxSamples is how many references a run keeps of those that it only counts.
const maxSamples = 10

// Run is one reconciliation.
type Run = job.Job[Work]

// Stage is what a run is doing.
type Stage string

// The stages, in order. An uploaded file has been read before its run begins.
const (
	// Reading pages through the provider's list.
	Reading Stage = "reading"
	// Matching looks for each line in the records.
	Matching Stage = "matching"
	// Checking looks for recorded sums that no line matched.
	Checking Stage = "checking"
	// Closing looks again at the differences that earlier runs left open.
	Closing Stage = "closing"
)

// Work is what a run is about, how far it has come, and what it has found.
type Work struct {
	Provider string          `bson:"provider"`
	Period   calendar.Period `bson:"period"`
	// Day is set on a daily run, and is the last day that it covers.
	Day string `bson:"day,omitempty"`
	// ByOrderDay marks a file that has no line for a refund, which may then show only
	// on the day that its order was opened.
	ByOrderDay bool `bson:"by_order_day,omitempty"`

	Stage Stage `bson:"stage"`
	// Cursor is where the stage goes on, and Place where Checking does.
	Cursor string        `bson:"cursor,omitempty"`
	Place  journal.Place `bson:"place"`
	// Rows counts the lines that have been read, and RowsDone those that are dealt with.
	Rows     int64 `bson:"rows"`
	RowsDone int64 `bson:"rows_done"`

	Matched     int64 `bson:"matched"`
	Repaired    int64 `bson:"repaired"`
	Differences int64 `bson:"differences"`
	Foreign     int64 `bson:"foreign"`
	// Deferred counts the period's sums that no line matched, and that a neighbouring
	// period's statement may yet have.
	Deferred int64 `bson:"deferred"`
	// The samples are the first few references of those two counts.
	DeferredSamples []string `bson:"deferred_samples,omitempty"`
	ForeignSamples  []string `bson:"foreign_samples,omitempty"`
	Totals          []Total  `bson:"totals,omitempty"`
}

// Total is what the lines of our own orders come to in one currency.
type Total struct {
	Currency   string `bson:"currency"`
	GrossCents int64  `bson:"gross_cents"`
	FeesCents  int64  `bson:"fees_cents"`
	NetCents   int64  `bson:"net_cents"`
	// HasFees is false if no line gave a fee. The net is then only the gross.
	HasFees bool `bson:"has_fees"`
}

func (w *Work) total(currency string) *Total {
	i := slices.IndexFunc(w.Totals, func(t Total) bool { return t.Currency == currency })
	if i < 0 {
		i, w.Totals = len(w.Totals), append(w.Totals, Total{Currency: currency})
	}
	return &w.Totals[i]
}

func (w *Work) addToTotals(line gateway.Line) {
	if line.Fate == gateway.Undone {
		return
	}
	settled := gateway.Settlement{Gross: line.Signed(), Net: line.Signed()}
	if line.Settlement != nil {
		settled = *line.Settlement
		w.total(settled.Fee.Currency).FeesCents += settled.Fee.Cents
		w.total(settled.Fee.Currency).HasFees, w.total(settled.Net.Currency).HasFees = true, true
	}
	w.total(settled.Gross.Currency).GrossCents += settled.Gross.Cents
	w.total(settled.Net.Currency).NetCents += settled.Net.Cents
}

func (w *Work) addForeign(line gateway.Line) {
	if line.Fate == gateway.Undone {
		return
	}
	if w.Foreign++; len(w.ForeignSamples) < maxSamples {
		w.ForeignSamples = append(w.ForeignSamples, groupOf(line))
	}
}

func (w *Work) addDeferred(reference string) {
	if w.Deferred++; len(w.DeferredSamples) < maxSamples {
		w.DeferredSamples = append(w.DeferredSamples, reference)
	}
}

// advance begins the next stage.
func (w *Work) advance(next Stage) (job.Outcome, error) {
	w.Stage, w.Cursor = next, ""
	return job.More, nil
}

// step is a run in the hands of a worker, for one step.
type step struct {
	*Service
	turn     *job.Turn[Work]
	work     *Work
	provider gateway.PaymentGateway
	// budget is what polls may use too, so a run never delays an unknown outcome.
	budget gateway.Share

	// These are stored together at the end of the step.
	listed []journal.Listed
	found  []Difference
}

func (s *Service) step(ctx context.Context, turn *job.Turn[Work]) (outcome job.Outcome, err error) {
	st := &step{Service: s, turn: turn, work: &turn.Work}
	if st.provider, err = s.gateway(turn.Work.Provider); err != nil {
		return outcome, err
	}
	st.budget = s.cfg.Enrollments.Payments.Budget(turn.Work.Provider).Routine()
	stages := map[Stage]func(context.Context) (job.Outcome, error){Reading: st.read, Matching: st.match, Checking: st.check, Closing: st.closeGone}
	if outcome, err = stages[turn.Work.Stage](ctx); err != nil {
		return outcome, err
	}
	if err := st.markListed(ctx); err != nil {
		return outcome, err
	}
	st.work.Differences += int64(len(st.found))
	return outcome, s.store(ctx, turn.ID, st.found)
}

func (st *step) markListed(ctx context.Context) error {
	if len(st.listed) == 0 {
		return nil
	}
	// During an upgrade, the former release records movements without their rows.
	if _, err := st.cfg.Enrollments.CatchUpJournal(ctx); err != nil {
		return err
	}
	return st.cfg.Journal.MarkListed(ctx, st.turn.ID, st.listed)
}

// mayCall reports whether the step may start on work that calls the provider.
func (st *step) mayCall() bool { return st.budget.Open() && !st.turn.Over() }

// call runs one call to the provider, and pays for it from the budget.
func (st *step) call(ctx context.Context, do func(context.Context) error) error {
	ctx, cancel, err := st.turn.Call(ctx)
	if err != nil {
		return err
	}
	defer cancel()
	return do(st.budget.Enter(ctx))
}
