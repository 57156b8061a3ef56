package contract

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// afterTheEffect is each way for a call to do its work and not say so.
var afterTheEffect = []sim.Fault{{LoseReply: true}, {ServerError: true}}

// Each fault meets a connection that an earlier call left open, which is when
// net/http would send a request again by itself.
func TestChargeWithNoAnswerIsFoundAndNeverResent(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		for _, fault := range afterTheEffect {
			s.buy()
			before, order := s.calls(sim.OpCharge), card()
			s.provider.Faults.Next(sim.OpCharge, fault)
			e := s.learner.Enroll(order).Pending(t)

			s.wait()

			s.expect(e, paid, price)
			s.learner.Enroll(order).Paid(t)
			assert.Equal(t, before+1, s.calls(sim.OpCharge))
		}
	})
}

func TestLostReplyIsSettledByTheWebhook(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		s.provider.Faults.Next(sim.OpCharge, sim.Fault{LoseReply: true})
		e := s.learner.Enroll(card()).Pending(t)

		s.notify()

		s.expect(e, paid, price)
		assert.Equal(t, 1, s.calls(sim.OpCharge))
	})
}

func TestRetryAfterTheProviderForgotTheKeyChargesOnce(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		order := card()
		s.provider.Faults.Next(sim.OpCharge, sim.Fault{LoseReply: true})
		e := s.learner.Enroll(order).Pending(t)
		s.provider.ForgetKeys()

		// The first retry comes while the provider's lists may still lag.
		require.NoError(t, s.learner.Enroll(order).Err)
		s.Clock.Advance(5 * testkit.Lease)

		assert.Equal(t, e.ID, s.learner.Enroll(order).Paid(t).ID)
		s.expect(e, paid, price)
	})
}

func TestDroppedChargeIsSentAgainWhereThatIsSafe(t *testing.T) {
	on(t, deduplicating, func(t *testing.T, s *shop) {
		s.provider.Faults.Next(sim.OpCharge, sim.Fault{DropRequest: true})
		e := s.learner.Enroll(card()).Pending(t)
		s.expect(e, pending)

		s.wait()

		s.expect(e, paid, price)
		assert.Equal(t, 2, s.calls(sim.OpCharge))
	})
}

func TestDroppedChargeIsNeverResentWhereThatIsUnsafe(t *testing.T) {
	on(t, []string{xendit}, func(t *testing.T, s *shop) {
		s.buy()
		var lost []sekali.Enrollment
		for _, order := range []sekali.EnrollmentRequest{testkit.QRISOrder(), card()} {
			s.provider.Faults.Next(sim.OpCharge, sim.Fault{DropRequest: true})
			lost = append(lost, s.learner.Enroll(order).Pending(t))
			s.learner.Enroll(order).Pending(t)
		}

		s.wait()
		s.passDeadline(lost[0])

		// Nobody saw the QR code, so nobody can pay it. A card needs no payer.
		s.expect(lost[0], expired)
		s.expect(lost[1], pending)
		assert.Equal(t, []string{"unresolved"}, s.flags(lost[1]))
		assert.Equal(t, 3, s.calls(sim.OpCharge))
	})
}

func TestLostInstructionsAreFetchedFromTheSameOrder(t *testing.T) {
	on(t, deduplicating, func(t *testing.T, s *shop) {
		s.provider.Faults.Next(sim.OpCharge, sim.Fault{LoseReply: true})
		e := s.open()
		require.Nil(t, e.NextAction)
		s.provider.ForgetKeys()

		s.wait()

		assert.NotNil(t, s.read(e).NextAction)
		assert.Equal(t, []string{reference(e)}, s.provider.Open())
		s.pay(e, sim.Payment{})
		s.wait()
		s.expect(e, paid, price)
	})
}

func TestLostPreparationChargesOnce(t *testing.T) {
	on(t, []string{stripe}, func(t *testing.T, s *shop) {
		s.provider.Faults.Next(sim.OpPrepare, sim.Fault{LoseReply: true})
		e := s.learner.Enroll(card()).Pending(t)
		s.provider.ForgetKeys()

		s.wait()

		s.expect(e, paid, price)
		assert.Equal(t, 1, s.calls(sim.OpCharge))
	})
}

func TestRefundWithNoAnswerIsFoundAndPaidOnce(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		for _, fault := range afterTheEffect {
			e, key := s.buy(), newKey()
			before := s.calls(sim.OpRefund)
			s.provider.Faults.Next(sim.OpRefund, fault)
			s.finance.Refund(e.ID, key, amount(part)).RefundPending(t)
			s.provider.ForgetKeys()

			require.NoError(t, s.finance.Refund(e.ID, key, amount(part)).Err)
			s.notify()
			s.wait()

			s.finance.Refund(e.ID, key, amount(part)).Refunded(t)
			s.expect(e, partiallyRefunded, price, -part)
			assert.Len(t, s.read(e).Refunds, 1)
			assert.Equal(t, before+1, s.calls(sim.OpRefund))
		}
	})
}

func TestDroppedRefundIsSentAgainWhereThatIsSafe(t *testing.T) {
	on(t, deduplicating, func(t *testing.T, s *shop) {
		e := s.buy()
		s.provider.Faults.Next(sim.OpRefund, sim.Fault{DropRequest: true})
		s.finance.Refund(e.ID, newKey(), amount(part)).RefundPending(t)

		s.wait()

		s.expect(e, partiallyRefunded, price, -part)
	})
}

func TestDroppedRefundIsNeverResentWhereThatIsUnsafe(t *testing.T) {
	on(t, []string{xendit}, func(t *testing.T, s *shop) {
		e, key := s.buy(), newKey()
		s.provider.Faults.Next(sim.OpRefund, sim.Fault{DropRequest: true})
		s.finance.Refund(e.ID, key, amount(part)).RefundPending(t)

		s.wait()

		s.finance.Refund(e.ID, key, amount(part)).RefundPending(t)
		s.expect(e, paid, price)
		assert.Equal(t, []string{"refund_unresolved"}, s.flags(e))
		assert.Equal(t, 1, s.calls(sim.OpRefund))
	})
}
