package providers

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/midtranssim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func snap(s *shop.Shop) *midtranssim.Simulator { return s.Simulator.Provider.(*midtranssim.Simulator) }

// openPage enrolls a learner who names no method.
func openPage(s *shop.Shop, learner string) sekali.Enrollment {
	s.T.Helper()
	return s.API.As(learner).Enroll(testkit.Order()).Pending(s.T)
}

// paySnap has the page paid, and returns Midtrans's notification of that.
func paySnap(s *shop.Shop, e sekali.Enrollment, channel string) sim.Webhook {
	s.T.Helper()
	s.Pay(e, sim.Payment{Channel: channel})
	webhooks := s.Simulator.Webhooks()
	return webhooks[len(webhooks)-1]
}

func TestSnapPaymentFoundOnlyByItsIDIsRefundedAndPaidLate(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		dana, late := openPage(s, "learner-1"), openPage(s, "learner-2")
		s.Deliver(paySnap(s, dana, "dana"))
		s.Simulator.Faults.Next(sim.OpRefund, sim.Fault{LoseReply: true})
		s.Finance.Refund(dana.ID, testkit.NewKey(), shop.Amount(shop.Part)).RefundPending(t)
		s.Wait()
		s.Expect(dana, shop.PartiallyRefunded, shop.Price, -shop.Part)
		s.Refund(dana, shop.Everything)
		s.Notify()
		s.Expect(dana, shop.Refunded, shop.Price, -shop.Part, shop.Part-shop.Price)

		s.PassDeadline(late)
		s.Expect(late, shop.Expired)
		s.Pay(late, sim.Payment{Channel: "bsi_va", Late: true})
		s.Notify()
		s.Expect(late, shop.Paid, shop.Price)
		s.Finance.Refund(late.ID, testkit.NewKey(), shop.Everything).Refused(t, http.StatusUnprocessableEntity, "refund_not_supported")
	})
}

func TestSnapPaymentWhoseSettlementNoticeIsLostIsPaidOrFlagged(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		named, hidden := openPage(s, "learner-1"), openPage(s, "learner-2")
		require.NoError(t, snap(s).Pick(testkit.Reference(named), "seabank_va"))
		require.NoError(t, snap(s).Pick(testkit.Reference(hidden), "dana"))
		s.Notify()
		paySnap(s, named, "")
		lost := paySnap(s, hidden, "")

		s.PassDeadline(hidden)

		s.Expect(named, shop.Paid, shop.Price)
		s.Expect(hidden, shop.Expired, shop.Price)
		assert.Equal(t, []string{"unresolved"}, s.Flags(hidden))

		s.Deliver(lost)
		s.Expect(hidden, shop.Paid, shop.Price)
		assert.Empty(t, s.Flags(hidden))
	})
}

func TestCancellingASnapPageStopsATransactionFoundOnlyByItsID(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		e := openPage(s, "learner-1")
		require.NoError(t, snap(s).Pick(testkit.Reference(e), "saqu_va"))
		s.Notify()

		testkit.OK[sekali.Enrollment](t, s.Learner.Cancel(e.ID))

		s.Expect(e, shop.Cancelled)
		assert.ErrorIs(t, s.Simulator.Pay(testkit.Reference(e), sim.Payment{}), sim.ErrWrongState)
	})
}

func TestOnlyASignedSuccessForTheSameSumLinksATransaction(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		payer, other := openPage(s, "learner-1"), openPage(s, "learner-2")
		genuine := paySnap(s, payer, "bsi_va")

		s.Deliver(shop.MidtransSignedFor(t, other, "201", shop.Price/100, genuine), shop.MidtransSignedFor(t, other, "200", 1, genuine))
		s.Wait()
		s.Expect(other, shop.Pending)
		assert.Equal(t, []string{"unresolved"}, s.Flags(other))

		s.Deliver(genuine)
		s.Expect(payer, shop.Paid, shop.Price)
	})
}

// A cancellation is signed with the status code of a success.
func TestOneTransactionPaysForOneEnrollment(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		for _, channel := range []string{"dana", "seabank_va", "qris"} {
			payer, other := openPage(s, "payer-"+channel), openPage(s, "other-"+channel)
			genuine := paySnap(s, payer, channel)
			forged := shop.MidtransSignedFor(t, other, "200", shop.Price/100, genuine)
			if channel != "dana" {
				// Midtrans's own reply says whose it is, so even coming first is no use.
				s.Deliver(forged)
			}
			s.Deliver(genuine, forged)
			s.API.WorkAfter(10 * time.Minute)

			s.Expect(payer, shop.Paid, shop.Price)
			s.Expect(other, shop.Pending)
			assert.Equal(t, []string{"unresolved"}, s.Flags(other), channel)
		}
	})
}

func TestSnapPaymentFoundOnlyByItsIDSurvivesACrashAtEveryStep(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		rehearsal, first := s.Another(testkit.Fragile), paySnap(s, openPage(s, "learner"), "dana")
		steps := rehearsal.Trace(func() { s.Simulator.Post(rehearsal, first) })
		require.Contains(t, steps, "after insert payment_links")

		for step := range steps {
			e, doomed := openPage(s, fmt.Sprint("learner-", step)), s.Another(testkit.Fragile)
			webhook, links := paySnap(s, e, "dana"), len(s.Documents("payment_links"))
			doomed.KillAt(step, func() { s.Simulator.Post(doomed, webhook) })
			if len(s.Documents("payment_links")) > links {
				// A rival that comes between the link and the record loses too.
				rival := openPage(s, fmt.Sprint("rival-", step))
				s.Deliver(shop.MidtransSignedFor(t, rival, "200", shop.Price/100, webhook))
				s.Expect(rival, shop.Pending)
			}
			// Midtrans sends it again, having had no answer.
			s.Deliver(webhook)
			s.API.WorkAfter(testkit.Lease)
			s.Expect(e, shop.Paid, shop.Price)
			assert.Equal(t, 1, s.TimesPaid(e))
		}
	})
}

func TestPartialChargebackCountsOnceThoughARefundFollows(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		s.Refund(e, shop.Amount(shop.Part))
		require.NoError(t, snap(s).ChargeBack(testkit.Reference(e), 2*shop.Part))
		s.Notify()
		s.Expect(e, shop.Reversed, shop.Price, -shop.Part, -2*shop.Part)

		require.NoError(t, s.Simulator.RefundInDashboard(testkit.Reference(e), 2*shop.Part))
		s.Notify()
		s.Wait()

		assert.Len(t, *s.Read(e).Movements, 4)
		assert.Empty(t, s.Flags(e))
	})
}

func TestChargebacksKnownOnlyByARunningTotalEachCountOnce(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		for range 2 {
			require.NoError(t, snap(s).ChargeBack(testkit.Reference(e), shop.Part))
			s.Notify()
		}
		s.Expect(e, shop.Reversed, shop.Price, -shop.Part, -shop.Part)

		// The list that comes with a refund shows both again.
		require.NoError(t, s.Simulator.RefundInDashboard(testkit.Reference(e), 3*shop.Part))
		s.Notify()
		s.API.WorkAfter(25 * time.Hour)

		assert.Len(t, *s.Read(e).Movements, 4)
		assert.Empty(t, s.Flags(e))
	})
}

func TestSettlementReversedBeforeAnybodyLookedIsRecorded(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		s.Pay(e, sim.Payment{})
		require.NoError(t, s.Simulator.Reverse(testkit.Reference(e)))

		s.Notify()

		s.Expect(e, shop.Reversed, shop.Price, -shop.Price)
		assert.False(t, s.HasAccess())
	})
}

func TestWalletThatRefundsOnlyInFullIsNotAskedForAPart(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		for _, channel := range []string{"shopeepay", "ovo"} {
			e := openPage(s, channel)
			s.Deliver(paySnap(s, e, channel))
			s.Finance.Refund(e.ID, testkit.NewKey(), shop.Amount(shop.Part)).Refused(t, http.StatusUnprocessableEntity, "refund_not_supported")
			s.Refund(e, shop.Everything)
			s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
		}
	})
}

func TestMidtransOrdersNameTheCourseTheLearnerAndTheWebhookURL(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		assert.Equal(t, midtranssim.Shown{Item: "Go from scratch"}, snap(s).Shown(testkit.Reference(s.Open())))

		s.API = s.Another(testkit.Setting("SEKALI_PUBLIC_URL", "https://pay.example.com/sekali/"))
		for i, c := range []struct{ title, email, item, shownEmail string }{
			{"Go from scratch", "Sari@Example.com", "Go from scratch", "sari@example.com"},
			{"Kelas 🚀 Go | Café & “API”", "sari..@ example.com", "Kelas Go Café & API", ""},
			{strings.Repeat("é", 200), "sari@localhost", strings.Repeat("é", 25), ""},
			{"🚀", "", "Course", ""},
		} {
			terms := testkit.Terms()
			terms.Title = c.title
			s.API.Sell(testkit.CourseID, terms)
			for j, order := range []sekali.EnrollmentRequest{testkit.Order(), testkit.QRISOrder()} {
				e := s.SignedInWithEmail(fmt.Sprint("learner-", i, j), c.email).Enroll(order).Pending(t)
				want := midtranssim.Shown{Item: c.item, Email: c.shownEmail, WebhookURL: "https://pay.example.com/sekali/webhooks/midtrans"}
				assert.Equal(t, want, snap(s).Shown(testkit.Reference(e)))
			}
		}
	})
}

func TestMidtransPartOfAnUnsettledCardFailsEvenWhenItsFirstTryHadNoAnswer(t *testing.T) {
	shop.On(t, []string{shop.Midtrans}, func(t *testing.T, s *shop.Shop) {
		e, key := s.Learner.Enroll(shop.Card()).Paid(t), testkit.NewKey()
		// The first lookup is recovery's, and the second is the refund's own.
		s.Simulator.Faults.Next(sim.OpLookup, sim.Fault{})
		s.Simulator.Faults.Next(sim.OpLookup, sim.Fault{ServerError: true})
		s.Finance.Refund(e.ID, key, shop.Amount(shop.Part)).RefundPending(t)

		s.Wait()

		s.Finance.Refund(e.ID, key, shop.Amount(shop.Part)).Refused(t, http.StatusPaymentRequired, "refund_declined")
		assert.Equal(t, []string{"refund_failed"}, s.Flags(e))
		assert.Zero(t, s.Calls(sim.OpRefund))
	})
}
