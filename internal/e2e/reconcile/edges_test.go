package reconcile

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/xenditsim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestAPaymentAtMidnightIsMissingOnlyIfBothDaysLackIt(t *testing.T) {
	on(t, shop.All, func(t *testing.T, b *books) {
		b.at(day - 2*time.Second)
		sales, second := b.sell(2), b.first.Add(day)
		b.Simulator.Shared().Books.Shift(testkit.Reference(sales[0]), sim.Charge, 2*time.Second)
		b.Simulator.Shared().Books.Omit(testkit.Reference(sales[1]), sim.Charge)

		b.expect(b.reconcileDays(b.first, b.first), counts{deferred: 2})
		run := b.reconcileDays(second, second)

		b.expect(run, counts{matched: 1, differences: 1})
		assert.Equal(t, []finding{{"not_at_provider", "payment", sales[1].ID, testkit.Reference(sales[1]), shop.Price}}, findings(b.found(run)))
		b.expect(b.reconcileDays(b.first, b.first), counts{differences: 1})
		assert.Len(t, b.open(), 1)
	})
}

func TestAPaymentListedOnTheDayOfItsOrderIsNoDifference(t *testing.T) {
	on(t, shop.OnlyMidtrans, func(t *testing.T, b *books) {
		b.at(day - 10*time.Minute)
		e := b.Open()
		b.Clock.Advance(30 * time.Minute)
		b.Pay(e, sim.Payment{})
		b.Notify()
		second := b.today()

		run := b.reconcileDays(second, second)
		b.expect(run, counts{deferred: 1})
		assert.Equal(t, []string{testkit.Reference(e)}, *run.DeferredSamples)
		b.expect(b.reconcileDays(b.first, b.first), counts{matched: 1})
		b.expect(b.reconcileDays(second, second), counts{})
	})
}

func TestARefundOrAChargebackIsDueOnItsOwnDay(t *testing.T) {
	on(t, shop.All, func(t *testing.T, b *books) {
		sales := b.sell(3)
		b.Refund(sales[0], shop.Amount(shop.Part))
		b.Refund(sales[1], shop.Amount(shop.Part))
		b.chargeBack(sales[2])
		b.Simulator.Shared().Books.Omit(testkit.Reference(sales[1]), sim.Refund)
		b.Simulator.Shared().Books.Omit(testkit.Reference(sales[2]), sim.Reversal)

		b.expect(b.reconcileDays(b.today(), b.today()), counts{matched: 1, differences: 2})
	})
}

func TestWhatTheProviderNeverSawOrNeverMovedIsNoDifference(t *testing.T) {
	on(t, shop.All, func(t *testing.T, b *books) {
		b.Refund(b.sell(1)[0], sekali.RefundRequest{Manual: new(true), Reason: new("Sent by bank")})
		b.Learner.Enroll(testkit.CardOrder(sim.TokenDeclined))
		testkit.OK[sekali.Enrollment](t, b.Learner.Cancel(b.Open().ID))
		b.PassDeadline(b.Open())
		b.Open()

		b.expect(b.reconcile(), counts{matched: 1})
	})
}

func TestASaleMadeAfterTheRunBeganIsNoDifference(t *testing.T) {
	on(t, shop.AnyOne, func(t *testing.T, b *books) {
		run := b.start(b.path(b.first, b.first), b.statement(b.first, b.first))
		b.Clock.Advance(time.Second)
		b.Learner.Enroll(shop.Card()).Paid(t)

		b.expect(b.finish(run), counts{})
	})
}

func TestASlowRefundIsNoDifferenceOnAnyDay(t *testing.T) {
	on(t, shop.All, func(t *testing.T, b *books) {
		sales := b.sell(2)
		b.Simulator.Faults.SlowRefunds.Store(true)
		for _, e := range sales {
			b.Finance.Refund(e.ID, testkit.NewKey(), shop.Amount(shop.Part)).RefundPending(t)
		}
		assert.Zero(t, b.reconcile().Differences)

		b.Clock.Advance(2 * day)
		b.Simulator.Webhooks()
		require.NoError(t, b.Simulator.FinishRefunds(testkit.Reference(sales[0]), true))
		require.NoError(t, b.Simulator.FinishRefunds(testkit.Reference(sales[1]), b.Simulator.Name == shop.Midtrans))
		b.Notify()

		assert.Zero(t, b.reconcileDays(b.today(), b.today()).Differences)
		// Stripe lists the refund that failed, and its return. Xendit lists neither.
		b.expect(b.reconcile(), counts{matched: map[string]int64{shop.Midtrans: 4, shop.Xendit: 3, shop.Stripe: 5}[b.Simulator.Name]})
	})
}

func TestADisputeThatIsWonIsMatchedHoweverItIsListed(t *testing.T) {
	on(t, listing, func(t *testing.T, b *books) {
		e := b.sell(1)[0]
		b.chargeBack(e)
		b.Clock.Advance(5 * day)
		require.NoError(t, b.Simulator.Provider.(interface{ WinDispute(string) error }).WinDispute(testkit.Reference(e)))
		b.Simulator.Webhooks()

		b.expect(b.reconcile(), counts{matched: 2, repaired: 1})

		if xendit, is := b.Simulator.Provider.(*xenditsim.Simulator); is {
			xendit.ReverseWonChargebacks.Store(true)
			b.expect(b.reconcile(), counts{matched: 2})
			b.expect(b.reconcileDays(b.today(), b.today()), counts{})
		}
	})
}

func TestAnExportWithOneRowForEachTransaction(t *testing.T) {
	on(t, shop.OnlyMidtrans, func(t *testing.T, b *books) {
		b.midtrans().OneRowPerTransaction.Store(true)
		sales := b.sell(5)
		b.Refund(sales[0], shop.Amount(shop.Part))
		b.Refund(sales[0], shop.Amount(shop.Part))
		b.Refund(sales[1], shop.Everything)
		b.chargeBack(sales[2])
		b.expect(b.reconcileDays(b.today(), b.today()), counts{deferred: 4})

		require.NoError(t, b.Simulator.RefundInDashboard(testkit.Reference(sales[3]), shop.Part))
		require.NoError(t, b.Simulator.Reverse(testkit.Reference(sales[4])))
		// This leaves the row as it was.
		require.NoError(t, b.Simulator.RefundInDashboard(testkit.Reference(sales[0]), shop.Part))

		b.expect(b.reconcile(), counts{matched: 2, repaired: 3})
		b.Expect(sales[3], shop.PartiallyRefunded, shop.Price, -shop.Part)
		b.Expect(sales[4], shop.Reversed, shop.Price, -shop.Price)
	})
}

func TestAVoidAReversalAndAPayersFeeAreMatchedByTheirOneRow(t *testing.T) {
	on(t, shop.OnlyMidtrans, func(t *testing.T, b *books) {
		b.Refund(b.Learner.Enroll(shop.Card()).Paid(t), shop.Everything)
		reversed, withFee := b.Open(), b.Learner.Enroll(testkit.Order()).Pending(t)
		b.Pay(reversed, sim.Payment{})
		b.Pay(withFee, sim.Payment{FeeCents: 176_300})
		b.Notify()
		require.NoError(t, b.Simulator.Reverse(testkit.Reference(reversed)))

		b.expect(b.reconcile(), counts{matched: 2, repaired: 1})

		b.Expect(reversed, shop.Reversed, shop.Price, -shop.Price)
		// The export may have either amount.
		b.Simulator.Shared().Books.Misstate(testkit.Reference(withFee), sim.Charge, shop.Price)
		b.expect(b.reconcile(), counts{matched: 3})
	})
}
