package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/job"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/payment"
)

// groupOf keeps one order's lines together. Only a UUID can be a reference of ours,
// and another shop may use one reference for all its sales.
func groupOf(line gateway.Line) string {
	if uuid.Validate(line.Reference) == nil || line.ID == line.PaymentID {
		return cmp.Or(line.Reference, line.PaymentID)
	}
	return cmp.Or(line.PaymentID, line.SumID, line.Reference, line.ID)
}

// match deals with some of the stored lines. It stops early, between two orders, if
// the next needs the provider and may not call it yet.
func (st *step) match(ctx context.Context) (job.Outcome, error) {
	groups, err := st.lines.Read(ctx, st.turn.ID, st.work.Cursor)
	if err != nil {
		return job.More, err
	}
	if len(groups) == 0 {
		st.work.RowsDone, st.work.Place = st.work.Rows, journal.Place{At: st.work.Period.From.Add(-slack)}
		return st.work.advance(Checking)
	}
	var all []gateway.Line
	for _, group := range groups {
		all = append(all, group.Items...)
	}
	known := owners{}
	if err := st.findOwners(ctx, known, all); err != nil {
		return job.More, err
	}
	for _, group := range groups {
		switch err := st.matchGroup(ctx, known, withoutRepeats(group.Items)); {
		case errors.Is(err, errMustWait):
			return job.Wait, nil
		case err != nil:
			return job.More, err
		}
		st.work.Cursor, st.work.RowsDone = group.Position, min(st.work.RowsDone+int64(len(group.Items)), st.work.Rows)
	}
	return job.More, nil
}

// withoutRepeats drops the rows that were listed before. An export's refunds have no
// identity, so each of those counts.
func withoutRepeats(lines []gateway.Line) []gateway.Line {
	if len(lines) == 1 {
		return lines
	}
	type row struct {
		id     string
		amount money.Money
		fate   gateway.Fate
	}
	seen := map[row]bool{}
	return slices.DeleteFunc(slices.Clone(lines), func(l gateway.Line) bool {
		repeat := l.ID != "" && seen[row{l.ID, l.Amount, l.Fate}]
		seen[row{l.ID, l.Amount, l.Fate}] = true
		return repeat
	})
}

var errMustWait = errors.New("the provider may not be called yet")

// matchGroup either counts all of the lines, or none and returns an error.
func (st *step) matchGroup(ctx context.Context, known owners, lines []gateway.Line) error {
	byOwner := map[*payment.Payment][]gateway.Line{}
	for _, line := range lines {
		byOwner[known.of(line)] = append(byOwner[known.of(line)], line)
	}
	var orders []order
	for p, its := range byOwner {
		if p == nil {
			continue
		}
		o, err := st.repair(ctx, *p, its)
		if err != nil {
			return err
		}
		orders = append(orders, o)
	}
	for _, line := range byOwner[nil] {
		st.work.addForeign(line)
	}
	for _, o := range orders {
		st.count(o)
	}
	return nil
}

// count notes how each of an order's lines came out.
func (st *step) count(o order) {
	seen := map[string]int{}
	for _, pr := range o.pairs {
		st.listed = append(st.listed, pr.listed(o.ID)...)
		switch {
		case pr.verdict == idle:
			continue
		case pr.verdict != agreed:
			d := st.differenceOf(o, pr)
			// Lines that are alike in every way are still different sums.
			d.Key, seen[d.Key] = keyOf(d.Key, seen[d.Key]), seen[d.Key]+1
			st.found = append(st.found, d)
		case slices.ContainsFunc(pr.movements, func(at int) bool { return at >= o.recordedBefore }):
			st.work.Repaired++
		default:
			st.work.Matched++
		}
		st.work.addToTotals(pr.line)
	}
}

// listed are the journal rows that a line accounts for. Its fee goes to the first.
func (pr pair) listed(enrollmentID string) (rows []journal.Listed) {
	for i, at := range pr.movements {
		rows = append(rows, journal.Listed{RowID: journal.RowID(enrollmentID, at)})
		if i == 0 && pr.line.Settlement != nil {
			rows[0].Fee = &pr.line.Settlement.Fee
		}
	}
	return rows
}
