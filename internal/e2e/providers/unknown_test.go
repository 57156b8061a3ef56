package providers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// afterTheEffect is each way for a call to do its work and not say so.
var afterTheEffect = []sim.Fault{{LoseReply: true}, {ServerError: true}}

// Each fault meets a connection that an earlier call left open, which is when
// net/http would send a request again by itself.
func TestChargeWithNoAnswerIsFoundAndNeverResent(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		for _, fault := range afterTheEffect {
			s.Buy()
			before, order := s.Calls(sim.OpCharge), shop.Card()
			s.Simulator.Faults.Next(sim.OpCharge, fault)
			e := s.Learner.Enroll(order).Pending(t)

			s.Wait()

			s.Expect(e, shop.Paid, shop.Price)
			s.Learner.Enroll(order).Paid(t)
			assert.Equal(t, before+1, s.Calls(sim.OpCharge))
		}
	})
}

func TestLostReplyIsSettledByTheWebhook(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		s.Simulator.Faults.Next(sim.OpCharge, sim.Fault{LoseReply: true})
		e := s.Learner.Enroll(shop.Card()).Pending(t)

		s.Notify()

		s.Expect(e, shop.Paid, shop.Price)
		assert.Equal(t, 1, s.Calls(sim.OpCharge))
	})
}

func TestRetryAfterTheProviderForgotTheKeyChargesOnce(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		order := shop.Card()
		s.Simulator.Faults.Next(sim.OpCharge, sim.Fault{LoseReply: true})
		e := s.Learner.Enroll(order).Pending(t)
		s.Simulator.ForgetKeys()

		// The first retry comes while the provider's lists may still lag.
		require.NoError(t, s.Learner.Enroll(order).Err)
		s.Clock.Advance(5 * testkit.Lease)

		assert.Equal(t, e.ID, s.Learner.Enroll(order).Paid(t).ID)
		s.Expect(e, shop.Paid, shop.Price)
	})
}

func TestDroppedChargeIsSentAgainWhereThatIsSafe(t *testing.T) {
	shop.On(t, shop.Deduplicating, func(t *testing.T, s *shop.Shop) {
		s.Simulator.Faults.Next(sim.OpCharge, sim.Fault{DropRequest: true})
		e := s.Learner.Enroll(shop.Card()).Pending(t)
		s.Expect(e, shop.Pending)

		s.Wait()

		s.Expect(e, shop.Paid, shop.Price)
		assert.Equal(t, 2, s.Calls(sim.OpCharge))
	})
}

func TestDroppedChargeIsNeverResentWhereThatIsUnsafe(t *testing.T) {
	shop.On(t, []string{shop.Xendit}, func(t *testing.T, s *shop.Shop) {
		s.Buy()
		var lost []sekali.Enrollment
		for _, order := range []sekali.EnrollmentRequest{testkit.QRISOrder(), shop.Card()} {
			s.Simulator.Faults.Next(sim.OpCharge, sim.Fault{DropRequest: true})
			lost = append(lost, s.Learner.Enroll(order).Pending(t))
			s.Learner.Enroll(order).Pending(t)
		}

		s.Wait()
		s.PassDeadline(lost[0])

		// Nobody saw the QR code, so nobody can pay it. A card needs no payer.
		s.Expect(lost[0], shop.Expired)
		s.Expect(lost[1], shop.Pending)
		assert.Equal(t, []string{"unresolved"}, s.Flags(lost[1]))
		assert.Equal(t, 3, s.Calls(sim.OpCharge))
	})
}

func TestLostInstructionsAreFetchedFromTheSameOrder(t *testing.T) {
	shop.On(t, shop.Deduplicating, func(t *testing.T, s *shop.Shop) {
		s.Simulator.Faults.Next(sim.OpCharge, sim.Fault{LoseReply: true})
		e := s.Open()
		require.Nil(t, e.NextAction)
		s.Simulator.ForgetKeys()

		s.Wait()

		assert.NotNil(t, s.Read(e).NextAction)
		assert.Equal(t, []string{testkit.Reference(e)}, s.Simulator.Open())
		s.Pay(e, sim.Payment{})
		s.Wait()
		s.Expect(e, shop.Paid, shop.Price)
	})
}

func TestLostPreparationChargesOnce(t *testing.T) {
	shop.On(t, []string{shop.Stripe}, func(t *testing.T, s *shop.Shop) {
		s.Simulator.Faults.Next(sim.OpPrepare, sim.Fault{LoseReply: true})
		e := s.Learner.Enroll(shop.Card()).Pending(t)
		s.Simulator.ForgetKeys()

		s.Wait()

		s.Expect(e, shop.Paid, shop.Price)
		assert.Equal(t, 1, s.Calls(sim.OpCharge))
	})
}

func TestRefundWithNoAnswerIsFoundAndPaidOnce(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		for _, fault := range afterTheEffect {
			e, key := s.Buy(), testkit.NewKey()
			before := s.Calls(sim.OpRefund)
			s.Simulator.Faults.Next(sim.OpRefund, fault)
			s.Finance.Refund(e.ID, key, shop.Amount(shop.Part)).RefundPending(t)
			s.Simulator.ForgetKeys()

			require.NoError(t, s.Finance.Refund(e.ID, key, shop.Amount(shop.Part)).Err)
			s.Notify()
			s.Wait()

			s.Finance.Refund(e.ID, key, shop.Amount(shop.Part)).Refunded(t)
			s.Expect(e, shop.PartiallyRefunded, shop.Price, -shop.Part)
			assert.Len(t, s.Read(e).Refunds, 1)
			assert.Equal(t, before+1, s.Calls(sim.OpRefund))
		}
	})
}

func TestDroppedRefundIsSentAgainWhereThatIsSafe(t *testing.T) {
	shop.On(t, shop.Deduplicating, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		s.Simulator.Faults.Next(sim.OpRefund, sim.Fault{DropRequest: true})
		s.Finance.Refund(e.ID, testkit.NewKey(), shop.Amount(shop.Part)).RefundPending(t)

		s.Wait()

		s.Expect(e, shop.PartiallyRefunded, shop.Price, -shop.Part)
	})
}

func TestDroppedRefundIsNeverResentWhereThatIsUnsafe(t *testing.T) {
	shop.On(t, []string{shop.Xendit}, func(t *testing.T, s *shop.Shop) {
		e, key := s.Buy(), testkit.NewKey()
		s.Simulator.Faults.Next(sim.OpRefund, sim.Fault{DropRequest: true})
		s.Finance.Refund(e.ID, key, shop.Amount(shop.Part)).RefundPending(t)

		s.Wait()

		s.Finance.Refund(e.ID, key, shop.Amount(shop.Part)).RefundPending(t)
		s.Expect(e, shop.Paid, shop.Price)
		assert.Equal(t, []string{"refund_unresolved"}, s.Flags(e))
		assert.Equal(t, 1, s.Calls(sim.OpRefund))
	})
}
