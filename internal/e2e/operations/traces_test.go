package operations

import (
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// collector keeps what it is sent over OTLP.
type collector struct {
	endpoint testkit.Option
	mu       sync.Mutex
	raw      []byte
	header   http.Header
}

// newCollector hears only the flush at shutdown. The SDK reads the process's own
// environment, so its tests run alone.
func newCollector(t *testing.T) *collector {
	t.Setenv("OTEL_BSP_SCHEDULE_DELAY", "3600000")
	c := &collector{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		assert.Equal(t, "/v1/traces", r.URL.Path)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.raw, c.header = append(c.raw, body...), r.Header
	}))
	t.Cleanup(server.Close)
	c.endpoint = testkit.Setting("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
	return c
}

// flush closes the instance and returns its spans.
func (c *collector) flush(t *testing.T, api *testkit.Instance) (spans []*otlp.Span) {
	api.App.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	// Requests have the form of TracesData, and protobuf reads several as one.
	var all otlp.TracesData
	require.NoError(t, proto.Unmarshal(c.raw, &all))
	for _, resource := range all.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			spans = append(spans, scope.GetSpans()...)
		}
	}
	return spans
}

// lineages has a line for each span, with the names from its root down to it.
func lineages(spans []*otlp.Span) (lines []string) {
	byID := map[string]*otlp.Span{}
	for _, span := range spans {
		byID[string(span.GetSpanId())] = span
	}
	for _, span := range spans {
		line := span.GetName()
		for up := byID[string(span.GetParentSpanId())]; up != nil; up = byID[string(up.GetParentSpanId())] {
			line = up.GetName() + " > " + line
		}
		for _, a := range span.GetAttributes() {
			if a.GetKey() == "error.type" || a.GetKey() == "sekali.problem.code" {
				line += " !" + a.GetValue().GetStringValue()
			}
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func TestTracesShowTheWorkAndNothingPersonal(t *testing.T) {
	const traceID, code, phone, note = "4bf92f3577b34da6a3ce929d0e0e4736", "RAHASIA-50", "81234567890", "uang sewa"
	c := newCollector(t)
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-api-key=collector%20key")
	t.Setenv("OTEL_SERVICE_NAME", "sekali-jakarta")
	t.Setenv("OTEL_RESOURCE_ATTRIBUTES", "deployment.environment.name=rehearsal")
	w, provider, api := simulatedShop(t, c.endpoint)
	bearer := testkit.Tokens.Mint("siti@example.com", w.Clock.Now().AddDate(0, 0, 1))
	siti, budi, admin := api.WithToken(bearer), api.As("budi@example.com"), api.As("owner@example.com", "admin")
	keyed := func(user testkit.User, key, path, body string) int {
		return user.Send(http.MethodPost, path, body, testkit.Header("Idempotency-Key", key), testkit.Header("Content-Type", "application/json")).Status
	}

	voucher := `{"code": "` + code + `", "percent_off": 50}`
	require.Equal(t, http.StatusCreated, keyed(admin, testkit.NewKey(), "/api/vouchers", voucher))
	// MongoDB's own words for this refusal quote the code.
	require.Equal(t, http.StatusConflict, keyed(admin, testkit.NewKey(), "/api/vouchers", voucher))
	require.Equal(t, http.StatusOK, admin.Send(http.MethodGet, "/api/vouchers/"+code, "").Status)

	order := testkit.QRISOrder()
	order.VoucherCode, order.AmountCents, order.Phone, order.WhatsappOptIn = new(code), testkit.Price/2, new("0"+phone), new(true)
	sale := siti.Enroll(order, testkit.Header("traceparent", "00-"+traceID+"-00f067aa0ba902b7-01"),
		testkit.Header("tracestate", "user=siti"), testkit.Header("X-Request-Id", "siti")).Pending(t)
	require.True(t, siti.Enroll(order).Replayed())
	reference := provider.Open()[0]
	require.NoError(t, provider.Pay(reference, sim.Payment{}))
	api.WorkAfter(testkit.Lease)
	budi.Enroll(testkit.CardOrder("pt-" + sim.TokenDeclined))

	account := func(user testkit.User) string {
		return testkit.OK[sekali.Wallet](t, testkit.Read(user.GetWallet(t.Context()))).Account
	}
	from, to, transferKey := account(siti), account(budi), testkit.NewKey()
	require.Equal(t, http.StatusCreated, keyed(admin, testkit.NewKey(), "/api/wallets/"+from+"/credits", `{"amount_cents": 100, "reason": "`+note+`"}`))
	transfer := fmt.Sprintf(`{"recipient_account": %q, "amount_cents": 100, "notes": %q}`, to, note)
	require.Equal(t, http.StatusCreated, keyed(siti, transferKey, "/api/transfers", transfer))
	require.Equal(t, http.StatusCreated, keyed(siti, transferKey, "/api/transfers", transfer))
	require.Equal(t, http.StatusPaymentRequired, keyed(siti, testkit.NewKey(), "/api/transfers", transfer))

	api.FailCommand("find", 100, bson.M{"errorCode": 2}, func() { siti.Enrollment(sale.ID) })
	for _, request := range []string{"GET /readyz", "GET /siti?q=siti", "GET /console/siti", "SITI /api/courses"} {
		method, target, _ := strings.Cut(request, " ")
		api.App.Handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), method, target, nil))
	}

	spans := c.flush(t, api)
	lines := lineages(spans)
	for _, want := range []string{
		`POST /api/enrollments > batch enrollment\.insertBatch > insert enrollments`,
		`POST /api/enrollments > batch enrollment\.insertBatch > commitTransaction`,
		`POST /api/enrollments > charge xendit > POST`,
		`POST /api/transfers > batch wallet\.\w+ > update wallets`,
		`POST /api/transfers !insufficient_funds`,
		`POST /api/vouchers > insert vouchers !11000`,
		`GET /api/vouchers/:code`,
		`GET /api/enrollments/:id > find enrollments !2`,
		`job payment > lookup xendit > GET`,
	} {
		assert.Regexp(t, "(?m)^"+want+"$", strings.Join(lines, "\n"))
	}
	for _, line := range lines {
		assert.Regexp(t, `^(GET|PUT|POST|_OTHER|job) `, line, "an idle poll is no trace")
		assert.NotContains(t, line, "/readyz")
	}
	assert.True(t, slices.ContainsFunc(spans, func(s *otlp.Span) bool {
		return s.GetName() == "charge xendit" && hex.EncodeToString(s.GetTraceId()) == traceID
	}), "the caller's trace is continued")
	assert.Equal(t, "collector key", c.header.Get("X-Api-Key"))
	assert.Regexp(t, "(?s)rehearsal.*sekali-jakarta", string(c.raw))

	private := []string{"siti", "budi", "example.com", code, phone, note, bearer, sim.TokenDeclined, testkit.Tokens.Secret, *order.IdempotencyKey, transferKey, sale.ID, reference, from, to}
	for name, value := range provider.Settings("") {
		if strings.HasSuffix(name, "_KEY") || strings.HasSuffix(name, "_TOKEN") {
			private = append(private, value)
		}
	}
	for _, text := range private {
		assert.False(t, strings.Contains(strings.ToLower(string(c.raw)), strings.ToLower(text)), "a span holds %q", text)
	}
	// A new attribute must be thought about, and then listed here.
	harmless := strings.Fields(`http.request.method http.route http.response.status_code server.address error.type
		db.system.name db.operation.name db.collection.name sekali.problem.code sekali.batch.size`)
	for _, span := range spans {
		assert.Empty(t, span.GetEvents())
		assert.Empty(t, span.GetStatus().GetMessage())
		for _, a := range span.GetAttributes() {
			assert.Contains(t, harmless, a.GetKey())
		}
	}
}

func TestTheSamplerDecidesForAllOfARequest(t *testing.T) {
	c := newCollector(t)
	t.Setenv("OTEL_TRACES_SAMPLER", "parentbased_always_off")
	_, api := testkit.StartSelling(t, c.endpoint)
	api.As("learner-1").Enroll(testkit.Order()).Paid(t)
	api.As("learner-1").Send(http.MethodGet, "/api/enrollments", "", testkit.Header("traceparent", "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"))
	assert.Equal(t, []string{"GET /api/enrollments", "GET /api/enrollments > find enrollments"}, lineages(c.flush(t, api)))
}
