package refunds

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
)

func TestFullRefundEndsAccessAndFreesTheSeat(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()

		assert.Equal(t, shop.Price, s.Refund(e, shop.Everything).AmountCents)
		s.Notify()

		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
		assert.False(t, s.HasAccess())
		assert.Equal(t, shop.Seats, s.SeatsLeft())
	})
}

// Midtrans refunds a card only once it has settled, and cancels it before that.
func TestCardIsRefundedOnTheDayOfTheSale(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Learner.Enroll(shop.Card()).Paid(t)

		s.Refund(e, shop.Everything)
		s.Notify()
		s.Wait()

		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
	})
}

func TestPartialRefundsAddUpToNoMoreThanWasPaid(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		s.Refund(e, shop.Amount(shop.Part))
		s.Refund(e, shop.Amount(shop.Part))
		s.Notify()
		s.Expect(e, shop.PartiallyRefunded, shop.Price, -shop.Part, -shop.Part)
		assert.True(t, s.HasAccess())

		s.Finance.Refund(e.ID, testkit.NewKey(), shop.Amount(shop.Price-shop.Part)).Refused(t, http.StatusUnprocessableEntity, "refund_exceeds_payment")
		s.Refund(e, shop.Everything)
		s.Notify()

		s.Expect(e, shop.Refunded, shop.Price, -shop.Part, -shop.Part, 2*shop.Part-shop.Price)
	})
}

func TestRefundKeyReplaysForEverAndServesOneIntent(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		e, other, key := s.Buy(), s.Buy(), testkit.NewKey()
		s.Finance.Refund(e.ID, key, shop.Amount(2*shop.Price)).Refused(t, http.StatusUnprocessableEntity, "refund_exceeds_payment")
		first := s.Finance.Refund(e.ID, key, shop.Amount(shop.Part))
		assert.False(t, first.Replayed())
		s.Simulator.ForgetKeys()

		replay := s.Another().As("finance-1", "finance").Refund(e.ID, key, shop.Amount(shop.Part))

		assert.Equal(t, first.Refunded(t), replay.Refunded(t))
		assert.True(t, replay.Replayed())
		s.Finance.Refund(e.ID, key, shop.Amount(2*shop.Part)).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
		s.Finance.Refund(other.ID, key, shop.Amount(shop.Part)).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
		s.Expect(e, shop.PartiallyRefunded, shop.Price, -shop.Part)
		s.Expect(other, shop.Paid, shop.Price)

		s.API.As("finance-2", "finance").Refund(e.ID, key, shop.Amount(shop.Part)).Refunded(t)
		s.Expect(e, shop.PartiallyRefunded, shop.Price, -shop.Part, -shop.Part)
	})
}

// raceRefunds sends eight refunds at once through two instances.
func raceRefunds(s *shop.Shop, e sekali.Enrollment, key func() string, cents int64) []testkit.Reply {
	users := []testkit.User{s.Finance, s.Another().As("finance-1", "finance")}
	replies := testkit.Race(8, func(i int) testkit.Reply { return users[i%2].Refund(e.ID, key(), shop.Amount(cents)) })
	s.Wait()
	return replies
}

// Xendit would pay a second request, so nothing hides one.
func TestRacingTwinsRefundOnce(t *testing.T) {
	shop.On(t, []string{shop.Xendit}, func(t *testing.T, s *shop.Shop) {
		e, key := s.Buy(), testkit.NewKey()

		for _, reply := range raceRefunds(s, e, func() string { return key }, shop.Part) {
			assert.Contains(t, []int{http.StatusCreated, http.StatusAccepted, http.StatusConflict}, reply.Status, reply)
		}

		s.Expect(e, shop.PartiallyRefunded, shop.Price, -shop.Part)
		assert.Equal(t, 1, s.Calls(sim.OpRefund))
	})
}

func TestRacingRefundsNeverPassWhatWasPaid(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e, granted := s.Buy(), 0

		for _, reply := range raceRefunds(s, e, testkit.NewKey, 2*shop.Part) {
			if reply.Status == http.StatusCreated || reply.Status == http.StatusAccepted {
				granted++
			} else {
				reply.Refused(t, http.StatusUnprocessableEntity, "refund_exceeds_payment")
			}
		}

		assert.Equal(t, 2, granted)
		s.Expect(e, shop.PartiallyRefunded, shop.Price, -2*shop.Part, -2*shop.Part)
		assert.Equal(t, 2, s.Calls(sim.OpRefund), "the provider was left to refuse the rest")
	})
}

func TestPendingRefundHoldsItsSumUntilItSucceeds(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e, key := s.Buy(), testkit.NewKey()
		s.Simulator.Faults.SlowRefunds.Store(true)
		s.Finance.Refund(e.ID, key, shop.Everything).RefundPending(t)
		s.Wait()
		s.Finance.Refund(e.ID, testkit.NewKey(), shop.Amount(shop.Part)).Refused(t, http.StatusUnprocessableEntity, "refund_exceeds_payment")
		s.Expect(e, shop.Paid, shop.Price)

		// Its webhook is lost.
		require.NoError(t, s.Simulator.FinishRefunds(testkit.Reference(e), true))
		s.Wait()

		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
		s.Finance.Refund(e.ID, key, shop.Everything).Refunded(t)
		assert.Equal(t, 1, s.Calls(sim.OpRefund))
	})
}

func TestFailedRefundIsFlaggedAndCanBeMadeAgain(t *testing.T) {
	shop.On(t, shop.FailingRefunds, func(t *testing.T, s *shop.Shop) {
		e, key := s.Buy(), testkit.NewKey()
		s.Simulator.Faults.SlowRefunds.Store(true)
		s.Finance.Refund(e.ID, key, shop.Everything).RefundPending(t)

		require.NoError(t, s.Simulator.FinishRefunds(testkit.Reference(e), false))
		s.Notify()

		s.Finance.Refund(e.ID, key, shop.Everything).Refused(t, http.StatusPaymentRequired, "refund_declined")
		s.Expect(e, shop.Paid, shop.Price)
		assert.Equal(t, []string{"refund_failed"}, s.Flags(e))

		s.Simulator.Faults.SlowRefunds.Store(false)
		s.Refund(e, shop.Everything)
		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
		assert.Empty(t, s.Flags(e))
	})
}

func TestOnlyARefundThatMakesUpForAFailedOneClearsItsFlag(t *testing.T) {
	shop.On(t, shop.FailingRefunds, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		fail := func(cents int64) {
			s.Simulator.Faults.SlowRefunds.Store(true)
			s.Finance.Refund(e.ID, testkit.NewKey(), shop.Amount(cents)).RefundPending(t)
			require.NoError(t, s.Simulator.FinishRefunds(testkit.Reference(e), false))
			s.Notify()
			s.Simulator.Faults.SlowRefunds.Store(false)
		}
		fail(2 * shop.Part)
		fail(2 * shop.Part)

		s.Refund(e, shop.Amount(shop.Part))
		assert.Equal(t, []string{"refund_failed"}, s.Flags(e))
		s.Refund(e, shop.Amount(2*shop.Part))
		assert.Empty(t, s.Flags(e))

		fail(shop.Part)
		s.Refund(e, shop.Everything)
		assert.Empty(t, s.Flags(e))
	})
}

func TestRefundsWebhookBeatsItsReply(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		reached, release := s.Simulator.HoldReply(sim.OpRefund)
		call := testkit.Go(func() testkit.Reply { return s.Finance.Refund(e.ID, testkit.NewKey(), shop.Amount(shop.Part)) })
		testkit.Await(t, reached)

		s.Notify()
		s.Expect(e, shop.PartiallyRefunded, shop.Price, -shop.Part)
		release()

		assert.Equal(t, []sekali.Refund{testkit.Await(t, call).Refunded(t)}, s.Read(e).Refunds)
	})
}

func TestDashboardRefundAppearsOnce(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		require.NoError(t, s.Simulator.RefundInDashboard(testkit.Reference(e), shop.Part))
		webhooks := s.Simulator.Webhooks()

		s.Simulator.Deliver(s.API, webhooks)
		s.Simulator.Deliver(s.API, webhooks)
		testkit.OK[sekali.Enrollment](t, s.Learner.Recheck(e.ID))

		s.Expect(e, shop.PartiallyRefunded, shop.Price, -shop.Part)
		assert.Len(t, s.Read(e).Refunds, 1)
		assert.Equal(t, shop.Price-shop.Part, s.Refund(e, shop.Everything).AmountCents)
	})
}

func TestAccessStaysWhileAnotherEnrollmentIsPaid(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		first, second := s.Buy(), s.Buy()

		s.Refund(second, shop.Everything)

		s.Expect(first, shop.Paid, shop.Price)
		s.Expect(second, shop.Refunded, shop.Price, -shop.Price)
		assert.True(t, s.HasAccess())
	})
}

func TestSecondPaymentIsRefundedFirst(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		s.Pay(e, sim.Payment{})
		s.Notify()
		s.Pay(e, sim.Payment{Again: true})
		s.Notify()
		require.Equal(t, []string{"refund_due"}, s.Flags(e))

		s.Refund(e, shop.Everything)
		s.Notify()

		s.Expect(e, shop.Paid, shop.Price, shop.Price, -shop.Price)
		assert.Empty(t, s.Flags(e))
		assert.True(t, s.HasAccess())
	})
}

func TestBankTransferIsRefundedByHand(t *testing.T) {
	shop.On(t, shop.Indonesian, func(t *testing.T, s *shop.Shop) {
		e, key := s.Learner.Enroll(testkit.VirtualAccountOrder()).Pending(t), testkit.NewKey()
		s.Finance.Refund(e.ID, key, shop.Everything).Refused(t, http.StatusConflict, "not_refundable")
		s.Pay(e, sim.Payment{})
		s.Notify()
		s.Finance.Refund(e.ID, key, shop.Everything).Refused(t, http.StatusUnprocessableEntity, "refund_not_supported")
		byHand := sekali.RefundRequest{Manual: new(true), Reason: new("Sent by bank transfer")}

		assert.Equal(t, s.Finance.Refund(e.ID, key, byHand).Refunded(t), s.Finance.Refund(e.ID, key, byHand).Refunded(t))
		testkit.OK[sekali.Enrollment](t, s.Learner.Recheck(e.ID))

		s.Expect(e, shop.Refunded, shop.Price)
		assert.False(t, s.HasAccess())
		assert.Zero(t, s.Calls(sim.OpRefund))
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
