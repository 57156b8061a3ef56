package report

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/wallet"
)

const (
	// SummaryTimeout bounds one summary. It is under the 60 s that common load
	// balancers wait for a first byte.
	SummaryTimeout = 50 * time.Second
	// MaxSummaries is how many summaries one instance makes at a time.
	MaxSummaries = 2
	// MaxSummaryDays is a year, leap or not.
	MaxSummaryDays = 366
	// summaryReads is how many reads one summary has MongoDB run at a time. Each takes
	// a core.
	summaryReads = 2
)

// Summary totals a period.
type Summary struct {
	// Currencies are in the order of their codes.
	Currencies []Currency
	Wallets    wallet.Liability
}

// Summary adds up the movements, and what the wallets held.
func (r *Reports) Summary(ctx context.Context, selection journal.Selection) (summary Summary, err error) {
	days, err := r.days(selection.Period)
	if err != nil {
		return Summary{}, err
	}
	var sums tally
	err = r.run(ctx, r.summaries, SummaryTimeout, func(ctx context.Context) error {
		reads, ctx := errgroup.WithContext(ctx)
		reads.SetLimit(summaryReads)
		reads.Go(func() (err error) {
			summary.Wallets, err = r.wallets.Liability(ctx, selection.Period)
			return err
		})
		// With a read for each day, the database need not work out the date of each row.
		for _, day := range days {
			reads.Go(func() error { return r.sumDay(ctx, journal.Selection{Period: day, Basis: selection.Basis}, &sums) })
		}
		return reads.Wait()
	})
	if err != nil {
		return Summary{}, fmt.Errorf("total the period: %w", err)
	}
	summary.Currencies = sums.currencies()
	return summary, nil
}

// days cuts the period at each of the business's midnights.
func (r *Reports) days(period calendar.Period) (days []calendar.Period, err error) {
	switch {
	case period.From.IsZero():
		return nil, fault.Invalid("from", "from is required, such as 2027-01-01.")
	case period.Until.IsZero():
		return nil, fault.Invalid("to", "to is required, such as 2027-01-31.")
	}
	for from := period.From; from.Before(period.Until); {
		if len(days) == MaxSummaryDays {
			return nil, fault.Invalid("to", "A summary covers at most %d days.", MaxSummaryDays)
		}
		_, last, err := calendar.ParseSpan("from", r.date(from), r.zone)
		if err != nil {
			return nil, err
		}
		until := last.Add(time.Second)
		if until.After(period.Until) {
			until = period.Until
		}
		days, from = append(days, calendar.Period{From: from, Until: until}), until
	}
	return days, nil
}

func (r *Reports) date(t time.Time) string { return t.In(r.zone).Format(time.DateOnly) }

func (r *Reports) sumDay(ctx context.Context, day journal.Selection, sums *tally) error {
	date := r.date(day.From)
	err := r.journal.Sum(ctx, day, func(group journal.Group) error {
		if group.Provisional != nil {
			row, err := r.complete(ctx, *group.Provisional, day.Basis)
			if err != nil {
				return err
			}
			group.DiscountCents = row.DiscountCents
		}
		return sums.add(date, group)
	})
	if errors.Is(err, journal.ErrTooManyGroups) {
		return fault.Invalid("to", "The movements of %s are too varied to total at once. Ask for part of that day, or add up movements.csv.", date)
	}
	return err
}
