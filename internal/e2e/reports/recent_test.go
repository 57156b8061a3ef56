package reports

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/report"
)

// reportsOf reads as an instance does, in a zone and with a clock that is off by skew.
func reportsOf(w *testkit.World, api *testkit.Instance, zone *time.Location, skew time.Duration) *report.Reports {
	now := func() time.Time { return w.Clock.Now().Add(skew) }
	return report.New(api.App.DB, journal.New(api.App.DB), api.App.Enrollments, api.App.Wallets, now, zone)
}

// figures has each line's net, refunds, reversals and returns. A line with only fees has none.
func figures(currencies []report.Currency) map[string][4]int64 {
	all := map[string][4]int64{}
	for _, c := range currencies {
		for list, lines := range map[string][]report.Line{"total": {c.Total}, "day": c.ByDay, "course": c.ByCourse} {
			for _, l := range lines {
				if sums := [4]int64{l.NetCents(), l.RefundsCents, l.ReversalsCents, l.ReturnedCents}; sums != [4]int64{} {
					all[fmt.Sprintln(c.Code, list, l.Name)] = sums
				}
			}
		}
	}
	return all
}

func recentOf(t *testing.T, r *report.Reports) map[string][4]int64 {
	t.Helper()
	recent, err := r.Recent(t.Context())
	require.NoError(t, err)
	return figures(recent)
}

func requireRecentIsSummary(t *testing.T, w *testkit.World, r *report.Reports, zone *time.Location) {
	t.Helper()
	recent, today := recentOf(t, r), w.Clock.Now().In(zone)
	period, err := calendar.ParsePeriod(today.AddDate(0, 0, -29).Format(time.DateOnly), today.Format(time.DateOnly), zone)
	require.NoError(t, err)
	summary, err := r.Summary(t.Context(), journal.Selection{Period: period})
	require.NoError(t, err)
	require.NotEmpty(t, recent)
	require.Equal(t, figures(summary.Currencies), recent)
}

// endOfBusyMonth is a World at noon on the last day of a month of movements.
func endOfBusyMonth(t *testing.T) (*testkit.World, *testkit.Instance) {
	w := testkit.New(t)
	w.Clock.Advance(busyMonth.AddDate(0, 0, 30).Add(12 * time.Hour).Sub(w.Clock.Now()))
	fillMonth(t, w, 600)
	return w, w.Start()
}

func storeLate(t *testing.T, w *testkit.World, daysAgo int, recordedAgo time.Duration) {
	store(t, w, 1, func(_ int, row *journal.Row) {
		row.At, row.RecordedAt = w.Clock.Now().AddDate(0, 0, -daysAgo), w.Clock.Now().Add(-recordedAgo)
	})
}

func TestRecentAgreesWithTheSummaryAsRowsComeLateAndDaysPass(t *testing.T) {
	t.Parallel()
	w, api := endOfBusyMonth(t)
	r := reportsOf(w, api, wib, 0)
	requireRecentIsSummary(t, w, r, wib)

	for _, wait := range []time.Duration{0, report.TotalsPause, time.Minute, 12 * time.Hour, 72 * time.Hour} {
		api.WorkAfter(wait)
		// The second stands for a slow transaction, or an instance whose clock is behind.
		storeLate(t, w, 9, 0)
		storeLate(t, w, 29, time.Minute)
		storeLate(t, w, 30, 0)
		requireRecentIsSummary(t, w, r, wib)
		assert.Len(t, w.Documents(report.TotalsCollection), report.RecentDays)
	}

	w.Clock.Advance(48 * time.Hour)
	requireRecentIsSummary(t, w, r, wib)
}

func TestRecentReadsNoRowThatTheTotalsHave(t *testing.T) {
	t.Parallel()
	w, api := endOfBusyMonth(t)
	api.Work()
	want := recentOf(t, reportsOf(w, api, wib, 0))

	deleted, err := w.DB.Collection(journal.Collection).DeleteMany(t.Context(), bson.M{"recorded_at": bson.M{"$lt": w.Clock.Now().Add(-2 * time.Minute)}})

	require.NoError(t, err)
	require.Greater(t, deleted.DeletedCount, int64(500))
	assert.Equal(t, want, recentOf(t, reportsOf(w, w.Start(), wib, 0)))
}

func TestInstancesThatRaceToKeepTheTotalsCountEachRowOnce(t *testing.T) {
	t.Parallel()
	w, api := endOfBusyMonth(t)
	kathmandu := time.FixedZone("NPT", 5*3600+45*60)
	keepers := []*report.Reports{reportsOf(w, api, wib, 0), reportsOf(w, w.Start(), wib, -report.TotalsPause), reportsOf(w, api, kathmandu, 0)}

	for round := range 5 {
		storeLate(t, w, round, 0)
		w.Clock.Advance(45 * time.Second)
		for _, err := range testkit.Race(2*len(keepers), func(i int) error {
			_, err := keepers[i%len(keepers)].KeepTotals(t.Context())
			return err
		}) {
			require.NoError(t, err)
		}
		requireRecentIsSummary(t, w, keepers[round%2], wib)
	}
	requireRecentIsSummary(t, w, keepers[2], kathmandu)
}

func TestARowThatAppearsBehindTheTotalsIsFoundByTheRecount(t *testing.T) {
	t.Parallel()
	w, api := endOfBusyMonth(t)
	r := reportsOf(w, api, wib, 0)
	api.Work()
	storeLate(t, w, 1, 10*time.Minute)

	w.Clock.Advance(time.Hour)
	for range report.RecentDays {
		w.Clock.Advance(report.TotalsPause)
		_, err := r.KeepTotals(t.Context())
		require.NoError(t, err)
	}

	requireRecentIsSummary(t, w, r, wib)
}

func TestRecentHasWhatTheFormerReleaseSold(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		_, err := s.DB.Collection(journal.Collection).DeleteMany(t.Context(), bson.M{})
		require.NoError(t, err)
		s.API.WorkAfter(5 * time.Minute)
		_, err = s.DB.Collection(enrollment.Collection).UpdateByID(t.Context(), e.ID, bson.M{"$unset": bson.M{"movements.$[].journaled": ""}})
		require.NoError(t, err)

		assert.Equal(t, [4]int64{shop.Price}, recentOf(t, reportsOf(s.World, s.API, wib, 0))["IDR total \n"])
	})
}
