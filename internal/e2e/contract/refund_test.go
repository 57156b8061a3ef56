package contract

import (
	"net/http"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
)

// everything asks for all that is left.
var everything = sekali.RefundRequest{}

func amount(cents int64) sekali.RefundRequest { return sekali.RefundRequest{AmountCents: &cents} }

func newKey() string { return uuid.NewString() }

// refund has finance make a refund that succeeds at once.
func (s *shop) refund(e sekali.Enrollment, request sekali.RefundRequest) sekali.Refund {
	s.t.Helper()
	return s.finance.Refund(e.ID, newKey(), request).Refunded(s.t)
}

func TestFullRefundEndsAccessAndFreesTheSeat(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e := s.buy()

		assert.Equal(t, price, s.refund(e, everything).AmountCents)
		s.notify()

		s.expect(e, refunded, price, -price)
		assert.False(t, s.hasAccess())
		assert.Equal(t, seats, s.seatsLeft())
	})
}

// Midtrans refunds a card only once it has settled, and cancels it before that.
func TestCardIsRefundedOnTheDayOfTheSale(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e := s.learner.Enroll(card()).Paid(t)

		s.refund(e, everything)
		s.notify()
		s.wait()

		s.expect(e, refunded, price, -price)
	})
}

func TestPartialRefundsAddUpToNoMoreThanWasPaid(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e := s.buy()
		s.refund(e, amount(part))
		s.refund(e, amount(part))
		s.notify()
		s.expect(e, partiallyRefunded, price, -part, -part)
		assert.True(t, s.hasAccess())

		s.finance.Refund(e.ID, newKey(), amount(price-part)).Refused(t, http.StatusUnprocessableEntity, "refund_exceeds_payment")
		s.refund(e, everything)
		s.notify()

		s.expect(e, refunded, price, -part, -part, 2*part-price)
	})
}

func TestRefundKeyReplaysForEverAndServesOneIntent(t *testing.T) {
	on(t, anyOne, func(t *testing.T, s *shop) {
		e, other, key := s.buy(), s.buy(), newKey()
		s.finance.Refund(e.ID, key, amount(2*price)).Refused(t, http.StatusUnprocessableEntity, "refund_exceeds_payment")
		first := s.finance.Refund(e.ID, key, amount(part))
		assert.False(t, first.Replayed())
		s.provider.ForgetKeys()

		replay := s.another().As("finance-1", "finance").Refund(e.ID, key, amount(part))

		assert.Equal(t, first.Refunded(t), replay.Refunded(t))
		assert.True(t, replay.Replayed())
		s.finance.Refund(e.ID, key, amount(2*part)).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
		s.finance.Refund(other.ID, key, amount(part)).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
		s.expect(e, partiallyRefunded, price, -part)
		s.expect(other, paid, price)

		s.api.As("finance-2", "finance").Refund(e.ID, key, amount(part)).Refunded(t)
		s.expect(e, partiallyRefunded, price, -part, -part)
	})
}

// raceRefunds sends eight refunds at once through two instances.
func (s *shop) raceRefunds(e sekali.Enrollment, key func() string, cents int64) []testkit.Reply {
	users := []testkit.User{s.finance, s.another().As("finance-1", "finance")}
	replies := testkit.Race(8, func(i int) testkit.Reply { return users[i%2].Refund(e.ID, key(), amount(cents)) })
	s.wait()
	return replies
}

// Xendit would pay a second request, so nothing hides one.
func TestRacingTwinsRefundOnce(t *testing.T) {
	on(t, []string{xendit}, func(t *testing.T, s *shop) {
		e, key := s.buy(), newKey()

		for _, reply := range s.raceRefunds(e, func() string { return key }, part) {
			assert.Contains(t, []int{http.StatusCreated, http.StatusAccepted, http.StatusConflict}, reply.Status, reply)
		}

		s.expect(e, partiallyRefunded, price, -part)
		assert.Equal(t, 1, s.calls(sim.OpRefund))
	})
}

func TestRacingRefundsNeverPassWhatWasPaid(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e, granted := s.buy(), 0

		for _, reply := range s.raceRefunds(e, newKey, 2*part) {
			if reply.Status == http.StatusCreated || reply.Status == http.StatusAccepted {
				granted++
			} else {
				reply.Refused(t, http.StatusUnprocessableEntity, "refund_exceeds_payment")
			}
		}

		assert.Equal(t, 2, granted)
		s.expect(e, partiallyRefunded, price, -2*part, -2*part)
		assert.Equal(t, 2, s.calls(sim.OpRefund), "the provider was left to refuse the rest")
	})
}

func TestPendingRefundHoldsItsSumUntilItSucceeds(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e, key := s.buy(), newKey()
		s.provider.Faults.SlowRefunds.Store(true)
		s.finance.Refund(e.ID, key, everything).RefundPending(t)
		s.wait()
		s.finance.Refund(e.ID, newKey(), amount(part)).Refused(t, http.StatusUnprocessableEntity, "refund_exceeds_payment")
		s.expect(e, paid, price)

		// Its webhook is lost.
		require.NoError(t, s.provider.FinishRefunds(reference(e), true))
		s.wait()

		s.expect(e, refunded, price, -price)
		s.finance.Refund(e.ID, key, everything).Refunded(t)
		assert.Equal(t, 1, s.calls(sim.OpRefund))
	})
}

func TestFailedRefundIsFlaggedAndCanBeMadeAgain(t *testing.T) {
	on(t, failingRefunds, func(t *testing.T, s *shop) {
		e, key := s.buy(), newKey()
		s.provider.Faults.SlowRefunds.Store(true)
		s.finance.Refund(e.ID, key, everything).RefundPending(t)

		require.NoError(t, s.provider.FinishRefunds(reference(e), false))
		s.notify()

		s.finance.Refund(e.ID, key, everything).Refused(t, http.StatusPaymentRequired, "refund_declined")
		s.expect(e, paid, price)
		assert.Equal(t, []string{"refund_failed"}, s.flags(e))

		s.provider.Faults.SlowRefunds.Store(false)
		s.refund(e, everything)
		s.expect(e, refunded, price, -price)
		assert.Empty(t, s.flags(e))
	})
}

func TestRefundsWebhookBeatsItsReply(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e := s.buy()
		reached, release := s.provider.HoldReply(sim.OpRefund)
		call := testkit.Go(func() testkit.Reply { return s.finance.Refund(e.ID, newKey(), amount(part)) })
		testkit.Await(t, reached)

		s.notify()
		s.expect(e, partiallyRefunded, price, -part)
		release()

		assert.Equal(t, []sekali.Refund{testkit.Await(t, call).Refunded(t)}, s.read(e).Refunds)
	})
}

func TestDashboardRefundAppearsOnce(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e := s.buy()
		require.NoError(t, s.provider.RefundInDashboard(reference(e), part))
		webhooks := s.provider.Webhooks()

		s.provider.Deliver(s.api, webhooks)
		s.provider.Deliver(s.api, webhooks)
		testkit.OK[sekali.Enrollment](t, s.learner.Recheck(e.ID))

		s.expect(e, partiallyRefunded, price, -part)
		assert.Len(t, s.read(e).Refunds, 1)
		assert.Equal(t, price-part, s.refund(e, everything).AmountCents)
	})
}

func TestAccessStaysWhileAnotherEnrollmentIsPaid(t *testing.T) {
	on(t, anyOne, func(t *testing.T, s *shop) {
		first, second := s.buy(), s.buy()

		s.refund(second, everything)

		s.expect(first, paid, price)
		s.expect(second, refunded, price, -price)
		assert.True(t, s.hasAccess())
	})
}

func TestSecondPaymentIsRefundedFirst(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		e := s.open()
		s.pay(e, sim.Payment{})
		s.notify()
		s.pay(e, sim.Payment{Again: true})
		s.notify()
		require.Equal(t, []string{"refund_due"}, s.flags(e))

		s.refund(e, everything)
		s.notify()

		s.expect(e, paid, price, price, -price)
		assert.Empty(t, s.flags(e))
		assert.True(t, s.hasAccess())
	})
}

func TestBankTransferIsRefundedByHand(t *testing.T) {
	on(t, indonesian, func(t *testing.T, s *shop) {
		e, key := s.learner.Enroll(virtualAccount()).Pending(t), newKey()
		s.finance.Refund(e.ID, key, everything).Refused(t, http.StatusConflict, "not_refundable")
		s.pay(e, sim.Payment{})
		s.notify()
		s.finance.Refund(e.ID, key, everything).Refused(t, http.StatusUnprocessableEntity, "refund_not_supported")
		byHand := sekali.RefundRequest{Manual: new(true), Reason: new("Sent by bank transfer")}

		assert.Equal(t, s.finance.Refund(e.ID, key, byHand).Refunded(t), s.finance.Refund(e.ID, key, byHand).Refunded(t))
		testkit.OK[sekali.Enrollment](t, s.learner.Recheck(e.ID))

		s.expect(e, refunded, price)
		assert.False(t, s.hasAccess())
		assert.Zero(t, s.calls(sim.OpRefund))
	})
}

// Stored refunds are known by these values, so no release may change them.
func TestRefundReferenceAndFingerprintNeverChange(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "2df57e28-36d3-573b-99fc-c4094aa57fd0", gateway.RefundReference("finance-1", "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c"))
	assert.Equal(t, "404d6489a183c23943da387ac852b6cc6839e3ab8a51c8a37db5b9fab4e44bdf",
		enrollment.RefundRequest{EnrollmentID: "enrollment-1", AmountCents: new(int64(5_000_000)), Reason: "Course moved"}.Fingerprint())
	assert.Equal(t, "ed434243807c464f9b118817cdef96eaf123e7533118d8bed618ca215bcbd1ff",
		enrollment.RefundRequest{EnrollmentID: "enrollment-1", Manual: true}.Fingerprint())
}
