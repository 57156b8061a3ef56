package providers

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/money"
)

func TestPollingGrantsAccessWhenTheWebhookIsLost(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		s.Wait()
		s.Pay(e, sim.Payment{})
		require.False(t, s.HasAccess())

		s.API.WorkAfter(testkit.Lease)

		s.Expect(e, shop.Paid, shop.Price)
		assert.True(t, s.HasAccess())
	})
}

func TestRecheckAsksNow(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		s.Pay(e, sim.Payment{})

		assert.True(t, testkit.OK[sekali.Enrollment](t, s.Learner.Recheck(e.ID)).Access)
		s.Expect(e, shop.Paid, shop.Price)
	})
}

func TestDeniedOrderFailsAndFreesTheSeat(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		require.NoError(t, s.Simulator.Deny(testkit.Reference(e)))

		s.Notify()
		s.Wait()

		s.Expect(e, shop.Failed)
		assert.Empty(t, s.Simulator.Open())
		assert.Equal(t, shop.Seats, s.SeatsLeft())
	})
}

func TestUnpaidOrderExpiresOnlyOnTheProvidersWord(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		s.API.WorkAfter(e.ExpiresAt.Sub(s.Clock.Now()) - time.Minute)
		require.Equal(t, []string{testkit.Reference(e)}, s.Simulator.Open(), "the provider's deadline came early")

		s.Simulator.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{DropRequest: true} })
		s.PassDeadline(e)
		s.Expect(e, shop.Pending)
		assert.Equal(t, []string{"unresolved"}, s.Flags(e))

		s.Simulator.Faults.Always(nil)
		s.API.WorkAfter(time.Hour)

		s.Expect(e, shop.Expired)
		assert.Empty(t, s.Flags(e))
		assert.Empty(t, s.Simulator.Open())
		assert.Equal(t, shop.Seats, s.SeatsLeft())
	})
}

func TestUnusedHostedPageIsClosed(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		left, dropped := s.Learner.Enroll(testkit.Order()).Pending(t), s.Learner.Enroll(testkit.Order()).Pending(t)

		testkit.OK[sekali.Enrollment](t, s.Learner.Cancel(dropped.ID))
		s.Expect(dropped, shop.Cancelled)
		assert.Equal(t, []string{testkit.Reference(left)}, s.Simulator.Open())

		s.PassDeadline(left)
		s.Expect(left, shop.Expired)
		assert.Empty(t, s.Simulator.Open())
	})
}

func TestCancelClosesTheOrderAndFreesTheSeat(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Open()

		first := testkit.OK[sekali.Enrollment](t, s.Learner.Cancel(e.ID))

		assert.Equal(t, first, testkit.OK[sekali.Enrollment](t, s.Learner.Cancel(e.ID)))
		require.Error(t, s.Simulator.Pay(testkit.Reference(e), sim.Payment{}))
		s.Expect(e, shop.Cancelled)
		assert.Equal(t, shop.Seats, s.SeatsLeft())
	})
}

func TestCancelLosesToAQuickerPayer(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		s.Simulator.Faults.Next(sim.OpCancel, sim.Fault{Before: func() {
			assert.NoError(t, s.Simulator.Pay(testkit.Reference(e), sim.Payment{}))
		}})

		s.Learner.Cancel(e.ID).Refused(t, http.StatusConflict, "not_cancellable")

		s.Expect(e, shop.Paid, shop.Price)
		assert.True(t, s.HasAccess())
	})
}

func TestLateMoneyBuysASeatThatRemains(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		s.PassDeadline(e)
		s.Expect(e, shop.Expired)

		// Its webhook is lost too.
		s.Pay(e, sim.Payment{Late: true})
		s.Wait()

		s.Expect(e, shop.Paid, shop.Price)
		assert.True(t, s.HasAccess())
		assert.Equal(t, shop.Seats-1, s.SeatsLeft())
	})
}

func TestLateMoneyWithNoSeatIsDueARefund(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		s.Sell(1)
		e := s.Open()
		testkit.OK[sekali.Enrollment](t, s.Learner.Cancel(e.ID))
		s.API.As("learner-2").Enroll(shop.Card()).Paid(t)

		s.Pay(e, sim.Payment{Late: true})
		s.Notify()

		s.Expect(e, shop.Cancelled, shop.Price)
		assert.False(t, s.HasAccess())
		assert.Equal(t, []string{"refund_due"}, s.Flags(e))

		s.Refund(e, shop.Everything)
		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
		assert.Empty(t, s.Flags(e))
		assert.Zero(t, s.SeatsLeft())
	})
}

func TestAnotherAmountOrCurrencyBuysNothing(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		for _, wrong := range []money.Money{{Cents: shop.Price - shop.Part, Currency: "IDR"}, {Cents: shop.Price, Currency: "USD"}} {
			e := s.Open()
			s.Pay(e, sim.Payment{Amount: &wrong})
			s.Notify()
			s.PassDeadline(e)

			s.Expect(e, shop.Pending, wrong.Cents)
			assert.Equal(t, []string{"amount_mismatch"}, s.Flags(e))
			assert.False(t, s.HasAccess())
		}
	})
}

func TestReversalEndsAccess(t *testing.T) {
	shop.On(t, shop.Reversing, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		require.NoError(t, s.Simulator.Reverse(testkit.Reference(e)))
		webhooks := s.Simulator.Webhooks()

		s.Simulator.Deliver(s.API, webhooks)
		s.Simulator.Deliver(s.API, webhooks)

		s.Expect(e, shop.Reversed, shop.Price, -shop.Price)
		assert.False(t, s.HasAccess())
		assert.Equal(t, shop.Seats, s.SeatsLeft())
	})
}

func TestReversalThatOvertakesItsPaymentIsFoundThoughTheStatusLags(t *testing.T) {
	shop.On(t, []string{shop.Midtrans}, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		s.Pay(e, sim.Payment{})
		settlement := s.Simulator.Webhooks()
		// This lookup is the one that the lagging status repeats.
		s.Simulator.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{LoseReply: true} })
		s.Learner.Recheck(e.ID).Refused(t, http.StatusServiceUnavailable, "unavailable")
		s.Simulator.Faults.Always(nil)
		require.NoError(t, s.Simulator.Reverse(testkit.Reference(e)))

		s.Simulator.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{Lag: true} })
		s.Notify()
		s.Simulator.Deliver(s.API, settlement)
		s.API.WorkAfter(testkit.Lease)
		require.True(t, s.HasAccess(), "the last poll saw the payment and not its reversal")

		s.Simulator.Faults.Always(nil)
		s.Wait()
		s.Expect(e, shop.Reversed, shop.Price, -shop.Price)
	})
}
