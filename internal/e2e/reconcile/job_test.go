package reconcile

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/xenditsim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/job"
)

// The steps are traced, not listed, so that one added to the job is tested too.
func TestKilledAtAnyStepOfARun(t *testing.T) {
	on(t, []string{shop.Midtrans, shop.Stripe}, func(t *testing.T, b *books) {
		b.Sell(500)
		// Each run has a day of its own, with a row of each outcome.
		begin := func() (run sekali.Reconciliation, unseen, omitted sekali.Enrollment) {
			b.Clock.Advance(day)
			b.Learner.Enroll(shop.Card()).Paid(t)
			omitted, unseen = b.Learner.Enroll(shop.Card()).Paid(t), b.Open()
			b.Pay(unseen, sim.Payment{})
			b.Simulator.Shared().Books.Omit(testkit.Reference(omitted), sim.Charge)
			b.Simulator.Shared().Books.Invent("WC-1042", sim.Charge, idr(shop.Price))
			return b.start(b.path(b.today(), b.today()), b.statement(b.today(), b.today())), unseen, omitted
		}
		workOn := func(victim *testkit.Instance) func() {
			return func() { _, _ = victim.App.Reconciliations.Runs.RunOnce(t.Context()) }
		}
		run, _, _ := begin()
		rehearsal := b.Another(testkit.Fragile)
		steps := rehearsal.Trace(workOn(rehearsal))
		b.expect(b.finish(run), counts{matched: 1, repaired: 1, differences: 1, foreign: 1})
		require.Subset(t, steps, []string{testkit.Committed, "after update differences", "after update journal"})

		for i, step := range steps {
			// Dying before a step, or after a read, leaves what dying after the last write does.
			if !strings.HasPrefix(step, "after") || strings.HasPrefix(step, "after find ") {
				continue
			}
			t.Log("killed ", step)
			run, unseen, omitted := begin()
			victim := b.Another(testkit.Fragile)
			victim.KillAt(i, workOn(victim))
			b.Clock.Advance(testkit.Lease)

			run = b.finish(run)

			// A repair whose step was not saved is counted as a match.
			require.Equal(t, []int64{2, 1, 1}, []int64{run.Matched + run.Repaired, run.Differences, run.Foreign})
			assert.Equal(t, 2*shop.Price, run.Totals[0].GrossCents)
			assert.Equal(t, []finding{{"not_at_provider", "payment", omitted.ID, testkit.Reference(omitted), shop.Price}}, findings(b.found(run)))
			assert.Equal(t, 1, b.TimesPaid(unseen))
		}
	})
}

func (b *books) inventForeign(rows int) {
	for range rows {
		b.Simulator.Shared().Books.Invent("WC-1042", sim.Charge, idr(shop.Price))
	}
	b.Clock.Advance(xenditsim.ListLag)
}

func TestAListIsPagedWithinTheBudgetAndThroughFaults(t *testing.T) {
	on(t, listing, func(t *testing.T, b *books) {
		b.sell(1)
		b.inventForeign(1200)
		b.API = b.Another(testkit.Setting("SEKALI_"+strings.ToUpper(b.Simulator.Name)+"_CALLS_PER_SECOND", "2"))
		run := b.start(b.path(b.first, b.today()), "")

		for second := 1; second <= 3; second++ {
			run = b.work(run)
			require.Equal(t, 2*second, b.Calls(sim.OpStatement))
			b.Clock.Advance(time.Second)
		}
		b.Simulator.Faults.Next(sim.OpStatement, sim.Fault{Throttle: time.Minute})
		run = b.work(run)
		b.Clock.Advance(time.Minute - time.Second)
		run = b.work(run)
		require.Equal(t, 7, b.Calls(sim.OpStatement))
		b.Simulator.Faults.Next(sim.OpStatement, sim.Fault{})
		b.Simulator.Faults.Next(sim.OpStatement, sim.Fault{ServerError: true})

		run = b.finish(run)

		b.expect(run, counts{matched: 1, foreign: 1200})
		assert.Nil(t, run.Failure)
		left, err := b.DB.Collection(job.InputCollection).CountDocuments(t.Context(), bson.M{})
		require.NoError(t, err)
		assert.Zero(t, left)
	})
}

func TestTracingAnotherShopsRefundsKeepsToTheBudgetAndEnds(t *testing.T) {
	on(t, []string{shop.Xendit}, func(t *testing.T, b *books) {
		for range 30 {
			b.Simulator.Shared().Books.Invent(uuid.NewString(), sim.Refund, idr(shop.Part))
		}
		b.Clock.Advance(xenditsim.ListLag)
		b.API = b.Another(testkit.Setting("SEKALI_XENDIT_CALLS_PER_SECOND", "4"))
		run := b.work(b.start(b.path(b.first, b.first), ""))
		require.Equal(t, 4, b.Calls(sim.OpStatement)+b.Calls(sim.OpLookup))
		require.True(t, b.API.App.Enrollments.Payments.Budget(shop.Xendit).Urgent().Open())
		b.Simulator.Faults.Next(sim.OpLookup, sim.Fault{})
		b.Simulator.Faults.Next(sim.OpLookup, sim.Fault{Throttle: 5 * time.Second})

		b.expect(b.finish(run), counts{foreign: 30})

		assert.Equal(t, 30+1, b.Calls(sim.OpLookup))
	})
}

func TestBeingThrottledWhileAskingIsNoDifference(t *testing.T) {
	on(t, shop.All, func(t *testing.T, b *books) {
		b.Pay(b.Open(), sim.Payment{})
		b.Simulator.Faults.Next(sim.OpLookup, sim.Fault{Throttle: 5 * time.Second})

		b.expect(b.reconcile(), counts{repaired: 1})
	})
}

func TestARunThatCannotReadTheListFailsAndFindsNothing(t *testing.T) {
	on(t, listing, func(t *testing.T, b *books) {
		b.sell(1)
		b.Simulator.Faults.StatementForbidden.Store(true)
		refused := b.work(b.start(b.path(b.first, b.today()), ""))
		require.Equal(t, sekali.JobStatusFailed, refused.Status)
		assert.Contains(t, *refused.Failure, "SEKALI_"+strings.ToUpper(b.Simulator.Name)+"_SECRET_KEY")

		b.Simulator.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{ServerError: true} })
		before := b.Calls(sim.OpStatement)
		down := b.end(b.start(b.path(b.first, b.today()), ""), time.Hour)

		require.Equal(t, sekali.JobStatusFailed, down.Status)
		assert.Contains(t, *down.Failure, "The provider gave no answer")
		assert.Equal(t, job.MaxAttempts, b.Calls(sim.OpStatement)-before)
		assert.Empty(t, b.open())
	})
}

func TestOnlySoManyRunAtOnce(t *testing.T) {
	on(t, []string{shop.Stripe}, func(t *testing.T, b *books) {
		for range job.MaxRunning {
			b.start(b.path(b.first, b.first), "")
		}
		b.post(b.path(b.first, b.first), "").Unavailable(t)
		b.API.Work()
		b.start(b.path(b.first, b.first), "{}")
	})
}

func scrape(api *testkit.Instance) string {
	reply := httptest.NewRecorder()
	api.App.Metrics.Handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return reply.Body.String()
}

func TestEachDayIsReconciledOnceAcrossInstancesAndAMissedOneIsCaughtUp(t *testing.T) {
	on(t, listing, func(t *testing.T, b *books) {
		daily := testkit.Setting("SEKALI_DAILY_RECONCILIATION", "on")
		instances := []*testkit.Instance{b.Another(daily), b.Another(daily), b.Another(daily)}
		workAll := func() (runs []sekali.Reconciliation) {
			assert.Equal(t, make([]error, 3), testkit.Race(3, func(i int) error { return instances[i].App.RunOnce(t.Context()) }))
			runs = testkit.OK[sekali.ReconciliationList](t, b.Finance.Send(http.MethodGet, "/api/reconciliations", "")).Data
			runs[0] = b.end(runs[0], time.Second)
			return runs
		}
		date := func(days int) string { return b.first.In(wib).AddDate(0, 0, days).Format(time.DateOnly) }
		age := `sekali_reconciliation_age_seconds{provider="` + b.Simulator.Name + `"} `
		assert.Contains(t, scrape(b.API), age)
		e := b.Learner.Enroll(shop.Card()).Paid(t)
		b.Simulator.Shared().Books.Omit(testkit.Reference(e), sim.Charge)
		require.Len(t, workAll(), 1)

		b.at(time.Hour)
		require.Len(t, workAll(), 1, "the list of the day that has just ended may not be whole")
		b.at(2 * time.Hour)
		runs := workAll()
		require.Len(t, runs, 2)
		assert.Equal(t, []string{date(-2), date(0), "system"}, []string{runs[0].From, runs[0].To, runs[0].StartedBy})
		b.expect(runs[0], counts{differences: 1})

		b.Clock.Advance(day)
		b.Simulator.Faults.StatementForbidden.Store(true)
		require.Equal(t, sekali.JobStatusFailed, workAll()[0].Status)
		assert.Contains(t, scrape(b.API), age+"86400\n")
		assert.Contains(t, scrape(b.API), `sekali_backlog_size{kind="differences"} 1`)

		b.Clock.Advance(2 * day)
		b.Simulator.Faults.StatementForbidden.Store(false)
		runs = workAll()
		require.Len(t, runs, 4)
		assert.Equal(t, []string{date(-1), date(3), "done"}, []string{runs[0].From, runs[0].To, string(runs[0].Status)})
		assert.Contains(t, scrape(b.API), age+"0\n")
	})
}

func TestDailyRunsFindWhatWasStillPendingAtTheFirst(t *testing.T) {
	on(t, []string{shop.Xendit}, func(t *testing.T, b *books) {
		b.API = b.Another(testkit.Setting("SEKALI_DAILY_RECONCILIATION", "on"))
		night := func() {
			b.Clock.Advance(time.Second)
			b.at(2 * time.Hour)
			started, err := b.API.App.Reconciliations.StartDaily(t.Context())
			require.NoError(t, err)
			require.Equal(t, 1, started)
			b.finish(testkit.OK[sekali.ReconciliationList](t, b.Finance.Send(http.MethodGet, "/api/reconciliations", "")).Data[0])
		}
		refunded, omitted := b.sell(1)[0], b.Open()
		b.Simulator.Faults.SlowRefunds.Store(true)
		require.NoError(t, b.Simulator.RefundInDashboard(testkit.Reference(refunded), shop.Part))
		b.Simulator.Shared().Books.Omit(testkit.Reference(omitted), sim.Charge)
		night()
		b.Simulator.Webhooks()
		b.Pay(omitted, sim.Payment{Late: true})
		b.Notify()
		require.NoError(t, b.Simulator.FinishRefunds(testkit.Reference(refunded), true))

		night()

		b.Expect(refunded, shop.PartiallyRefunded, shop.Price, -shop.Part)
		assert.Equal(t, []finding{{"not_at_provider", "payment", omitted.ID, testkit.Reference(omitted), shop.Price}}, findings(b.open()))
	})
}
