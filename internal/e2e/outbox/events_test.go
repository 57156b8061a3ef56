package outbox

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestAccessEndsOnlyWithTheLastEnrollmentThatGivesIt(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	seen := 0
	news := func() map[string]event {
		s.api.Work()
		byType := map[string]event{}
		for _, e := range s.received()[seen:] {
			require.NotContains(t, byType, e.Type)
			byType[e.Type] = e
			seen++
		}
		return byType
	}
	refund := func(e sekali.Enrollment) sekali.Refund {
		return s.api.As("finance-1", "finance").Refund(e.ID, uuid.NewString(), sekali.RefundRequest{}).Refunded(t)
	}

	first := s.buy(testkit.CardOrder("tok_visa"))
	assert.JSONEq(t, fmt.Sprintf(`{"type": "access.began", "timestamp": %q, "data": {"enrollment_id": %q,
		"learner_id": "learner-1", "course_id": "go-101", "amount_cents": 25000000, "currency": "IDR"}}`,
		s.Clock.Now().UTC().Format(time.RFC3339), first.ID), news()["access.began"].Body)
	second := s.buy(testkit.CardOrder("tok_visa"))
	assert.Contains(t, news(), "access.began")

	refunded, events := refund(first), news()
	assert.Len(t, events, 1)
	assert.Equal(t, refunded.ID, events["refund.completed"].Data["refund_id"])
	assert.EqualValues(t, testkit.Price, events["refund.completed"].Data["amount_cents"])

	refund(second)
	events = news()
	assert.Contains(t, events, "refund.completed")
	assert.Equal(t, second.ID, events["access.ended"].Data["enrollment_id"])
}

func TestAFreeCourseBeginsAccess(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.api.Sell(testkit.CourseID, sekali.CourseRequest{Title: "Taster"})
	order := testkit.Order()
	order.AmountCents = 0
	s.buy(order)
	s.buy(order)
	s.api.Work()
	requireOneEventDelivered(t, s)
	assert.Equal(t, "access.began", s.received()[0].Type)
}

func TestTheSameWebhookThreeTimesAtOnceGivesOneEventAndOneReceipt(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	instances := []*testkit.Instance{s.api, s.another(), s.another()}
	s.api.As("learner-1").Enroll(optedIn(sim.TokenChallenge)).Pending(t)
	require.Empty(t, s.list(""))
	s.payments.Webhooks()
	require.NoError(t, s.payments.Pay(s.Records()[0].Reference(), sim.Payment{}))
	for _, webhook := range s.payments.Webhooks() {
		for _, reply := range testkit.Race(3, func(i int) testkit.Reply { return s.payments.Post(instances[i], webhook) }) {
			require.Equal(t, http.StatusOK, reply.Status, reply)
		}
	}
	for range 2 {
		for _, err := range testkit.Race(3, func(i int) error { return instances[i].App.RunOnce(t.Context()) }) {
			require.NoError(t, err)
		}
	}
	assert.Len(t, s.received(), 1)
	assert.Len(t, s.whatsApp.Billed(), 1)
}

func TestAnEventIsRetriedUnchangedForThreeDaysAndThenShown(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.buy(testkit.CardOrder("tok_visa"))
	s.faults.Next(opEvent, sim.Fault{LoseReply: true})
	s.answerWith(http.StatusFound)
	s.api.Work()
	s.api.Work()
	require.Len(t, s.received(), 1)
	s.api.WorkAfter(time.Hour)
	s.api.WorkAfter(time.Hour - time.Second)
	require.Len(t, s.received(), 2, "a redirect is not followed, and the wait has grown")
	s.api.WorkAfter(69 * time.Hour)
	require.Empty(t, s.list("needs_attention=true"))
	s.api.WorkAfter(6 * time.Hour)
	s.api.WorkAfter(24 * time.Hour)

	received, shown := s.received(), s.list("needs_attention=true")
	require.Len(t, received, 4)
	for _, e := range received {
		assert.Equal(t, received[0], e)
	}
	require.Len(t, shown, 1)
	assert.Equal(t, "failed", shown[0].Status)
	assert.Equal(t, new("http_302"), shown[0].FailureReason)
	assert.Zero(t, s.Documents("outbox")[0].Lookup("expires_at"))
}

func TestAPlatformThatHangsDelaysNoReceipt(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.buy(optedIn("tok_visa"))
	s.faults.Next(opEvent, sim.Fault{Before: func() {
		_, err := s.api.App.WhatsApp.RunOnce(t.Context())
		assert.NoError(t, err)
	}})
	found, err := s.api.App.Events.RunOnce(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 1, found)
	assert.Len(t, s.whatsApp.Billed(), 1)
}

func TestThePlatformsRetryAfterIsHeededForUpToSixHours(t *testing.T) {
	t.Parallel()
	for retryAfter, wait := range map[string]time.Duration{"3600": time.Hour, "31536000": 6 * time.Hour, "soon": 5 * time.Second} {
		s := newShop(t)
		s.buy(testkit.CardOrder("tok_visa"))
		s.askToWait(http.StatusServiceUnavailable, retryAfter)
		s.api.Work()
		s.answerWith(http.StatusOK)
		s.api.WorkAfter(wait - time.Second)
		assert.Len(t, s.received(), 1, retryAfter)
		s.api.WorkAfter(time.Second)
		requireOneEventDelivered(t, s)
	}
}

func TestAPlatformThatAsksForAPauseGetsNoOtherEventMeanwhile(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.buy(testkit.CardOrder("tok_visa"))
	s.faults.Next(opEvent, sim.Fault{Throttle: time.Minute})
	s.api.Work()
	s.buy(optedIn("tok_visa"))
	s.api.WorkAfter(time.Minute - time.Second)
	assert.Equal(t, 1, s.faults.Calls(opEvent))
	assert.Len(t, s.whatsApp.Billed(), 1)

	s.api.WorkAfter(time.Second)
	s.api.Work()
	assert.Len(t, s.list("channel=event&status=delivered"), 2)
}

func TestAnEventThatGets410IsShownAndNotRetried(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.buy(testkit.CardOrder("tok_visa"))
	s.answerWith(http.StatusGone)
	s.api.Work()
	s.api.WorkAfter(time.Hour)

	assert.Len(t, s.received(), 1)
	m := s.only("event")
	assert.Equal(t, "failed", m.Status)
	assert.Equal(t, new("http_410"), m.FailureReason)
	assert.True(t, m.NeedsAttention)
}
