package providers

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestWebhookBeatsTheChargesReply(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		reached, release := s.Simulator.HoldReply(sim.OpCharge)
		call := testkit.Go(func() testkit.Reply { return s.Learner.Enroll(shop.Card()) })
		testkit.Await(t, reached)

		s.Notify()
		assert.True(t, s.HasAccess())
		release()

		e := testkit.Await(t, call).Paid(t)
		s.Expect(e, shop.Paid, shop.Price)
		assert.Equal(t, 1, s.TimesPaid(e))
	})
}

func TestSameWebhookThreeTimesAtOnceSettlesOnce(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		s.Simulator.Webhooks()
		s.Pay(e, sim.Payment{})
		webhook, instances := s.Simulator.Webhooks()[0], []*testkit.Instance{s.API, s.Another()}

		for _, reply := range testkit.Race(3, func(i int) testkit.Reply { return s.Simulator.Post(instances[i%2], webhook) }) {
			assert.Equal(t, http.StatusOK, reply.Status, reply)
		}

		s.Expect(e, shop.Paid, shop.Price)
		assert.Equal(t, 1, s.TimesPaid(e))
		assert.Len(t, s.Documents("webhooks"), 1)
	})
}

func TestWebhooksInReverseOrderEndInTheSameState(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		s.Pay(e, sim.Payment{})
		require.NoError(t, s.Simulator.RefundInDashboard(testkit.Reference(e), shop.Part))
		require.NoError(t, s.Simulator.RefundInDashboard(testkit.Reference(e), shop.Price-shop.Part))
		webhooks := s.Simulator.Webhooks()
		slices.Reverse(webhooks)

		s.Simulator.Deliver(s.API, webhooks)
		s.Wait()

		s.Expect(e, shop.Refunded, shop.Price, -shop.Part, shop.Part-shop.Price)
		assert.False(t, s.HasAccess())
	})
}

func TestStaleWebhooksUndoNothing(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		s.Pay(e, sim.Payment{})
		stale := s.Simulator.Webhooks()
		testkit.OK[sekali.Enrollment](t, s.Learner.Recheck(e.ID))
		s.Refund(e, shop.Everything)
		s.Notify()

		s.Simulator.Deliver(s.API, stale)

		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
		assert.False(t, s.HasAccess())
	})
}

func TestWebhookWithABadProofIsRefused(t *testing.T) {
	signatureKey := regexp.MustCompile(`("signature_key":\s*")`)
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		s.Pay(e, sim.Payment{})
		webhooks := s.Simulator.Webhooks()
		genuine := webhooks[len(webhooks)-1]
		// Midtrans puts its proof in the body, and the others in a header.
		spoilt := sim.Webhook{Header: http.Header{}, Body: signatureKey.ReplaceAll(genuine.Body, []byte("${1}00"))}
		unproven := spoilt
		unproven.Header = nil
		for name := range genuine.Header {
			spoilt.Header.Set(name, genuine.Header.Get(name)+"00")
		}
		spoilt.Header.Del("Content-Type")

		s.Simulator.Post(s.API, spoilt).Refused(t, http.StatusUnauthorized, "invalid_signature")
		s.Simulator.Post(s.API, unproven).Refused(t, http.StatusUnauthorized, "invalid_signature")

		assert.Empty(t, s.Documents("webhooks"))
		s.Expect(e, shop.Pending, shop.Price)
		s.Simulator.Deliver(s.API, webhooks)
	})
}

func TestWebhookForAnotherSystemsOrderIsAcknowledged(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		// A second installation shares the merchant's account, and not the database.
		elsewhere := testkit.New(t)
		neighbour := elsewhere.Start(testkit.Through(s.Simulator))
		e := s.Learner.Enroll(shop.Card()).Paid(t)

		webhooks := s.Simulator.Webhooks()
		s.Simulator.Deliver(neighbour, webhooks)

		assert.Equal(t, len(webhooks), counted(t, neighbour, `sekali_webhooks_total{outcome="foreign",provider="`+s.Simulator.Name+`"}`))
		assert.Empty(t, elsewhere.Records())
		s.Expect(e, shop.Paid, shop.Price)
	})
}

// Neither Indonesian provider's proof covers the status, so the edit passes it.
func TestEditedStatusIsNotBelieved(t *testing.T) {
	toPaid := strings.NewReplacer(
		`"deny"`, `"settlement"`, `"FAILED"`, `"SUCCEEDED"`, "payment.failure", "payment.capture",
		"payment_intent.payment_failed", "payment_intent.succeeded",
	)
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		require.NoError(t, s.Simulator.Deny(testkit.Reference(e)))
		want := map[string]int{shop.Midtrans: http.StatusOK, shop.Xendit: http.StatusOK, shop.Stripe: http.StatusUnauthorized}[s.Simulator.Name]
		edits := 0

		for _, genuine := range s.Simulator.Webhooks() {
			edited := sim.Webhook{Header: genuine.Header, Body: []byte(toPaid.Replace(string(genuine.Body)))}
			if !bytes.Equal(edited.Body, genuine.Body) {
				edits++
				assert.Equal(t, want, s.Simulator.Post(s.API, edited).Status)
			}
		}

		require.NotZero(t, edits)
		assert.False(t, s.HasAccess())
		assert.Empty(t, *s.Read(e).Movements)
	})
}

// A paid enrollment is not polled, so only the stored webhook can bring the news.
func TestWebhookIsStoredBeforeItIsAcknowledged(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		require.NoError(t, s.Simulator.RefundInDashboard(testkit.Reference(e), shop.Price))
		receiver := s.Another(testkit.Fragile)
		s.Simulator.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{DropRequest: true} })

		s.Simulator.Deliver(receiver, s.Simulator.Webhooks())
		receiver.Kill()
		s.Expect(e, shop.Paid, shop.Price, -shop.Price)

		s.Simulator.Faults.Always(nil)
		s.API.WorkAfter(testkit.Lease)
		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
	})
}

// Midtrans retries a 500 once, and a 503 four times.
func TestWebhookGets503WhileMongoDBIsAway(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		e, receiver := s.Open(), s.Another(testkit.Fragile)
		s.Simulator.Webhooks()
		s.Pay(e, sim.Payment{})
		webhooks := s.Simulator.Webhooks()

		receiver.WithoutMongoDB(func() {
			s.Simulator.Post(receiver, webhooks[0]).Refused(t, http.StatusServiceUnavailable, "unavailable")
		})

		s.Simulator.Deliver(s.API, webhooks)
		s.Expect(e, shop.Paid, shop.Price)
	})
}
