// Package outbox tests the outbox end to end. WhatsApp is judged by its
// simulator's journal, and events by a platform that verifies every signature.
package outbox

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/google/uuid"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/stripesim"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	phone        = "+6281234567890"
	eventsSecret = "whsec_dGhpcnR5LXR3by1ieXRlcy1mb3ItdGhlLXRlc3RzLTE="
	eventsQuery  = "key=platform-key"

	opEvent sim.Op = "event"
)

type event struct {
	ID, Body string `json:"-"`
	Type     string
	Data     map[string]any
}

// outside is WhatsApp and the learning platform. It stands among an instance's
// simulators, so that calls to it are steps at which the instance can be killed.
type outside struct {
	sim.Provider
	t        *testing.T
	whatsApp *whatsappsim.Simulator
	faults   sim.Faults

	mu     sync.Mutex
	answer int
	// retryAfter goes with every answer of the platform.
	retryAfter string
	events     []event
}

func (o *outside) Settings(baseURL string) map[string]string {
	settings := o.whatsApp.Settings(baseURL)
	settings["SEKALI_EVENTS_URL"], settings["SEKALI_EVENTS_SECRET"] = baseURL+"/events?"+eventsQuery, eventsSecret
	return settings
}

func (o *outside) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/events" {
		o.faults.Handle(opEvent, o.receive)(w, r)
	} else {
		o.whatsApp.ServeHTTP(w, r)
	}
}

func (o *outside) receive(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	assert.NoError(o.t, err)
	verifier, err := standardwebhooks.NewWebhook(eventsSecret)
	assert.NoError(o.t, err)
	// The library judges timestamps by the real clock, which tests run ahead of.
	assert.NoError(o.t, verifier.VerifyIgnoringTimestamp(body, r.Header))
	e := event{ID: r.Header.Get("webhook-id"), Body: string(body)}
	assert.NoError(o.t, json.Unmarshal(body, &e))
	o.mu.Lock()
	defer o.mu.Unlock()
	o.events = append(o.events, e)
	w.Header().Set("Location", "/events")
	w.Header().Set("Retry-After", o.retryAfter)
	w.WriteHeader(o.answer)
}

func (o *outside) answerWith(status int) { o.askToWait(status, "") }

func (o *outside) askToWait(status int, retryAfter string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.answer, o.retryAfter = status, retryAfter
}

// received lists every delivery, repeats included.
func (o *outside) received() []event {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.events)
}

// shop is one instance with both senders on.
type shop struct {
	*testkit.World
	*outside
	t        *testing.T
	payments *testkit.Simulator
	api      *testkit.Instance
}

func newShop(t *testing.T) *shop {
	s := &shop{World: testkit.New(t), t: t}
	s.outside = &outside{t: t, whatsApp: whatsappsim.New(s.Clock.Now), answer: http.StatusNoContent}
	s.payments = s.Simulate("stripe", stripesim.New(s.Clock.Now))
	s.api = s.another()
	s.api.Sell(testkit.CourseID, testkit.Terms())
	t.Cleanup(func() {
		for _, private := range []string{phone[3:], eventsSecret, eventsQuery, whatsappsim.Token, whatsappsim.AppSecret, whatsappsim.VerifyToken} {
			assert.NotContains(t, s.Log(), private)
		}
	})
	return s
}

func (s *shop) another(options ...testkit.Option) *testkit.Instance {
	return s.Start(append(options, testkit.Through(s.payments, &testkit.Simulator{Provider: s.outside}))...)
}

// optedIn is a card order from a learner who wants a receipt.
func optedIn(token string) sekali.EnrollmentRequest {
	order := testkit.CardOrder(token)
	order.Phone, order.WhatsappOptIn = new("0812-3456-7890"), new(true)
	return order
}

func (s *shop) buy(order sekali.EnrollmentRequest) sekali.Enrollment {
	s.t.Helper()
	return s.api.As("learner-1").Enroll(order).Paid(s.t)
}

func reminder() sekali.NotificationRequest {
	return sekali.NotificationRequest{Phone: phone, Template: "class_reminder", Parameters: &[]string{"Go 101"}}
}

func (s *shop) send(api *testkit.Instance, key string, request sekali.NotificationRequest) testkit.Reply {
	return testkit.Read(api.As("support-1", "support").SendNotification(s.t.Context(), &sekali.SendNotificationParams{IdempotencyKey: key}, request))
}

func (s *shop) remind(status int) sekali.Notification {
	s.t.Helper()
	return testkit.Expect[sekali.Notification](s.t, s.send(s.api, uuid.NewString(), reminder()), status)
}

func (s *shop) list(query string) []sekali.Notification {
	s.t.Helper()
	return testkit.OK[sekali.NotificationList](s.t, s.api.As("support-1", "support").Send(http.MethodGet, "/api/notifications?"+query, "")).Data
}

// only requires that the channel has one message, and returns it.
func (s *shop) only(channel string) sekali.Notification {
	s.t.Helper()
	all := s.list("channel=" + channel)
	require.Len(s.t, all, 1)
	return all[0]
}

func (s *shop) post(webhook sim.Webhook) testkit.Reply {
	signature := testkit.Header("X-Hub-Signature-256", webhook.Header.Get("X-Hub-Signature-256"))
	return s.api.WithToken("").Send(http.MethodPost, "/webhooks/whatsapp", string(webhook.Body), signature)
}

func (s *shop) deliver(webhooks ...sim.Webhook) {
	s.t.Helper()
	for _, webhook := range webhooks {
		reply := s.post(webhook)
		assert.Equal(s.t, http.StatusOK, reply.Status, reply)
	}
}
