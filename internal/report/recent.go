package report

import (
	"context"
	"fmt"
	"time"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/journal"
)

// RecentDays is how many days Recent covers, today included.
const RecentDays = 30

// Recent totals the last RecentDays days by day and by course, on the basis Occurred.
// Its net, refunds, reversals and returns are those of a Summary. It leaves out what a
// row can gain later: there are no fees, and sales are after their discounts. Nor does
// it count movements.
//
// It reads only the rows that KeepTotals has yet to store, and so needs no slot.
func (r *Reports) Recent(ctx context.Context) ([]Currency, error) {
	ctx, cancel := context.WithTimeout(ctx, SummaryTimeout)
	defer cancel()
	// During an upgrade, the former release records movements without their rows.
	if _, err := r.enrollments.CatchUpJournal(ctx); err != nil {
		return nil, err
	}
	days, err := r.loadTotals(ctx)
	if err == nil {
		err = r.extend(ctx, days, time.Time{})
	}
	if err != nil {
		return nil, fmt.Errorf("total the recent days: %w", err)
	}
	var sums tally
	for _, day := range days {
		date := r.date(day.From)
		for _, s := range day.Subtotals {
			alike := journal.Alike{Kind: s.Kind, Currency: s.Currency, CourseID: s.CourseID}
			if err := sums.add(date, journal.Group{Alike: alike, AmountCents: s.AmountCents}); err != nil {
				return nil, err
			}
		}
	}
	currencies := sums.currencies()
	for i := range currencies {
		currencies[i].ByProvider, currencies[i].ByChannel = nil, nil
	}
	return currencies, nil
}

func (r *Reports) recentDays() ([]calendar.Period, error) {
	today := r.now().In(r.zone)
	year, month, day := today.Date()
	first := time.Date(year, month, day+1-RecentDays, 0, 0, 0, 0, time.UTC)
	period, err := calendar.ParsePeriod(first.Format(time.DateOnly), r.date(today), r.zone)
	if err != nil {
		return nil, err
	}
	return r.days(period)
}
