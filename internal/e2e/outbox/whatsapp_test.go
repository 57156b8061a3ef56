package outbox

import (
	"net/http"
	"slices"
	"strings"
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

var throttled = whatsappsim.Refusal{Status: http.StatusBadRequest, Code: 130429}

func TestAReceiptNeedsAPhoneAndConsent(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.api.Sell(testkit.CourseID, sekali.CourseRequest{Title: "Go  from      scratch", PriceCents: testkit.Price})
	noConsent, noPhone := optedIn("tok_visa"), optedIn("tok_visa")
	noConsent.WhatsappOptIn, noPhone.Phone = nil, nil
	s.buy(noConsent)
	s.api.As("learner-1").Enroll(noPhone).Invalid(t, "phone")
	bought := s.buy(optedIn("tok_visa"))
	s.api.Work()

	billed := s.whatsApp.Billed()
	require.Len(t, billed, 1)
	assert.Equal(t, phone, billed[0].To)
	assert.Equal(t, whatsappsim.ReceiptTemplate, billed[0].Template)
	assert.Equal(t, []string{"Go from scratch", "Rp250.000", bought.ID}, billed[0].Parameters)
}

func TestOneKeySendsOneMessageHoweverThePhoneIsWritten(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	key, instances := uuid.NewString(), []*testkit.Instance{s.api, s.another()}
	for _, reply := range testkit.Race(5, func(i int) testkit.Reply { return s.send(instances[i%2], key, reminder()) }) {
		require.Contains(t, []int{http.StatusCreated, http.StatusConflict}, reply.Status, reply)
	}
	request := reminder()
	for _, request.Phone = range []string{"0812-3456-7890", "6281234567890", "+62 812 3456 7890"} {
		reply := s.send(s.api, key, request)
		assert.Equal(t, new(phone), testkit.Expect[sekali.Notification](t, reply, http.StatusCreated).Phone)
		assert.True(t, reply.Replayed())
		// The next retry finds no stored response.
		s.api.WorkAfter(48 * time.Hour)
	}
	request.Template = "another_template"
	s.send(s.api, key, request).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
	assert.Len(t, s.whatsApp.Billed(), 1)
}

func TestARequestThatWhatsAppWouldRefuseLeavesItsKeyUnspent(t *testing.T) {
	t.Parallel()
	s, key := newShop(t), uuid.NewString()
	for field, request := range map[string]sekali.NotificationRequest{
		"phone":      {Phone: "0812", Template: "a"},
		"template":   {Phone: phone, Template: "Class Reminder"},
		"language":   {Phone: phone, Template: "a", Language: new("Indonesian")},
		"parameters": {Phone: phone, Template: "a", Parameters: &[]string{strings.Repeat("a", 1025)}},
	} {
		s.send(s.api, key, request).Invalid(t, field)
	}
	assert.Equal(t, http.StatusCreated, s.send(s.api, key, reminder()).Status)
}

func TestAnUnknownOutcomeIsNeverSentAgain(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	for _, fault := range []sim.Fault{{LoseReply: true}, {ServerError: true}, {DropRequest: true}} {
		s.whatsApp.Faults.Next(whatsappsim.OpSend, fault)
		s.remind(http.StatusAccepted)
	}
	for _, refusal := range []whatsappsim.Refusal{{Status: 400, Code: 131000, Billed: true}, {Status: 503, Code: throttled.Code, Billed: true}} {
		s.whatsApp.RefuseNext(refusal)
		s.remind(http.StatusAccepted)
	}
	s.api.WorkAfter(testkit.Lease)
	assert.Empty(t, s.list("needs_attention=true"))
	s.api.WorkAfter(time.Hour)
	assert.Len(t, s.list("needs_attention=true&status=unknown"), 5)

	s.deliver(s.whatsApp.Webhooks.Take()...)
	s.api.WorkAfter(time.Hour)
	assert.Len(t, s.list("status=delivered"), 4)
	assert.Len(t, s.list("needs_attention=true"), 1)
	assert.Equal(t, 5, s.whatsApp.Faults.Calls(whatsappsim.OpSend))
}

func TestThrottlingIsRetriedOnlyForADay(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.whatsApp.RefuseNext(whatsappsim.Refusal{Status: http.StatusBadRequest, Code: 131026})
	assert.Equal(t, new("whatsapp_131026"), s.remind(http.StatusCreated).FailureReason)

	s.whatsApp.RefuseNext(throttled)
	first := s.remind(http.StatusAccepted)
	echo := s.whatsApp.Report(whatsappsim.Status{Message: whatsappsim.Message{CallbackData: first.ID + ":1"}, Status: "failed", Code: throttled.Code})
	s.deliver(echo)
	s.api.Work()
	assert.Empty(t, s.whatsApp.Billed())
	s.api.WorkAfter(time.Minute)
	s.deliver(echo)
	assert.Len(t, s.list("status=sent"), 1, "word of the throttled attempt does not fail the next")

	s.whatsApp.RefuseNext(throttled)
	s.whatsApp.RefuseNext(throttled)
	s.remind(http.StatusAccepted)
	s.api.WorkAfter(24 * time.Hour)
	s.api.WorkAfter(24 * time.Hour)
	assert.Len(t, s.list("status=failed&needs_attention=true"), 2)
	assert.Len(t, s.whatsApp.Billed(), 1)
}

func TestStatusesOnlyMoveForward(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	for arrivals, want := range map[string]string{
		"read delivered sent read": "read", "delivered sent failed": "delivered", "failed delivered": "delivered",
		"sent failed sent": "failed", "played sent": "read", "deleted": "sent",
	} {
		// The webhooks beat the reply.
		s.whatsApp.Faults.Next(whatsappsim.OpSend, sim.Fault{After: func() {
			billed := s.whatsApp.Billed()
			for status := range strings.FieldsSeq(arrivals) {
				s.deliver(s.whatsApp.Report(whatsappsim.Status{Message: billed[len(billed)-1], Status: status}))
			}
		}})
		m := s.remind(http.StatusCreated)
		assert.Equal(t, want, m.Status, arrivals)
		assert.Equal(t, want == "failed", m.NeedsAttention, arrivals)
	}
}

func TestAWebhookIsSignedAndHoldsUpToAThousandStatuses(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.remind(http.StatusCreated)
	foreign := whatsappsim.Status{Message: whatsappsim.Message{CallbackData: "other-software:1"}, Status: "read"}
	statuses := append(slices.Repeat([]whatsappsim.Status{foreign}, 999), whatsappsim.Status{Message: s.whatsApp.Billed()[0], Status: "read"})
	batch := s.whatsApp.Report(statuses...)

	s.post(sim.Webhook{Header: batch.Header, Body: append(slices.Clone(batch.Body), ' ')}).Refused(t, http.StatusUnauthorized, "invalid_signature")
	s.post(s.whatsApp.Report(append(statuses, foreign)...)).Refused(t, http.StatusRequestEntityTooLarge, "body_too_large")
	assert.Equal(t, "sent", s.only("whatsapp").Status)
	s.deliver(batch)
	assert.Equal(t, "read", s.only("whatsapp").Status)
}

func TestAWebhookOfThreeMegabytesIsTaken(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.remind(http.StatusCreated)
	padded := func(bytes int) sim.Webhook {
		foreign := whatsappsim.Status{Message: whatsappsim.Message{CallbackData: strings.Repeat("x", bytes)}, Status: "read"}
		return s.whatsApp.Report(foreign, whatsappsim.Status{Message: s.whatsApp.Billed()[0], Status: "read"})
	}
	s.post(padded(3<<20)).Refused(t, http.StatusRequestEntityTooLarge, "body_too_large")
	s.deliver(padded(3_000_000))
	assert.Equal(t, "read", s.only("whatsapp").Status)
}

func TestTheHandshakeNeedsTheVerifyToken(t *testing.T) {
	t.Parallel()
	meta := newShop(t).api.WithToken("")
	const path = "/webhooks/whatsapp?hub.mode=subscribe&hub.challenge=1158201444&hub.verify_token="
	assert.Equal(t, "1158201444", string(meta.Send(http.MethodGet, path+whatsappsim.VerifyToken, "").Body))
	meta.Send(http.MethodGet, path+"wrong", "").Refused(t, http.StatusForbidden, "forbidden")
}

func TestSendersThatAreOffStoreNothing(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	bare := s.Start(testkit.Through(s.payments))
	bare.As("learner-1").Enroll(optedIn("tok_visa")).Paid(t)
	s.send(bare, uuid.NewString(), reminder()).Refused(t, http.StatusConflict, "not_configured")
	assert.Empty(t, s.list(""))
}
