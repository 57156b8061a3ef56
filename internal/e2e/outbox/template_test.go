package outbox

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestALocaleIsSentAsTheLanguageThatWhatsAppHasForIt(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	for locale, code := range map[string]string{
		"id-ID": "id", "in_ID": "id", "ID": "id", "ms-MY": "ms", "de-DE": "de", "en-ID": "en", "en-gb": "en_GB", "pt-BR": "pt_BR",
	} {
		request := reminder()
		request.Language = &locale
		m := testkit.Expect[sekali.Notification](t, s.send(s.api, uuid.NewString(), request), http.StatusCreated)
		require.Equal(t, "sent", m.Status, locale)
		billed := s.whatsApp.Billed()
		assert.Equal(t, code, billed[len(billed)-1].Language)
	}
}

func TestNamedParametersAreSentAndRedeliveredByName(t *testing.T) {
	t.Parallel()
	s, key := newShop(t), uuid.NewString()
	send := func(parameters string) testkit.Reply {
		return s.api.As("support-1", "support").Send(http.MethodPost, "/api/notifications",
			`{"phone": "`+phone+`", "template": "`+whatsappsim.NamedTemplate+`", `+parameters+`}`, testkit.Header("Idempotency-Key", key))
	}
	for _, refused := range []string{`{"Course Name": "Go"}`, `{"course": " "}`, `["Go"]`, `{"course": "Go"}, "parameters": ["Go"]`} {
		send(`"named_parameters": `+refused).Invalid(t, "named_parameters")
	}

	s.whatsApp.RefuseNext(whatsappsim.Refusal{Status: http.StatusBadRequest, Code: 131026})
	first := testkit.Expect[sekali.Notification](t, send(`"named_parameters": {"enrollment_id": "e1", "course": "Go\n101", "amount": "Rp5"}`), http.StatusCreated)
	require.Equal(t, new("whatsapp_131026"), first.FailureReason)
	assert.True(t, send(`"named_parameters": {"amount": "Rp5", "course": "Go 101", "enrollment_id": "e1"}, "parameters": []`).Replayed())
	for _, other := range []string{`"parameters": ["Rp5", "Go 101", "e1"]`, `"named_parameters": {"amount": "Rp5", "course": "Go 101", "id": "e1"}`} {
		send(other).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
	}

	s.api.As("support-1", "support").Send(http.MethodPost, "/api/notifications/"+first.ID+"/redeliver",
		`{"reason": "The learner has WhatsApp now"}`, testkit.Header("Idempotency-Key", uuid.NewString()))
	s.api.WorkAfter(time.Minute)
	require.Len(t, s.whatsApp.Billed(), 1)
	assert.Equal(t, []string{"Go 101", "Rp5", "e1"}, s.whatsApp.Billed()[0].Parameters)
}

func TestAReceiptCanUseNamedParametersAndALocale(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.api = s.another(
		testkit.Setting("SEKALI_WHATSAPP_RECEIPT_TEMPLATE", whatsappsim.NamedTemplate),
		testkit.Setting("SEKALI_WHATSAPP_RECEIPT_PARAMETERS", "course, amount,enrollment_id"),
		testkit.Setting("SEKALI_WHATSAPP_LANGUAGE", "id_ID"))
	bought := s.buy(optedIn("tok_visa"))
	s.api.Work()
	require.Len(t, s.whatsApp.Billed(), 1)
	assert.Equal(t, []string{testkit.Terms().Title, "Rp250.000", bought.ID}, s.whatsApp.Billed()[0].Parameters)
}
