package purchases

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// requireDuplicate requires a paid order with access, and a refund due that names the other.
func requireDuplicate(s *shop.Shop, later, first sekali.Enrollment) {
	s.T.Helper()
	require.Equal(s.T, []string{"refund_due"}, s.Flags(later))
	later = s.Read(later)
	require.Equal(s.T, &first.ID, (*later.Flags)[0].EnrollmentID)
	require.True(s.T, later.Access)
	require.Empty(s.T, s.Flags(first))
}

func paidTwice(s *shop.Shop) (first, later sekali.Enrollment) {
	first, later = s.Open(), s.Open()
	pay(s, first)
	pay(s, later)
	s.Expect(later, shop.Paid, shop.Price)
	requireDuplicate(s, later, first)
	// Cards settle, so that a part can be refunded.
	s.Clock.Advance(48 * time.Hour)
	return first, later
}

func TestRefundIsDueUntilEitherOrderIsRefundedInFull(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		for refunded := range 2 {
			first, later := paidTwice(s)
			e := []sekali.Enrollment{first, later}[refunded]
			s.Refund(e, shop.Amount(shop.Part))
			testkit.OK[sekali.Enrollment](t, s.Learner.Recheck(later.ID))
			requireDuplicate(s, later, first)

			s.Refund(e, shop.Everything)

			assert.Empty(t, append(s.Flags(first), s.Flags(later)...))
			assert.True(t, s.Read([]sekali.Enrollment{later, first}[refunded]).Access)
		}
		s.API.Work()
		s.RequireCleanAudit()
	})
}

func TestRefundDueClearsWithAChargebackOrFinancesWord(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		first, later := paidTwice(s)
		require.NoError(t, s.Simulator.Reverse(testkit.Reference(first)))
		s.Notify()
		assert.Empty(t, s.Flags(later))

		first, later = paidTwice(s)
		resolve(s, later, sekali.ResolveRequest{Flag: "refund_due"}).Paid(t)
		s.Refund(later, shop.Amount(shop.Part))
		s.Refund(first, shop.Everything)
		assert.Empty(t, s.Flags(later))
	})
}

func TestThreePaymentsLeaveTwoRefundsDueThenOne(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		a, b, c := s.Open(), s.Open(), s.Open()
		for _, e := range []sekali.Enrollment{c, a, b} {
			pay(s, e)
		}
		requireDuplicate(s, a, c)
		requireDuplicate(s, b, c)

		s.Refund(c, shop.Everything)

		if len(s.Flags(a)) == 0 {
			a, b = b, a
		}
		requireDuplicate(s, a, b)
	})
}

func TestCardBesideAWaitingOrderIsOnePurchase(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		waiting := s.Open()
		s.Clock.Advance(time.Second)
		card := s.Learner.Enroll(shop.Card()).Paid(t)
		pay(s, waiting)
		requireDuplicate(s, waiting, card)

		// This time the other order is paid while the card's charge is in flight.
		waiting = s.Open()
		earlier := s.Simulator.Webhooks()
		s.Pay(waiting, sim.Payment{})
		news := append(earlier, s.Simulator.Webhooks()...)
		reached, release := s.Simulator.HoldReply(sim.OpCharge)
		call := testkit.Go(func() testkit.Reply { return s.Learner.Enroll(shop.Card()) })
		testkit.Await(t, reached)
		s.Clock.Advance(time.Second)
		s.Deliver(news...)
		release()
		requireDuplicate(s, testkit.Await(t, call).Paid(t), waiting)
	})
}

func TestReplacingAnOrderDoesNotMakeItANewPurchase(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		first, left := s.Open(), s.Open()
		pay(s, first)
		s.Clock.Advance(time.Second)
		successor := s.Learner.Enroll(replacing(left, s.OpenOrder())).Pending(t)
		last := s.Learner.Enroll(replacing(successor, s.OpenOrder())).Pending(t)
		pay(s, last)
		requireDuplicate(s, last, first)

		// Here both orders that are paid go straight through.
		left = s.Open()
		s.Clock.Advance(time.Second)
		first = s.Learner.Enroll(shop.Card()).Paid(t)
		s.Clock.Advance(time.Second)
		requireDuplicate(s, s.Learner.Enroll(replacing(left, shop.Card())).Paid(t), first)

		s.Clock.Advance(time.Second)
		assert.Empty(t, s.Flags(s.Learner.Enroll(replacing(s.Open(), shop.Card())).Paid(t)), "a purchase that begins afterwards is new")
		s.API.Work()
		s.RequireCleanAudit()
	})
}

func TestBuyingAgainIsANewPurchase(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		s.API.Sell("go-201", testkit.Terms())
		elsewhere := s.OpenOrder()
		elsewhere.CourseID = "go-201"
		for _, e := range []sekali.Enrollment{s.Open(), s.Learner.Enroll(elsewhere).Pending(t), s.API.As("learner-2").Enroll(s.OpenOrder()).Pending(t)} {
			pay(s, e)
		}
		pay(s, s.Open())
		for _, reply := range testkit.Race(4, func(int) testkit.Reply { return s.Learner.Enroll(shop.Card()) }) {
			reply.Paid(t)
		}
		pay(s, s.Open())

		assert.Empty(t, s.Finance.List(t, sekali.ListEnrollmentsParams{NeedsAttention: new(true)}).Data)
	})
}

func TestPaymentsSettledTogetherFlagExactlyOne(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		// With no limit and no change of seats, nothing but the orders themselves is locked.
		s.API.Sell(testkit.CourseID, testkit.Terms())
		instances := []*testkit.Instance{s.API, s.Another()}
		for round := range 6 {
			pair := []sekali.Enrollment{s.Open(), s.Open()}
			for _, e := range pair[:round%3] {
				cancel(s, e)
			}
			for _, e := range pair {
				s.Pay(e, sim.Payment{Late: true})
			}
			// Xendit's lists, which show late money, lag.
			s.Clock.Advance(4 * testkit.Lease)

			for _, reply := range testkit.Race(2, func(i int) testkit.Reply { return instances[i].As("learner-1").Recheck(pair[i].ID) }) {
				require.Equal(t, shop.Paid, testkit.OK[sekali.Enrollment](t, reply).PaymentStatus)
			}

			require.Equal(t, []string{"refund_due"}, append(s.Flags(pair[0]), s.Flags(pair[1])...))
		}
	})
}

func TestRefundThatRacesTheSecondPaymentLeavesNoFlag(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		other := s.Another()
		for range 8 {
			first, later := s.Open(), s.Open()
			pay(s, first)
			s.Pay(later, sim.Payment{})
			require.NoError(t, s.Simulator.RefundInDashboard(testkit.Reference(first), shop.Price))
			s.Simulator.Webhooks()

			testkit.Race(2, func(i int) testkit.Reply {
				return []*testkit.Instance{s.API, other}[i].As("support-1", "support").Recheck([]string{first.ID, later.ID}[i])
			})

			s.Expect(first, shop.Refunded, shop.Price, -shop.Price)
			s.Expect(later, shop.Paid, shop.Price)
			require.Empty(t, s.Flags(later))
		}
	})
}

func TestKilledAtAnyStepOfTheSecondPayment(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		stage := func(victim *testkit.Instance) (first, later sekali.Enrollment, act func()) {
			first, later = s.Open(), s.Open()
			pay(s, first)
			s.Pay(later, sim.Payment{})
			s.Simulator.Webhooks()
			return first, later, func() { victim.As("learner-1").Recheck(later.ID) }
		}
		s.API.Sell(testkit.CourseID, testkit.Terms())
		rehearsal := s.Another(testkit.Fragile)
		_, _, act := stage(rehearsal)
		for i, step := range rehearsal.Trace(act) {
			if strings.HasPrefix(step, "after") {
				victim := s.Another(testkit.Fragile)
				first, later, act := stage(victim)
				victim.KillAt(i, act)
				s.API.WorkAfter(2 * testkit.Lease)
				requireDuplicate(s, later, first)
			}
		}
	})
}

func TestAccessStaysWhenTheFirstOfTwoPaymentsGoesBack(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		issue(s, code, 1)
		e := s.Learner.Enroll(halved(s.OpenOrder())).Pending(t)
		pay(s, e)
		s.Pay(e, sim.Payment{Again: true})
		s.Notify()

		require.NoError(t, s.Simulator.RefundInDashboard(testkit.Reference(e), half))
		s.Notify()

		s.Expect(e, shop.Paid, half, half, -half)
		assert.Contains(t, s.History(e), "covered_by_second_payment by provider")
		assert.True(t, s.HasAccess())
		assert.Empty(t, s.Flags(e))
		s.RequireCleanAudit()
		report := s.Finance.Send(http.MethodGet, "/api/reports/movements.csv?from=2000-01-01&to=2999-01-01", "")
		require.Equal(t, http.StatusOK, report.Status, report)
		assert.Equal(t, 1, strings.Count(string(report.Body), ",12500000,"+code), "the discount is counted once:\n%s", report.Body)

		s.Refund(e, shop.Everything)
		s.Expect(e, shop.Refunded, half, half, -half, -half)
		assert.False(t, s.HasAccess())
	})
}
