package contract

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/money"
)

func TestPollingGrantsAccessWhenTheWebhookIsLost(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e := s.open()
		s.wait()
		s.pay(e, sim.Payment{})
		require.False(t, s.hasAccess())

		s.api.WorkAfter(testkit.Lease)

		s.expect(e, paid, price)
		assert.True(t, s.hasAccess())
	})
}

func TestRecheckAsksNow(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e := s.open()
		s.pay(e, sim.Payment{})

		assert.True(t, testkit.OK[sekali.Enrollment](t, s.learner.Recheck(e.ID)).Access)
		s.expect(e, paid, price)
	})
}

func TestDeniedOrderFailsAndFreesTheSeat(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e := s.open()
		require.NoError(t, s.provider.Deny(reference(e)))

		s.notify()
		s.wait()

		s.expect(e, failed)
		assert.Empty(t, s.provider.Open())
		assert.Equal(t, seats, s.seatsLeft())
	})
}

func TestUnpaidOrderExpiresOnlyOnTheProvidersWord(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e := s.open()
		s.api.WorkAfter(e.ExpiresAt.Sub(s.Clock.Now()) - time.Minute)
		require.Equal(t, []string{reference(e)}, s.provider.Open(), "the provider's deadline came early")

		s.provider.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{DropRequest: true} })
		s.passDeadline(e)
		s.expect(e, pending)
		assert.Equal(t, []string{"unresolved"}, s.flags(e))

		s.provider.Faults.Always(nil)
		s.api.WorkAfter(time.Hour)

		s.expect(e, expired)
		assert.Empty(t, s.flags(e))
		assert.Empty(t, s.provider.Open())
		assert.Equal(t, seats, s.seatsLeft())
	})
}

func TestUnusedHostedPageIsClosed(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		left, dropped := s.learner.Enroll(testkit.Order()).Pending(t), s.learner.Enroll(testkit.Order()).Pending(t)

		testkit.OK[sekali.Enrollment](t, s.learner.Cancel(dropped.ID))
		s.expect(dropped, cancelled)
		assert.Equal(t, []string{reference(left)}, s.provider.Open())

		s.passDeadline(left)
		s.expect(left, expired)
		assert.Empty(t, s.provider.Open())
	})
}

func TestCancelClosesTheOrderAndFreesTheSeat(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e := s.open()

		first := testkit.OK[sekali.Enrollment](t, s.learner.Cancel(e.ID))

		assert.Equal(t, first, testkit.OK[sekali.Enrollment](t, s.learner.Cancel(e.ID)))
		require.Error(t, s.provider.Pay(reference(e), sim.Payment{}))
		s.expect(e, cancelled)
		assert.Equal(t, seats, s.seatsLeft())
	})
}

func TestCancelLosesToAQuickerPayer(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e := s.open()
		s.provider.Faults.Next(sim.OpCancel, sim.Fault{Before: func() {
			assert.NoError(t, s.provider.Pay(reference(e), sim.Payment{}))
		}})

		s.learner.Cancel(e.ID).Refused(t, http.StatusConflict, "not_cancellable")

		s.expect(e, paid, price)
		assert.True(t, s.hasAccess())
	})
}

func TestLateMoneyBuysASeatThatRemains(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e := s.open()
		s.passDeadline(e)
		s.expect(e, expired)

		// Its webhook is lost too.
		s.pay(e, sim.Payment{Late: true})
		s.wait()

		s.expect(e, paid, price)
		assert.True(t, s.hasAccess())
		assert.Equal(t, seats-1, s.seatsLeft())
	})
}

func TestLateMoneyWithNoSeatIsDueARefund(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		s.sell(1)
		e := s.open()
		testkit.OK[sekali.Enrollment](t, s.learner.Cancel(e.ID))
		s.api.As("learner-2").Enroll(card()).Paid(t)

		s.pay(e, sim.Payment{Late: true})
		s.notify()

		s.expect(e, cancelled, price)
		assert.False(t, s.hasAccess())
		assert.Equal(t, []string{"refund_due"}, s.flags(e))

		s.refund(e, everything)
		s.expect(e, refunded, price, -price)
		assert.Empty(t, s.flags(e))
		assert.Zero(t, s.seatsLeft())
	})
}

func TestAnotherAmountOrCurrencyBuysNothing(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		for _, wrong := range []money.Money{{Cents: price - part, Currency: "IDR"}, {Cents: price, Currency: "USD"}} {
			e := s.open()
			s.pay(e, sim.Payment{Amount: &wrong})
			s.notify()
			s.passDeadline(e)

			s.expect(e, pending, wrong.Cents)
			assert.Equal(t, []string{"amount_mismatch"}, s.flags(e))
			assert.False(t, s.hasAccess())
		}
	})
}

func TestReversalEndsAccess(t *testing.T) {
	on(t, reversing, func(t *testing.T, s *shop) {
		e := s.buy()
		require.NoError(t, s.provider.Reverse(reference(e)))
		webhooks := s.provider.Webhooks()

		s.provider.Deliver(s.api, webhooks)
		s.provider.Deliver(s.api, webhooks)

		s.expect(e, reversed, price, -price)
		assert.False(t, s.hasAccess())
		assert.Equal(t, seats, s.seatsLeft())
	})
}

func TestReversalThatOvertakesItsPaymentIsFoundThoughTheStatusLags(t *testing.T) {
	on(t, []string{midtrans}, func(t *testing.T, s *shop) {
		e := s.open()
		s.pay(e, sim.Payment{})
		settlement := s.provider.Webhooks()
		// This lookup is the one that the lagging status repeats.
		s.provider.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{LoseReply: true} })
		s.learner.Recheck(e.ID).Refused(t, http.StatusServiceUnavailable, "unavailable")
		s.provider.Faults.Always(nil)
		require.NoError(t, s.provider.Reverse(reference(e)))

		s.provider.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{Lag: true} })
		s.notify()
		s.provider.Deliver(s.api, settlement)
		s.api.WorkAfter(testkit.Lease)
		require.True(t, s.hasAccess(), "the last poll saw the payment and not its reversal")

		s.provider.Faults.Always(nil)
		s.wait()
		s.expect(e, reversed, price, -price)
	})
}
