package outbox

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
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

var throttledByWebhook = whatsappsim.Refusal{Code: throttled.Code, ByWebhook: true}

func requireDeliveredOnce(t *testing.T, s *shop) {
	t.Helper()
	s.api.WorkAfter(time.Hour)
	require.Len(t, s.whatsApp.Billed(), 1)
	requireBilledOnceOrShown(t, s)
}

func TestThrottlingByWebhookIsRetriedWheneverItArrives(t *testing.T) {
	t.Parallel()
	for _, when := range []string{"after the reply", "before the reply", "in place of the reply"} {
		t.Run(when, func(t *testing.T) {
			s := newShop(t)
			var refusal []sim.Webhook
			deliver := func() {
				refusal = append(refusal, s.whatsApp.Webhooks.Take()...)
				s.deliver(refusal...)
			}
			fault := sim.Fault{LoseReply: when == "in place of the reply"}
			if when == "before the reply" {
				fault.After = deliver
			}
			s.whatsApp.Faults.Next(whatsappsim.OpSend, fault)
			s.whatsApp.RefuseNext(throttledByWebhook)
			s.send(s.api, uuid.NewString(), reminder())
			deliver()
			overtaken := whatsappsim.Message{CallbackData: s.only("whatsapp").ID + ":1"}
			s.deliver(s.whatsApp.Report(whatsappsim.Status{Message: overtaken, Status: "sent"}))

			s.api.Work()
			require.Equal(t, "queued", s.only("whatsapp").Status)
			assert.Zero(t, s.Documents("outbox")[0].Lookup("expires_at"))
			s.api.WorkAfter(time.Minute)
			s.deliver(refusal...)
			requireDeliveredOnce(t, s)
		})
	}
}

func TestThrottlingByWebhookIsRetriedOnlyForADay(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.whatsApp.RefuseNext(throttledByWebhook)
	s.remind(http.StatusCreated)
	s.Clock.Advance(24 * time.Hour)
	s.deliver(s.whatsApp.Webhooks.Take()...)
	s.api.WorkAfter(time.Hour)
	assert.Len(t, s.list("status=failed&needs_attention=true"), 1)
	assert.Empty(t, s.whatsApp.Billed())
}

func TestLateThrottlingDoesNotResendWhatStaffHaveRedelivered(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.whatsApp.Faults.Next(whatsappsim.OpSend, sim.Fault{LoseReply: true})
	s.whatsApp.RefuseNext(throttledByWebhook)
	first := s.remind(http.StatusAccepted)
	s.api.WorkAfter(time.Hour)
	reply := s.api.As("support-1", "support").Send(http.MethodPost, "/api/notifications/"+first.ID+"/redeliver",
		`{"reason": "It never came"}`, testkit.Header("Idempotency-Key", uuid.NewString()))
	require.Less(t, reply.Status, 300, reply)

	s.deliver(s.whatsApp.Webhooks.Take()...)
	s.api.WorkAfter(time.Hour)
	assert.Len(t, s.whatsApp.Billed(), 1)
}

func TestMessagesWaitForAnExpiredTokenToBeReplaced(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.whatsApp.Faults.KeyRevoked.Store(true)
	m := s.remind(http.StatusAccepted)
	assert.Equal(t, "queued", m.Status)
	assert.Equal(t, new("whatsapp_190"), m.FailureReason)
	assert.Regexp(t, `"level":"ERROR".*SEKALI_WHATSAPP_TOKEN`, s.Log())
	s.api.WorkAfter(8 * time.Hour)

	s.whatsApp.Faults.KeyRevoked.Store(false)
	requireDeliveredOnce(t, s)
}

func TestMessagesWaitForOtherFaultsOfTheAccountToBeMended(t *testing.T) {
	t.Parallel()
	for fix, refusal := range map[string]whatsappsim.Refusal{
		"whatsapp_business_messaging": {Status: http.StatusForbidden, Code: 200},
		"payment method":              {Code: 131042, ByWebhook: true},
		"Register":                    {Status: http.StatusBadRequest, Code: 133010},
	} {
		s := newShop(t)
		s.whatsApp.RefuseNext(refusal)
		s.send(s.api, uuid.NewString(), reminder())
		s.deliver(s.whatsApp.Webhooks.Take()...)
		assert.Regexp(t, `"level":"ERROR".*`+fix, s.Log())
		requireDeliveredOnce(t, s)
	}
}

func TestAMessageThatNeverGotAConnectionIsSentLater(t *testing.T) {
	t.Parallel()
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	t.Cleanup(untrusted.Close)
	for reason, url := range map[string]string{"no_connection": "http://" + testkit.Refusing(t), "bad_certificate": untrusted.URL} {
		s := newShop(t)
		cutOff := s.another(testkit.Setting("SEKALI_WHATSAPP_API_URL", url))
		m := testkit.Expect[sekali.Notification](t, s.send(cutOff, uuid.NewString(), reminder()), http.StatusAccepted)
		assert.Equal(t, "queued", m.Status)
		assert.Equal(t, &reason, m.FailureReason)
		requireDeliveredOnce(t, s)
	}
}
