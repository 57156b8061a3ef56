package enrollments

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

const sampleBody = `{"course_id":"go-101","amount_cents":25000000,"idempotency_key":"` + testkit.SampleKey + `"}`

func withAmount(text string) string { return strings.Replace(sampleBody, "25000000", text, 1) }
func withKey(text string) string    { return strings.Replace(sampleBody, testkit.SampleKey, text, 1) }
func withField(text string) string  { return strings.Replace(sampleBody, "}", ","+text+"}", 1) }

func TestUntidyInputMeansTheSameAsCleanInput(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	user := api.As("learner-1")
	clean := user.Send(http.MethodPost, "/api/enrollments", sampleBody).Paid(t)

	for name, body := range map[string]string{
		"whole amount with a point": withAmount("25000000.0"),
		"amount with an exponent":   withAmount("2.5e7"),
		"null voucher":              withField(`"voucher_code":null`),
		"empty voucher":             withField(`"voucher_code":""`),
		"null method":               withField(`"payment_method":null`),
		"empty method":              withField(`"payment_method":""`),
		"the default method":        withField(`"payment_method":{"type":"hosted","token":null,"bank":""}`),
		"spread over lines":         strings.ReplaceAll(sampleBody, ",", ",\r\n\t") + "\n",
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, clean, user.Send(http.MethodPost, "/api/enrollments", body).Paid(t))
		})
	}
	for _, contentType := range []string{"application/json; charset=utf-8", "Application/JSON;charset=UTF-8"} {
		assert.Equal(t, clean, user.Send(http.MethodPost, "/api/enrollments", sampleBody, testkit.Header("Content-Type", contentType)).Paid(t))
	}
	w.RequirePaidOnce(t)
}

func TestBadFieldIsRefusedByName(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	user := api.As("learner-1")

	for field, bodies := range map[string][]string{
		"amount_cents": {
			withAmount("24429999.999999997"), withAmount("25000000.0000000001"), withAmount(`"250.000"`), withAmount("null"),
			withAmount("18446744073734551616"), withAmount("1e999"), withAmount("-25000000"), withAmount("true"),
			strings.Replace(sampleBody, `"amount_cents":25000000,`, "", 1),
		},
		"idempotency_key": {
			withKey(""), withKey("order-1"), withKey("00000000-0000-0000-0000-000000000000"),
			withKey(strings.ReplaceAll(testkit.SampleKey, "-", "")), withKey("{" + testkit.SampleKey + "}"), withKey("urn:uuid:" + testkit.SampleKey),
		},
		"course_id":            {strings.Replace(sampleBody, `"go-101"`, `{"$ne":""}`, 1)},
		"phone":                {withField(`"whatsapp_opt_in":true`), withField(`"whatsapp_opt_in":true,"phone":"12"`)},
		"payment_method.type":  {withField(`"payment_method":{"type":"cheque"}`)},
		"payment_method.token": {withField(`"payment_method":{"type":"card"}`)},
		"payment_method.bank":  {withField(`"payment_method":{"type":"virtual_account"}`)},
		"learner_id":           {withField(`"learner_id":"learner-2"`)},
		"AMOUNT_CENTS":         {withField(`"AMOUNT_CENTS":100`)},
	} {
		t.Run(field, func(t *testing.T) {
			for _, body := range bodies {
				t.Log(body)
				user.Send(http.MethodPost, "/api/enrollments", body).Invalid(t, field)
			}
		})
	}
	assert.Empty(t, w.Records())
}

func TestBodyThatIsNotOneSmallJSONObjectIsRefused(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	post := func(body, contentType string) testkit.Reply {
		return api.As("learner-1").Send(http.MethodPost, "/api/enrollments", body, testkit.Header("Content-Type", contentType))
	}

	for _, body := range []string{"", sampleBody[:30], sampleBody + "junk", sampleBody + sampleBody, "[" + sampleBody + "]"} {
		post(body, "application/json").Refused(t, http.StatusBadRequest, "malformed_request")
	}
	repeated := post(withField(`"amount_cents":100`), "application/json").Refused(t, http.StatusBadRequest, "malformed_request")
	assert.Contains(t, repeated.Detail, "amount_cents")
	post(sampleBody+strings.Repeat(" ", 17<<10), "application/json").Refused(t, http.StatusRequestEntityTooLarge, "body_too_large")
	post("<order/>", "application/xml").Refused(t, http.StatusUnsupportedMediaType, "unsupported_media_type")
	assert.Empty(t, w.Records())
}

func TestBrowserMaySendTheKeyAndReadTheReplayHeaders(t *testing.T) {
	t.Parallel()
	const origin = "https://shop.example"
	_, api := testkit.StartSelling(t, testkit.Setting("SEKALI_CORS_ORIGINS", origin))
	preflight := func(origin string) http.Header {
		reply := api.WithToken("").Send(http.MethodOptions, "/api/enrollments", "", testkit.Header("Origin", origin),
			testkit.Header("Access-Control-Request-Method", http.MethodPost),
			testkit.Header("Access-Control-Request-Headers", "authorization,content-type,idempotency-key"))
		require.NoError(t, reply.Err)
		return reply.Header
	}

	allowed := preflight(origin)
	assert.Equal(t, origin, allowed.Get("Access-Control-Allow-Origin"))
	assert.Contains(t, strings.ToLower(allowed.Get("Access-Control-Allow-Headers")), "idempotency-key")
	assert.Empty(t, preflight("https://other.example").Get("Access-Control-Allow-Origin"))

	reply := api.As("learner-1").Enroll(testkit.Order(), testkit.Header("Origin", origin))
	reply.Paid(t)
	for _, header := range []string{"X-Idempotency-Replay", "Location", "Retry-After"} {
		assert.Contains(t, reply.Header.Get("Access-Control-Expose-Headers"), header)
	}
}
