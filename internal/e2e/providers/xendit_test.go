package providers

import (
	"net/http"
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

func onXendit(t *testing.T, test func(*testing.T, *shop.Shop, *xenditsim.Simulator)) {
	t.Helper()
	shop.On(t, []string{shop.Xendit}, func(t *testing.T, s *shop.Shop) { test(t, s, s.Simulator.Provider.(*xenditsim.Simulator)) })
}

// buyOnPage enrolls the learner through the hosted page, by one of its channels.
func buyOnPage(s *shop.Shop, channel string) sekali.Enrollment {
	s.T.Helper()
	e := s.Learner.Enroll(testkit.Order()).Pending(s.T)
	s.Pay(e, sim.Payment{Channel: channel})
	s.Notify()
	s.Expect(e, shop.Paid, shop.Price)
	return e
}

func TestXenditRefundWhoseReplyAndWebhookAreLostIsFoundAndNotResent(t *testing.T) {
	onXendit(t, func(t *testing.T, s *shop.Shop, _ *xenditsim.Simulator) {
		e, key := s.Buy(), testkit.NewKey()
		s.Simulator.Faults.Next(sim.OpRefund, sim.Fault{LoseReply: true})
		s.Finance.Refund(e.ID, key, shop.Amount(shop.Part)).RefundPending(t)

		s.API.WorkAfter(testkit.Lease)

		s.Expect(e, shop.PartiallyRefunded, shop.Price, -shop.Part)
		s.Finance.Refund(e.ID, key, shop.Amount(shop.Part)).Refunded(t)
		assert.Len(t, s.Read(e).Refunds, 1)
		assert.Empty(t, s.Flags(e))
		assert.Equal(t, 1, s.Calls(sim.OpRefund))
	})
}

func TestXenditDisputeThatIsWonBringsTheMoneyBack(t *testing.T) {
	onXendit(t, func(t *testing.T, s *shop.Shop, account *xenditsim.Simulator) {
		e := buyOnPage(s, "qris")
		require.NoError(t, account.Reverse(testkit.Reference(e)))
		s.Notify()
		s.Expect(e, shop.Reversed, shop.Price, -shop.Price)

		// The list is refused for longer than a status may lag.
		require.NoError(t, account.WinDispute(testkit.Reference(e)))
		s.Simulator.Faults.DisputesForbidden.Store(true)
		s.Notify()
		s.API.WorkAfter(time.Hour)
		s.Simulator.Faults.DisputesForbidden.Store(false)
		s.API.WorkAfter(time.Hour)

		s.Expect(e, shop.Reversed, shop.Price, -shop.Price, shop.Price)
		assert.Equal(t, []string{"reinstated"}, s.Flags(e))
		s.RequireCleanAudit()
	})
}

func TestXenditDisputeLostInPartBringsTheRestBack(t *testing.T) {
	onXendit(t, func(t *testing.T, s *shop.Shop, account *xenditsim.Simulator) {
		e := s.Buy()
		require.NoError(t, account.Reverse(testkit.Reference(e)))
		require.NoError(t, account.LoseDispute(testkit.Reference(e), shop.Part))

		s.Notify()

		s.Expect(e, shop.Reversed, shop.Price, -shop.Price, shop.Part)
		s.RequireCleanAudit()
	})
}

func TestXenditDisputeThatCannotBeListedIsFlagged(t *testing.T) {
	onXendit(t, func(t *testing.T, s *shop.Shop, account *xenditsim.Simulator) {
		s.Simulator.Faults.DisputesForbidden.Store(true)
		account.TransactionsForbidden.Store(true)
		requireUnlistedDisputeIsFlaggedUntilItIsRead(s, buyOnPage(s, "card"))
	})
}

// requireUnlistedDisputeIsFlaggedUntilItIsRead starts with the list of disputes forbidden.
func requireUnlistedDisputeIsFlaggedUntilItIsRead(s *shop.Shop, e sekali.Enrollment) {
	require.NoError(s.T, s.Simulator.Reverse(testkit.Reference(e)))
	s.Notify()
	s.API.WorkAfter(time.Hour)
	require.Equal(s.T, []string{"unresolved"}, s.Flags(e))

	s.Simulator.Faults.DisputesForbidden.Store(false)
	s.API.WorkAfter(time.Hour)
	s.Expect(e, shop.Reversed, shop.Price, -shop.Price)
	require.Empty(s.T, s.Flags(e))
}

func TestXenditDashboardRefundNamedByALegacyIDIsRecorded(t *testing.T) {
	onXendit(t, func(t *testing.T, s *shop.Shop, account *xenditsim.Simulator) {
		e := buyOnPage(s, "bri_direct_debit")
		require.NoError(t, account.RefundInDashboard(testkit.Reference(e), shop.Price))
		webhooks := s.Simulator.Webhooks()
		s.Simulator.Faults.Next(sim.OpLookup, sim.Fault{ServerError: true})
		s.Simulator.Post(s.API, webhooks[0]).Refused(t, http.StatusServiceUnavailable, "unavailable")

		s.Simulator.Deliver(s.API, webhooks)

		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
	})
}

func TestXenditPagePaidLateIsFoundWithoutItsWebhook(t *testing.T) {
	onXendit(t, func(t *testing.T, s *shop.Shop, _ *xenditsim.Simulator) {
		e := s.Learner.Enroll(testkit.Order()).Pending(t)
		s.PassDeadline(e)
		s.Expect(e, shop.Expired)
		s.Pay(e, sim.Payment{Late: true})

		s.Wait()

		s.Expect(e, shop.Paid, shop.Price)
	})
}

func TestXenditPageOpensWithAShortWindowAndAPlainReturnURL(t *testing.T) {
	onXendit(t, func(t *testing.T, s *shop.Shop, account *xenditsim.Simulator) {
		api := s.Start(testkit.Through(s.Simulator),
			testkit.Setting("SEKALI_PAYMENT_WINDOW", "5m"), testkit.Setting("SEKALI_RETURN_URL", "http://localhost:3000/return"))
		e := api.As("learner-1").Enroll(testkit.Order()).Pending(t)
		require.Len(t, account.Open(), 1)

		api.WorkAfter(5 * time.Minute)

		s.Expect(e, shop.Expired)
		assert.Empty(t, account.Open())
	})
}

func TestXenditIsNotAskedForARefundThatItsChannelRulesOut(t *testing.T) {
	onXendit(t, func(t *testing.T, s *shop.Shop, _ *xenditsim.Simulator) {
		refused := func(e sekali.Enrollment, request sekali.RefundRequest) {
			s.Finance.Refund(e.ID, testkit.NewKey(), request).Refused(t, http.StatusUnprocessableEntity, "refund_not_supported")
		}
		refused(buyOnPage(s, "bni_va"), shop.Everything)
		refused(buyOnPage(s, "linkaja"), shop.Amount(shop.Part))
		qris, wallet := buyOnPage(s, "qris"), buyOnPage(s, "shopeepay")
		s.Clock.Advance(8 * 24 * time.Hour)
		refused(qris, shop.Everything)
		assert.Zero(t, s.Calls(sim.OpRefund))

		s.Refund(wallet, shop.Amount(shop.Part))
		s.Expect(wallet, shop.PartiallyRefunded, shop.Price, -shop.Part)
	})
}

func TestXenditChannelThatIsNotActivatedIsNoDecline(t *testing.T) {
	onXendit(t, func(t *testing.T, s *shop.Shop, _ *xenditsim.Simulator) {
		s.Simulator.Faults.MethodsOff.Store(true)

		s.Learner.Enroll(testkit.QRISOrder()).Refused(t, http.StatusPaymentRequired, "payment_method_unavailable")

		assert.Contains(t, s.Log(), "Activate the channel")
		assert.Equal(t, shop.Seats, s.SeatsLeft())
	})
}

func TestXenditDeclineWhoseReplyAndWebhookAreLostIsFound(t *testing.T) {
	onXendit(t, func(t *testing.T, s *shop.Shop, _ *xenditsim.Simulator) {
		order := testkit.CardOrder(sim.TokenInsufficientFunds)
		s.Simulator.Faults.Next(sim.OpCharge, sim.Fault{LoseReply: true})
		e := s.Learner.Enroll(order).Pending(t)

		s.Wait()

		s.Learner.Enroll(order).Refused(t, http.StatusPaymentRequired, "insufficient_funds")
		assert.Empty(t, s.Flags(e))
		assert.Equal(t, 1, s.Calls(sim.OpCharge))
	})
}

func TestXenditChallengeWhoseReplyIsLostEndsWhenXenditExpiresIt(t *testing.T) {
	onXendit(t, func(t *testing.T, s *shop.Shop, account *xenditsim.Simulator) {
		s.Simulator.Faults.Next(sim.OpCharge, sim.Fault{LoseReply: true})
		e := s.Learner.Enroll(testkit.CardOrder(sim.TokenChallenge)).Pending(t)
		s.API.WorkAfter(10 * time.Minute)
		require.Equal(t, []string{"unresolved"}, s.Flags(e))

		require.Equal(t, 1, account.LapseChallenges(time.Minute))
		s.Notify()

		s.Expect(e, shop.Expired)
		assert.Empty(t, s.Flags(e))
	})
}

func TestXenditOrderOverTheRateLimitFailsAtOnceAndFreesItsSeat(t *testing.T) {
	onXendit(t, func(t *testing.T, s *shop.Shop, _ *xenditsim.Simulator) {
		for i, order := range []sekali.EnrollmentRequest{shop.Card(), testkit.QRISOrder(), testkit.Order()} {
			s.Simulator.Faults.Next(sim.OpCharge, sim.Fault{Throttle: time.Second})

			problem := s.Learner.Enroll(order).Refused(t, http.StatusPaymentRequired, "payment_method_unavailable")

			assert.Equal(t, sekali.RetryNewKey, problem.Retry)
			assert.Equal(t, i+1, setupFaults(s))
		}
		s.Wait()
		assert.Equal(t, shop.Seats, s.SeatsLeft())
		assert.Equal(t, 3, s.Calls(sim.OpCharge))
	})
}

func TestXenditRefundThatIsTurnedAwayFailsAndCanBeAskedForAgain(t *testing.T) {
	onXendit(t, func(t *testing.T, s *shop.Shop, _ *xenditsim.Simulator) {
		for i, fault := range []sim.Fault{{Throttle: time.Second}, revoking(s)} {
			e := s.Buy()
			s.Simulator.Faults.Next(sim.OpRefund, fault)
			s.Finance.Refund(e.ID, testkit.NewKey(), shop.Everything).Refused(t, http.StatusPaymentRequired, "refund_declined")
			assert.Equal(t, i+1, setupFaults(s))
			s.Simulator.Faults.KeyRevoked.Store(false)

			s.Refund(e, shop.Everything)

			s.Wait()
			s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
			assert.Empty(t, s.Flags(e))
		}
	})
}
