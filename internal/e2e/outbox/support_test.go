package outbox

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

const reason = `{"reason": "Ticket 42"}`

func bySupport(api *testkit.Instance, path, key, body string) testkit.Reply {
	return api.As("support-1", "support").Send(http.MethodPost, path, body, testkit.Header("Idempotency-Key", key))
}

func route(m sekali.Notification, action string) string {
	return "/api/notifications/" + m.ID + "/" + action
}

// perform races twins and rivals on two instances, of which exactly one may act.
// The history must say who did and why. It returns the answer and its key.
func (s *shop) perform(m sekali.Notification, action string) (sekali.Notification, string) {
	t := s.t
	t.Helper()
	instances, keys := []*testkit.Instance{s.api, s.another()}, []string{uuid.NewString(), uuid.NewString(), uuid.NewString()}
	var winners []int
	replies := testkit.Race(6, func(i int) testkit.Reply { return bySupport(instances[i%2], route(m, action), keys[i%3], reason) })
	for i, reply := range replies {
		if reply.Status != http.StatusCreated {
			require.Contains(t, []string{"not_applicable", "request_in_progress"}, testkit.Expect[sekali.Problem](t, reply, http.StatusConflict).Code)
		} else if !reply.Replayed() {
			winners = append(winners, i)
		}
	}
	require.Len(t, winners, 1, replies)

	after := testkit.OK[sekali.Notification](t, s.api.As("support-1", "support").Send(http.MethodGet, "/api/notifications/"+m.ID, ""))
	require.NotNil(t, after.History)
	require.Len(t, *after.History, 1)
	assert.Equal(t, "support-1", (*after.History)[0].By)
	assert.Contains(t, *(*after.History)[0].Detail, "Ticket 42")
	assert.Empty(t, s.list("needs_attention=true"))
	return testkit.Expect[sekali.Notification](t, replies[winners[0]], http.StatusCreated), keys[winners[0]%3]
}

// requireReplay retries once the stored response is gone, and lets the workers run.
func (s *shop) requireReplay(path, key, wantID string) {
	s.t.Helper()
	s.api.WorkAfter(25 * time.Hour)
	replay := bySupport(s.api, path, key, reason)
	assert.True(s.t, replay.Replayed())
	assert.Equal(s.t, wantID, testkit.Expect[sekali.Notification](s.t, replay, http.StatusCreated).ID)
	s.api.Work()
}

// failedEvent is an event that the platform refused until it was given up.
func (s *shop) failedEvent() sekali.Notification {
	s.buy(testkit.CardOrder("tok_visa"))
	s.answerWith(http.StatusBadGateway)
	s.api.Work()
	s.api.WorkAfter(96 * time.Hour)
	s.answerWith(http.StatusNoContent)
	m := s.only("event")
	require.True(s.t, m.NeedsAttention)
	return m
}

// unknownMessage is a message whose sending met the fault, and that has had no status since.
func (s *shop) unknownMessage(fault sim.Fault) sekali.Notification {
	s.whatsApp.Faults.Next(whatsappsim.OpSend, fault)
	s.remind(http.StatusAccepted)
	s.api.WorkAfter(time.Hour)
	m := s.only("whatsapp")
	require.True(s.t, m.NeedsAttention)
	return m
}

func TestAccessGrantedAndEndedByHandIsAnnouncedOnce(t *testing.T) {
	t.Parallel()
	s, grantKey, endKey := newShop(t), uuid.NewString(), uuid.NewString()
	var e sekali.Enrollment
	for range 2 {
		e = bySupport(s.api, "/api/courses/go-101/grants", grantKey, `{"learner_id": "learner-1", "reason": "Ticket 42"}`).Paid(t)
		s.api.Work()
		bySupport(s.api, "/api/enrollments/"+e.ID+"/end-access", endKey, reason).Paid(t)
		s.api.WorkAfter(25 * time.Hour)
	}

	received := s.received()
	require.Len(t, received, 2)
	for i, want := range []string{"access.began", "access.ended"} {
		assert.Equal(t, want, received[i].Type)
		assert.Equal(t, e.ID, received[i].Data["enrollment_id"])
		assert.Equal(t, "learner-1", received[i].Data["learner_id"])
		assert.NotContains(t, received[i].Body, "Ticket")
	}
}

func TestARedeliveredEventIsTheSameEventAndIsRetriedAfresh(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	m := s.failedEvent()
	before := len(s.received())

	assert.Equal(t, []sekali.Notification{m}, s.list("enrollment_id="+*m.EnrollmentID))
	assert.Empty(t, s.list("enrollment_id="+uuid.NewString()))

	queued, key := s.perform(m, "redeliver")
	assert.Equal(t, m.ID, queued.ID)
	s.faults.Next(opEvent, sim.Fault{DropRequest: true})
	s.api.Work()
	assert.Equal(t, "queued", s.only("event").Status, "one failure gave it up again")
	s.requireReplay(route(m, "redeliver"), key, m.ID)
	assert.Len(t, s.received(), before+1)
	assert.True(t, s.Documents("outbox")[0].Lookup("keyed").Boolean(), "it would expire, with its history and its key's answer")

	// A platform that lost its data can be sent what it has already had.
	require.Equal(t, http.StatusCreated, bySupport(s.api, route(m, "redeliver"), uuid.NewString(), reason).Status)
	s.api.Work()
	assert.Len(t, s.received(), before+2)
	requireOneEventDelivered(t, s)
}

func TestAResolvedEventIsNotSent(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	m := s.failedEvent()
	before := len(s.received())

	_, key := s.perform(m, "resolve")
	s.requireReplay(route(m, "resolve"), key, m.ID)

	bySupport(s.api, route(m, "redeliver"), key, reason).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
	assert.Len(t, s.received(), before)
	assert.Empty(t, s.list("needs_attention=true"))
}

func TestARedeliveredMessageIsBilledOnceMore(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	m := s.unknownMessage(sim.Fault{LoseReply: true})

	duplicate, key := s.perform(m, "redeliver")
	assert.NotEqual(t, m.ID, duplicate.ID)
	s.requireReplay(route(m, "redeliver"), key, duplicate.ID)
	s.deliver(s.whatsApp.Webhooks.Take()...)

	billed := s.whatsApp.Billed()
	require.Len(t, billed, 2)
	assert.Equal(t, phone, billed[1].To)
	assert.Equal(t, billed[0].Template, billed[1].Template)
	assert.Equal(t, billed[0].Parameters, billed[1].Parameters)
	assert.Len(t, s.list("status=delivered"), 2)
	bySupport(s.api, route(duplicate, "redeliver"), uuid.NewString(), reason).Refused(t, http.StatusConflict, "not_applicable")
}

func TestAResolvedMessageIsNotSentAndStaysResolved(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	m := s.unknownMessage(sim.Fault{DropRequest: true})
	bySupport(s.api, route(m, "resolve"), uuid.NewString(), `{}`).Invalid(t, "reason")
	bySupport(s.api, "/api/notifications/none/resolve", uuid.NewString(), reason).Refused(t, http.StatusNotFound, "not_found")

	_, key := s.perform(m, "resolve")
	s.requireReplay(route(m, "resolve"), key, m.ID)

	bySupport(s.api, route(m, "redeliver"), uuid.NewString(), reason).Refused(t, http.StatusConflict, "not_applicable")
	assert.Empty(t, s.whatsApp.Billed())
	assert.Empty(t, s.list("needs_attention=true"))
}

func TestALateFailureOfARedeliveredMessageAllowsNoThird(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	m := s.unknownMessage(sim.Fault{LoseReply: true})
	s.perform(m, "redeliver")
	s.deliver(s.whatsApp.Report(whatsappsim.Status{Message: s.whatsApp.Billed()[0], Status: "failed", Code: throttled.Code}))

	bySupport(s.api, route(m, "redeliver"), uuid.NewString(), reason).Refused(t, http.StatusConflict, "not_applicable")
	require.Equal(t, http.StatusCreated, bySupport(s.api, route(m, "resolve"), uuid.NewString(), reason).Status)

	s.api.WorkAfter(time.Hour)
	assert.Len(t, s.whatsApp.Billed(), 2)
	assert.Empty(t, s.list("needs_attention=true"))
}

func TestKilledAtAnyStepOfARedelivery(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	refused := func() string {
		s.whatsApp.RefuseNext(whatsappsim.Refusal{Status: http.StatusBadRequest, Code: 131026})
		return route(s.remind(http.StatusCreated), "redeliver")
	}
	rehearsal, path := s.another(testkit.Fragile), refused()
	steps := rehearsal.Trace(func() { bySupport(rehearsal, path, uuid.NewString(), reason) })
	require.Contains(t, steps, testkit.Committed)

	for i, step := range steps {
		s.api.Work()
		victim, path, key := s.another(testkit.Fragile), refused(), uuid.NewString()
		victim.KillAt(i, func() { bySupport(victim, path, key, reason) })
		s.api.WorkAfter(time.Hour)

		require.Equal(t, http.StatusCreated, bySupport(s.api, path, key, reason).Status, step)
		s.api.Work()
		assert.Len(t, s.whatsApp.Billed(), i+2, step)
		assert.Empty(t, s.list("needs_attention=true"), step)
	}
}
