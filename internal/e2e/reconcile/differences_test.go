package reconcile

import (
	"net/http"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/stripesim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/money"
)

func idr(cents int64) money.Money { return money.Money{Cents: cents, Currency: money.IDR} }

type finding struct {
	kind, movement, enrollmentID, reference string
	cents                                   int64
}

func findings(differences []sekali.Difference) (all []finding) {
	for _, d := range differences {
		all = append(all, finding{string(d.Kind), d.MovementKind, d.EnrollmentID, d.ProviderReference, d.AmountCents})
	}
	return all
}

func TestEachPlantedDifferenceIsFoundAndNoOther(t *testing.T) {
	on(t, shop.All, func(t *testing.T, b *books) {
		sales := b.sell(10)
		for _, e := range sales[3:6] {
			b.Refund(e, shop.Amount(shop.Part))
		}
		for _, e := range sales[6:8] {
			b.chargeBack(e)
		}
		unpaid := b.Open()
		b.expect(b.reconcile(), counts{matched: 15})

		plant := &b.Simulator.Shared().Books
		var want []finding
		add := func(kind string, e sekali.Enrollment, movement sim.Kind, cents int64) {
			want = append(want, finding{kind, string(movement), e.ID, testkit.Reference(e), cents})
			switch reference := testkit.Reference(e); kind {
			case "not_at_provider":
				plant.Omit(reference, movement)
			case "amount_differs":
				plant.Misstate(reference, movement, max(cents, -cents))
			default:
				plant.Invent(reference, movement, idr(max(cents, -cents)))
			}
		}
		add("not_at_provider", sales[0], sim.Charge, shop.Price)
		add("not_at_provider", sales[3], sim.Refund, -shop.Part)
		add("not_at_provider", sales[6], sim.Reversal, -shop.Price)
		add("amount_differs", sales[1], sim.Charge, shop.Price+100)
		add("amount_differs", sales[4], sim.Refund, -2*shop.Part)
		add("amount_differs", sales[7], sim.Reversal, -shop.Part)
		add("unrecorded", unpaid, sim.Charge, shop.Price)
		// These two are like, in all but their ids, a sum that is recorded and listed.
		add("unrecorded", sales[2], sim.Charge, shop.Price)
		add("unrecorded", sales[5], sim.Refund, -shop.Part)
		add("unrecorded", sales[8], sim.Reversal, -shop.Price)
		plant.Invent("WC-1042", sim.Charge, idr(shop.Price))
		plant.Invent(uuid.NewString(), sim.Refund, idr(shop.Part))

		run := b.reconcile()

		assert.ElementsMatch(t, want, findings(b.found(run)))
		b.expect(run, counts{matched: 9, differences: 10, foreign: 2})
		assert.Len(t, *run.ForeignSamples, 2)
		assert.Equal(t, run.Progress.Total, run.Progress.Done)
		b.Expect(unpaid, shop.Pending)
		b.Expect(sales[8], shop.Paid, shop.Price)

		again := b.reconcile()
		assert.Equal(t, b.found(run), b.found(again))
		assert.Len(t, b.list("/api/differences?limit=100"), len(want))

		plant.Mend()
		b.expect(b.reconcile(), counts{matched: 15})
		assert.Empty(t, b.open())
		assert.Len(t, b.list("/api/reconciliations/"+run.ID+"/differences?status=gone"), len(want))
		b.RequireCleanAudit()
	})
}

func TestTotalsAndFeesAreThoseOfOurOwnRows(t *testing.T) {
	on(t, shop.All, func(t *testing.T, b *books) {
		sales := b.sell(2)
		b.Refund(sales[0], shop.Amount(shop.Part))
		b.Simulator.Shared().Books.Invent("WC-1042", sim.Charge, idr(shop.Price))

		run := b.reconcile()

		want := sekali.StatementTotal{Currency: "IDR", GrossCents: 2*shop.Price - shop.Part}
		if fees := 2 * b.Simulator.FeeCents(sim.Charge, shop.Price); b.Simulator.Name != shop.Midtrans {
			require.Positive(t, fees)
			want.FeesCents, want.NetCents = &fees, new(want.GrossCents-fees)
		}
		assert.Equal(t, []sekali.StatementTotal{want}, run.Totals)
	})
}

func TestStripeSettlingInAnotherCurrencyIsMatchedInThePayers(t *testing.T) {
	on(t, []string{shop.Stripe}, func(t *testing.T, b *books) {
		stripe := b.Simulator.Provider.(*stripesim.Simulator)
		stripe.SettleIn("sgd", 0.00008)
		sales := b.sell(2)
		b.Refund(sales[0], shop.Amount(shop.Part))
		stripe.Withdraw(money.Money{Cents: 1000, Currency: "SGD"})

		run := b.reconcile()

		b.expect(run, counts{matched: 3})
		require.Len(t, run.Totals, 1)
		assert.Equal(t, "SGD", run.Totals[0].Currency)
		assert.EqualValues(t, 2000+2000-400, run.Totals[0].GrossCents)
	})
}

func TestFinanceClosesADifferenceOnceAndItStaysClosed(t *testing.T) {
	on(t, shop.AnyOne, func(t *testing.T, b *books) {
		sales := b.sell(2)
		for _, e := range sales {
			b.Simulator.Shared().Books.Omit(testkit.Reference(e), sim.Charge)
		}
		found, key := b.found(b.reconcile()), testkit.NewKey()
		require.Len(t, found, 2)
		users := []testkit.User{b.Finance, b.Another().As("finance-1", "finance")}

		testkit.Race(6, func(i int) testkit.Reply { return decide(users[i%2], "close", found[0], key) })

		replay := decide(b.Finance, "close", found[0], key)
		closed := testkit.Expect[sekali.Difference](t, replay, http.StatusCreated)
		assert.True(t, replay.Replayed())
		require.Len(t, closed.History, 2)
		assert.Equal(t, []string{"closed", "finance-1", "Checked in the dashboard"}, []string{closed.History[1].What, closed.History[1].By, *closed.History[1].Detail})
		decide(b.Finance, "close", found[0], testkit.NewKey()).Refused(t, http.StatusConflict, "not_applicable")
		decide(b.Finance, "close", found[1], key).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
		decide(b.Finance, "link", found[1], testkit.NewKey()).Refused(t, http.StatusConflict, "not_applicable")

		b.reconcile()
		assert.Equal(t, found[1:], b.open())
	})
}

func TestADifferenceThatHadGoneOpensAgain(t *testing.T) {
	on(t, shop.AnyOne, func(t *testing.T, b *books) {
		e, plant := b.sell(1)[0], &b.Simulator.Shared().Books
		plant.Misstate(testkit.Reference(e), sim.Charge, shop.Part)
		first := b.found(b.reconcile())[0]
		assert.Equal(t, shop.Price, *first.RecordedCents)

		// A statement of other days has no say on it.
		b.reconcileDays(b.today(), b.today())
		require.Len(t, b.open(), 1)
		plant.Mend()
		b.reconcile()
		require.Empty(t, b.open())

		plant.Misstate(testkit.Reference(e), sim.Charge, shop.Part)
		b.reconcile()
		require.Len(t, b.open(), 1)
		assert.Equal(t, first.ID, b.open()[0].ID)
	})
}
