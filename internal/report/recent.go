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

// Recent totals the last RecentDays days, by when the money moved.
func (r *Reports) Recent(ctx context.Context) ([]Currency, error) {
	ctx, cancel := context.WithTimeout(ctx, SummaryTimeout)
	defer cancel()
	if _, err := r.enrollments.CatchUpJournal(ctx); err != nil {
		return nil, err
	}
	days, err := r.recentDays()
	if err != nil {
		return nil, err
	}
	var sums tally
	for _, day := range days {
		if err := r.sumDay(ctx, journal.Selection{Period: day}, &sums); err != nil {
			return nil, fmt.Errorf("total the recent days: %w", err)
		}
	}
	return sums.currencies(), nil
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
