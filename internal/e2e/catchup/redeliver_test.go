package catchup

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
)

// reason starts as a field's name does in a MongoDB expression.
const reason = "$status is back"

// shop is one instance that sends its events to a platform.
type shop struct {
	*testkit.World
	platform
	t   *testing.T
	url string
	api *testkit.Instance
}

func newShop(t *testing.T) *shop {
	s := &shop{World: testkit.New(t), t: t}
	s.answer(http.StatusOK, nil)
	server := httptest.NewServer(&s.platform)
	t.Cleanup(server.Close)
	s.url = server.URL
	s.api = s.another()
	s.api.Sell(testkit.CourseID, testkit.Terms())
	return s
}

func (s *shop) another(options ...testkit.Option) *testkit.Instance {
	return s.Start(append(options,
		testkit.Setting("SEKALI_EVENTS_URL", s.url),
		testkit.Setting("SEKALI_EVENTS_SECRET", "whsec_dGhpcnR5LXR3by1ieXRlcy1mb3ItdGhlLXRlc3RzLTE="))...)
}

// sendOne makes an event, which the platform answers with the status.
func (s *shop) sendOne(status int) delivery {
	s.answer(status, nil)
	buy(s.t, s.api, testkit.CourseID, "ani")
	s.api.Work()
	sent := s.take()
	require.Len(s.t, sent, 1)
	s.answer(http.StatusOK, nil)
	return sent[0]
}

func (s *shop) plantFailed(channel string, count int) {
	messages := make([]outbox.Message, count)
	for i := range messages {
		messages[i] = outbox.Message{
			ID: mongodb.NewID(), Channel: channel, Status: outbox.Failed, NeedsAttention: true, FailureReason: "timeout",
			Body: fmt.Sprintf(`{"n": %250d}`, i), CreatedAt: s.Clock.Now().Add(-100 * time.Hour),
		}
	}
	_, err := s.DB.Collection(outbox.Collection).InsertMany(s.t.Context(), messages)
	require.NoError(s.t, err)
}

func (s *shop) count(filter bson.M) int {
	count, err := s.DB.Collection(outbox.Collection).CountDocuments(s.t.Context(), filter)
	require.NoError(s.t, err)
	return int(count)
}

func (s *shop) redeliver(api *testkit.Instance, key string) testkit.Reply {
	params := &sekali.RedeliverEventsParams{IdempotencyKey: key}
	return testkit.Read(api.As("lms", "service").RedeliverEvents(s.t.Context(), params, sekali.ReasonRequest{Reason: reason}))
}

func (s *shop) requireRedelivered(key string, events int) testkit.Reply {
	s.t.Helper()
	reply := s.redeliver(s.api, key)
	require.EqualValues(s.t, events, testkit.OK[sekali.Redelivery](s.t, reply).Events)
	return reply
}

func TestWaitingAndFailedEventsGoAgainNowAndNothingElseDoes(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sendOne(http.StatusOK)
	want := []delivery{s.sendOne(http.StatusGone), s.sendOne(http.StatusInternalServerError)}
	s.plantFailed(outbox.ChannelWhatsApp, 1)
	receipt := notifications(t, s.api, "channel=whatsapp")

	s.requireRedelivered(testkit.NewKey(), 2)
	queued := notifications(t, s.api, "status=queued")
	require.Len(t, queued, 2)
	for _, m := range queued {
		assert.False(t, m.NeedsAttention)
		assert.Nil(t, m.FailureReason)
	}
	assert.Equal(t, 2, s.count(bson.M{"history.what": outbox.Redelivered, "history.by": "lms", "history.detail": reason}))
	s.api.Work()

	assert.ElementsMatch(t, want, s.take())
	assert.Equal(t, receipt, notifications(t, s.api, "channel=whatsapp"))
	s.requireRedelivered(testkit.NewKey(), 0)
}

func TestARedeliveredEventHasAFreshBudget(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.plantFailed(outbox.ChannelEvent, 1)
	s.answer(http.StatusInternalServerError, nil)
	s.requireRedelivered(testkit.NewKey(), 1)
	s.api.Work()
	s.api.WorkAfter(outbox.ShortestRetry)
	assert.Len(t, s.take(), 2)
	assert.Len(t, notifications(t, s.api, "status=queued"), 1)
}

func TestARedeliveryEndsThePauseOfEveryInstanceOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	want := s.sendOne(http.StatusTooManyRequests)
	testkit.OK[sekali.Redelivery](t, s.redeliver(s.another(), testkit.NewKey()))
	s.api.Work()
	assert.Equal(t, []delivery{want}, s.take())

	s.sendOne(http.StatusTooManyRequests)
	buy(t, s.api, testkit.CourseID, "budi")
	s.api.WorkAfter(time.Minute)
	assert.Empty(t, s.take(), "a later pause holds")
}

func TestAnEventInFlightIsLeftToItsHolder(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	other := s.another()
	s.sendOne(http.StatusInternalServerError)
	var reply testkit.Reply
	done := make(chan error, 1)
	s.answer(http.StatusInternalServerError, func() {
		reply = s.redeliver(other, testkit.NewKey())
		done <- other.App.RunOnce(t.Context())
	})
	// This attempt would be the event's last.
	s.api.WorkAfter(73 * time.Hour)
	require.NoError(t, testkit.Await(t, done))
	assert.Zero(t, testkit.OK[sekali.Redelivery](t, reply).Events)
	assert.Len(t, s.take(), 1)

	s.api.WorkAfter(outbox.ShortestRetry)
	assert.Len(t, s.take(), 1)
}

func TestARetryReplaysTheCountAndSendsNothing(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sendOne(http.StatusGone)
	key := testkit.NewKey()
	assert.False(t, s.requireRedelivered(key, 1).Replayed())
	s.answer(http.StatusGone, nil)
	s.api.Work()
	require.Len(t, s.take(), 1)
	s.sendOne(http.StatusGone)

	assert.True(t, s.requireRedelivered(key, 1).Replayed())
	_, err := s.DB.Collection(idempotency.StoreCollection).DeleteMany(t.Context(), bson.M{})
	require.NoError(t, err)
	assert.True(t, s.requireRedelivered(key, 1).Replayed())
	s.api.Work()
	assert.Empty(t, s.take())

	other := s.api.As("lms", "service").Send(http.MethodPost, "/api/notifications/redeliver", `{"reason": "Another"}`, testkit.Header("Idempotency-Key", key))
	other.Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
}

func TestRacingTwinsRedeliverOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.plantFailed(outbox.ChannelEvent, 20)
	instances, key := []*testkit.Instance{s.api, s.another()}, testkit.NewKey()

	for _, reply := range testkit.Race(8, func(i int) testkit.Reply { return s.redeliver(instances[i%2], key) }) {
		if reply.Status != http.StatusConflict {
			assert.EqualValues(t, 20, testkit.OK[sekali.Redelivery](t, reply).Events)
		}
	}
	for _, err := range testkit.Race(2, func(i int) error { return instances[i].App.RunOnce(t.Context()) }) {
		require.NoError(t, err)
	}
	assert.Len(t, s.take(), 20)
	assert.Equal(t, 20, s.count(bson.M{"status": outbox.Delivered, "history": bson.M{"$size": 1}}))
}

func TestKilledAtAnyStepOfARedelivery(t *testing.T) {
	t.Parallel()
	key := testkit.NewKey()
	prepare := func(t *testing.T) (*shop, *testkit.Instance, func()) {
		s := newShop(t)
		s.plantFailed(outbox.ChannelEvent, 2)
		victim := s.another(testkit.Fragile)
		return s, victim, func() { s.redeliver(victim, key) }
	}
	_, rehearsal, act := prepare(t)
	steps := rehearsal.Trace(act)
	require.Contains(t, steps, testkit.Committed)

	for i, step := range steps {
		t.Run(fmt.Sprint(i, " ", step), func(t *testing.T) {
			t.Parallel()
			s, victim, act := prepare(t)
			victim.KillAt(i, act)
			s.api.WorkAfter(time.Hour)
			assert.Equal(t, 2*len(s.Documents("redeliveries")), s.count(bson.M{"status": outbox.Delivered}), "all or none, with no retry")

			s.requireRedelivered(key, 2)
			s.api.Work()
			assert.Len(t, s.take(), 2)
			assert.Equal(t, 2, s.count(bson.M{"history": bson.M{"$size": 1}}))
		})
	}
}

func TestWorkersFinishALargeRedelivery(t *testing.T) {
	t.Parallel()
	const events = 750
	s := newShop(t)
	s.plantFailed(outbox.ChannelEvent, events)
	// The platform's pause keeps the test from sending them all.
	s.answer(http.StatusTooManyRequests, nil)
	s.requireRedelivered(testkit.NewKey(), events)
	assert.Equal(t, 300, s.count(bson.M{"status": outbox.Queued}))

	s.api.Work()
	s.another().Work()
	assert.Equal(t, events, s.count(bson.M{"status": outbox.Queued, "history": bson.M{"$size": 1}}))
}

func TestRedeliveryNeedsEventsToBeOn(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.redeliver(s.Start(), testkit.NewKey()).Refused(t, http.StatusConflict, "not_configured")
}
