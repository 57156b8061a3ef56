package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// TotalsCollection holds a dayTotals for each recent day. Losing it loses only speed.
const TotalsCollection = "day_totals"

// dayTotals adds up the rows of one day that were recorded before a time. Each is true
// by itself, so instances need no lease: whichever writes last, and however stale its
// word, a reader adds exactly the rest.
type dayTotals struct {
	From  time.Time `bson:"_id"`
	Until time.Time `bson:"until"`
	// RecordedBefore is zero for a day of which nothing has been added up.
	RecordedBefore time.Time `bson:"recorded_before"`
	// CountedAt is when the day was last added up from nothing.
	CountedAt time.Time          `bson:"counted_at"`
	Subtotals []journal.Subtotal `bson:"subtotals"`
}

func (d dayTotals) blank() bool { return d.RecordedBefore.IsZero() }

// loadTotals returns every recent day, oldest first.
func (r *Reports) loadTotals(ctx context.Context) ([]dayTotals, error) {
	periods, err := r.recentDays()
	if err != nil {
		return nil, err
	}
	days, starts := make([]dayTotals, len(periods)), make([]time.Time, len(periods))
	for i, p := range periods {
		days[i], starts[i] = dayTotals{From: p.From, Until: p.Until}, p.From
	}
	stored, err := mongodb.FindAll[dayTotals](ctx, r.totals, bson.M{"_id": bson.M{"$in": starts}})
	for _, day := range stored {
		// A day of another time zone can start with ours and end apart from it.
		if i := slices.IndexFunc(starts, day.From.Equal); days[i].Until.Equal(day.Until) {
			days[i] = day
		}
	}
	return days, err
}

// extend adds to the days the rows that they lack and that were recorded before a time,
// or all that they lack if it is zero.
func (r *Reports) extend(ctx context.Context, days []dayTotals, before time.Time) error {
	var blank, begun []*dayTotals
	for i := range days {
		if days[i].blank() {
			blank = append(blank, &days[i])
		} else {
			begun = append(begun, &days[i])
		}
	}
	if len(blank) > 0 {
		span := calendar.Period{From: blank[0].From, Until: blank[len(blank)-1].Until}
		if err := r.addRows(ctx, blank, journal.Selection{Period: span}, before); err != nil {
			return err
		}
	}
	if len(begun) == 0 {
		return nil
	}
	// Going by when rows were recorded finds those that came late for an earlier day.
	furthestBehind := slices.MinFunc(begun, func(a, b *dayTotals) int { return a.RecordedBefore.Compare(b.RecordedBefore) })
	tail := calendar.Period{From: furthestBehind.RecordedBefore, Until: before}
	return r.addRows(ctx, begun, journal.Selection{Period: tail, Basis: journal.Recorded}, before)
}

func (r *Reports) addRows(ctx context.Context, days []*dayTotals, within journal.Selection, before time.Time) error {
	parts := make([]journal.Part, len(days))
	for i, day := range days {
		parts[i].Occurred = calendar.Period{From: day.From, Until: day.Until}
		parts[i].Recorded = calendar.Period{From: day.RecordedBefore, Until: before}
	}
	sums, err := r.journal.SumParts(ctx, within, parts)
	for i, more := range sums {
		days[i].add(more)
	}
	return err
}

// add keeps one subtotal for each subject, in a fixed order, so that storing a day that
// has gained nothing rewrites nothing.
func (d *dayTotals) add(more []journal.Subtotal) {
	all := slices.Concat(d.Subtotals, more)
	slices.SortFunc(all, func(a, b journal.Subtotal) int {
		return cmp.Or(cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.CourseID, b.CourseID), cmp.Compare(a.Kind, b.Kind))
	})
	d.Subtotals = nil
	for _, s := range all {
		if last := len(d.Subtotals) - 1; last >= 0 && d.Subtotals[last].Subject == s.Subject {
			d.Subtotals[last].AmountCents += s.AmountCents
		} else {
			d.Subtotals = append(d.Subtotals, s)
		}
	}
}
