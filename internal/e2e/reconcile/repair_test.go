package reconcile

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/httpapi"
)

func TestMoneyWhoseWebhooksWereLostIsRepairedOnce(t *testing.T) {
	on(t, shop.All, func(t *testing.T, b *books) {
		sales := b.sell(2)
		payer := b.API.As("learner-2")
		unseen := payer.Enroll(b.OpenOrder()).Pending(t)
		b.Pay(unseen, sim.Payment{})
		require.NoError(t, b.Simulator.RefundInDashboard(testkit.Reference(sales[0]), shop.Part))
		require.NoError(t, b.Simulator.Reverse(testkit.Reference(sales[1])))
		lost := b.Simulator.Webhooks()

		b.expect(b.reconcile(), counts{matched: 2, repaired: 3})

		b.Expect(unseen, shop.Paid, shop.Price)
		assert.True(t, payer.HasAccess(t))
		b.Expect(sales[0], shop.PartiallyRefunded, shop.Price, -shop.Part)
		b.Expect(sales[1], shop.Reversed, shop.Price, -shop.Price)
		history, lookups := b.History(unseen), b.Calls(sim.OpLookup)
		assert.Contains(t, history, "found_by_reconciliation by system")

		b.expect(b.reconcile(), counts{matched: 5})
		assert.Equal(t, lookups, b.Calls(sim.OpLookup))
		b.Deliver(lost...)
		assert.Equal(t, history, b.History(unseen))
		b.RequireCleanAudit()
	})
}

func TestRunsAndAWebhookRacingOnTwoInstancesRecordOnce(t *testing.T) {
	on(t, shop.All, func(t *testing.T, b *books) {
		e, other := b.Open(), b.Another()
		b.Pay(e, sim.Payment{})
		b.Clock.Advance(testkit.Lease / 4)
		webhooks := b.Simulator.Webhooks()
		var runs []sekali.Reconciliation
		for range 3 {
			runs = append(runs, b.start(b.path(b.first, b.first), b.statement(b.first, b.first)))
		}

		errs := testkit.Race(3, func(i int) (err error) {
			if i == 2 {
				return b.Simulator.Post(other, webhooks[len(webhooks)-1]).Err
			}
			_, err = []*testkit.Instance{b.API, other}[i].App.Reconciliations.Runs.RunOnce(t.Context())
			return err
		})

		assert.Equal(t, make([]error, 3), errs)
		for _, run := range runs {
			run = b.finish(run)
			assert.Equal(t, []int64{1, 0}, []int64{run.Matched + run.Repaired, run.Differences})
		}
		b.Expect(e, shop.Paid, shop.Price)
		assert.Equal(t, 1, b.TimesPaid(e))
	})
}

func TestARowThatCouldNotBeAskedAboutIsRepairedByALaterDaysRun(t *testing.T) {
	on(t, listing, func(t *testing.T, b *books) {
		e := b.Open()
		b.Pay(e, sim.Payment{})
		b.Simulator.Faults.Always(func(op sim.Op) sim.Fault { return sim.Fault{DropRequest: op == sim.OpLookup} })
		b.expect(b.reconcile(), counts{differences: 1})
		assert.Contains(t, b.open()[0].Detail, "no full answer")

		b.Simulator.Faults.Always(nil)
		b.Clock.Advance(day)
		b.reconcileDays(b.today(), b.today())

		b.Expect(e, shop.Paid, shop.Price)
		assert.Empty(t, b.open())
	})
}

// paySnap opens a Snap page and has it paid, with every notification lost.
func (b *books) paySnap(learner, channel string) sekali.Enrollment {
	b.T.Helper()
	e := b.API.As(learner).Enroll(testkit.Order()).Pending(b.T)
	b.Pay(e, sim.Payment{Channel: channel})
	b.Simulator.Webhooks()
	return e
}

func TestATransactionIDCountsOnlyIfMidtransOrANotificationTiesItToTheOrder(t *testing.T) {
	on(t, shop.OnlyMidtrans, func(t *testing.T, b *books) {
		notified := b.API.As("learner-1").Enroll(testkit.Order()).Pending(t)
		require.NoError(t, b.midtrans().Pick(testkit.Reference(notified), "dana"))
		b.Notify()
		b.Pay(notified, sim.Payment{})
		named, hidden := b.paySnap("learner-2", "seabank_va"), b.paySnap("learner-3", "bsi_va")

		// A second run must not take the first one's asking for a notification.
		b.expect(b.reconcile(), counts{repaired: 2, differences: 1})
		b.expect(b.reconcile(), counts{matched: 2, differences: 1})

		b.Expect(notified, shop.Paid, shop.Price)
		b.Expect(named, shop.Paid, shop.Price)
		b.Expect(hidden, shop.Pending, shop.Price)
		d, key := b.open()[0], testkit.NewKey()
		require.Equal(t, finding{"unrecorded", "payment", hidden.ID, testkit.Reference(hidden), shop.Price}, findings(b.open())[0])

		b.Simulator.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{DropRequest: true} })
		decide(b.Finance, "link", d, key).Unavailable(t)
		b.Simulator.Faults.Always(nil)
		users := []testkit.User{b.Finance, b.Another().As("finance-1", "finance")}
		testkit.Race(6, func(i int) testkit.Reply { return decide(users[i%2], "link", d, key) })

		linked := testkit.Expect[sekali.Difference](t, decide(b.Finance, "link", d, key), http.StatusCreated)
		assert.Equal(t, sekali.DifferenceStatusGone, linked.Status)
		assert.Len(t, linked.History, 3)
		b.Expect(hidden, shop.Paid, shop.Price)
		assert.Equal(t, []string{"paid by provider", "link_confirmed by finance-1"}, b.History(hidden)[len(b.History(hidden))-2:])
		b.expect(b.reconcile(), counts{matched: 3})
		b.RequireCleanAudit()
	})
}

func TestAnEditedFileGivesNoAccessAndATransactionIsLinkedToOneOrder(t *testing.T) {
	on(t, shop.OnlyMidtrans, func(t *testing.T, b *books) {
		for _, channel := range []string{"qris", "dana", "seabank_va"} {
			payer, friend := b.paySnap("payer-"+channel, channel), b.API.As("friend-"+channel).Enroll(testkit.Order()).Pending(t)
			edited := strings.Replace(b.statement(b.first, b.first), testkit.Reference(payer), testkit.Reference(friend), 1)

			forged := b.found(b.upload(edited))

			require.Equal(t, []finding{{"unrecorded", "payment", friend.ID, testkit.Reference(friend), shop.Price}}, findings(forged))
			b.Expect(friend, shop.Pending)
			assert.Empty(t, b.Flags(friend))
			if channel == "dana" {
				// Nothing but finance can say whose this one is, so it is the true order's first.
				testkit.Expect[sekali.Difference](t, decide(b.Finance, "link", b.found(b.reconcile())[0], testkit.NewKey()), http.StatusCreated)
				b.upload(edited)
			}
			decide(b.Finance, "link", forged[0], testkit.NewKey()).Refused(t, http.StatusConflict, "not_applicable")
			b.Expect(friend, shop.Pending)
			b.reconcile()
			b.Expect(payer, shop.Paid, shop.Price)
		}
		assert.Empty(t, b.open())
	})
}

func TestKilledAtAnyStepOfALink(t *testing.T) {
	on(t, shop.OnlyMidtrans, func(t *testing.T, b *books) {
		b.Sell(100)
		unrecorded := func(n int) (sekali.Enrollment, sekali.Difference) {
			e := b.paySnap(testkit.Learner(n), "dana")
			b.reconcile()
			require.Len(t, b.open(), 1)
			return e, b.open()[0]
		}
		linkOn := func(victim *testkit.Instance, d sekali.Difference, key string) func() {
			return func() { decide(victim.As("finance-1", "finance"), "link", d, key) }
		}
		_, d := unrecorded(0)
		rehearsal := b.Another(testkit.Fragile)
		steps := rehearsal.Trace(linkOn(rehearsal, d, testkit.NewKey()))
		require.Contains(t, steps, "after insert payment_links")

		for i, step := range steps {
			// Dying before a step leaves what dying after the one before it does.
			if !strings.HasPrefix(step, "after") || strings.HasPrefix(step, "after find") {
				continue
			}
			t.Log("killed ", step)
			e, d := unrecorded(i + 1)
			victim, key := b.Another(testkit.Fragile), testkit.NewKey()
			victim.KillAt(i, linkOn(victim, d, key))
			// The victim may have died holding the key's lock.
			b.Clock.Advance(httpapi.LockTerm(testkit.Lease))

			testkit.Expect[sekali.Difference](t, decide(b.Finance, "link", d, key), http.StatusCreated)

			b.Expect(e, shop.Paid, shop.Price)
			assert.Len(t, slices.DeleteFunc(b.History(e), func(event string) bool { return event != "link_confirmed by finance-1" }), 1)
			require.Empty(t, b.open())
		}
	})
}

// openBeforeMidnight has a DANA payment opened on the first day and made on the second.
func (b *books) openBeforeMidnight() (e sekali.Enrollment, second time.Time) {
	b.at(day - 5*time.Minute)
	e = b.Learner.Enroll(testkit.Order()).Pending(b.T)
	require.NoError(b.T, b.midtrans().Pick(testkit.Reference(e), "dana"))
	b.Clock.Advance(8 * time.Minute)
	b.Pay(e, sim.Payment{})
	return e, b.today()
}

func TestASecondChargeIsNotTakenForTheFirstWhichAnotherDayLists(t *testing.T) {
	on(t, shop.OnlyMidtrans, func(t *testing.T, b *books) {
		e, second := b.openBeforeMidnight()
		b.Notify()
		b.Pay(e, sim.Payment{Again: true})

		b.expect(b.reconcileDays(second, second), counts{differences: 1, deferred: 1})

		testkit.Expect[sekali.Difference](t, decide(b.Finance, "link", b.open()[0], testkit.NewKey()), http.StatusCreated)
		assert.Equal(t, []string{"refund_due"}, b.Flags(e))
	})
}

func TestMoneyThatNoOrderHasOutlastsAFileThatLacksItAndIsListedOnceLinked(t *testing.T) {
	on(t, shop.OnlyMidtrans, func(t *testing.T, b *books) {
		_, second := b.openBeforeMidnight()
		b.Clock.Advance(day)
		b.expect(b.reconcileDays(b.first, b.first), counts{differences: 1})
		assert.Contains(t, b.open()[0].Detail, "link them")

		b.upload("Order ID,Amount,Transaction status\n")

		require.Len(t, b.open(), 1)
		testkit.Expect[sekali.Difference](t, decide(b.Finance, "link", b.open()[0], testkit.NewKey()), http.StatusCreated)
		b.expect(b.reconcileDays(second, second), counts{})
	})
}
