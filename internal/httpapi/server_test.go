package httpapi

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/api"
	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/dev/token"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
)

const testSecret = "0123456789abcdef0123456789abcdef"

// rig is the API with no feature behind it, for what happens before a handler.
type rig struct {
	handler http.Handler
	log     bytes.Buffer
	now     time.Time
}

func newRig(config Config) *rig {
	r := &rig{now: time.Now()}
	if reflect.ValueOf(config.Auth).IsZero() {
		config.Auth = auth.Config{Secret: testSecret, RolesClaim: "roles"}
	}
	config.Now = func() time.Time { return r.now }
	config.Logger = slog.New(slog.NewJSONHandler(&r.log, nil))
	r.handler = NewServer(config).Handler
	return r
}

// send takes headers as name and value pairs.
func (r *rig) send(method, target string, headers ...string) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	r.handler.ServeHTTP(reply, request)
	return reply
}

func problemIn(t *testing.T, reply *httptest.ResponseRecorder) (problem wire.Problem) {
	t.Helper()
	require.Equal(t, "application/problem+json", reply.Header().Get("Content-Type"))
	require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &problem))
	return problem
}

func bearerFor(t *testing.T, subject string, roles ...string) string {
	t.Helper()
	return "Bearer " + token.Issuer{Secret: testSecret}.Mint(subject, time.Now().Add(time.Hour), roles...)
}

func TestRouteTableAgreesWithTheDocument(t *testing.T) {
	document, err := openapi3.NewLoader().LoadFromData(api.OpenAPI)
	require.NoError(t, err)
	require.NoError(t, document.Validate(t.Context()))

	type contract struct {
		Open  bool
		Query []string
	}
	documented, served := map[string]contract{}, map[string]contract{}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			c := contract{Open: operation.Security != nil && len(*operation.Security) == 0}
			for _, parameter := range operation.Parameters {
				if parameter.Value.In == openapi3.ParameterInQuery {
					c.Query = append(c.Query, parameter.Value.Name)
				}
			}
			documented[method+" "+strings.NewReplacer("{", ":", "}", "").Replace(path)] = c
		}
	}
	for _, r := range new(server).routes() {
		if !strings.HasPrefix(r.path, "/docs") && r.path != "/openapi.yaml" {
			served[r.method+" "+r.path] = contract{Open: r.who == anyone, Query: r.query}
		}
	}
	assert.Equal(t, documented, served)
}

func TestRefusalsBeforeAnyHandler(t *testing.T) {
	learner := bearerFor(t, "learner-1")
	for _, c := range []struct {
		method, target, token string
		status                int
		retry                 wire.Retry
		field                 string
	}{
		{"GET", "/nowhere", "", 404, wire.RetryNever, ""},
		{"DELETE", "/api/enrollments", learner, 405, wire.RetryNever, ""},
		{"POST", "/api/enrollments", "", 401, wire.RetrySameKey, ""},
		{"POST", "/api/enrollments/", learner, 415, wire.RetrySameKey, ""},
		{"PUT", "/api/courses/go-101", bearerFor(t, "staff-1", "support", "finance", "service"), 403, wire.RetryNever, ""},
		{"GET", "/api/enrollments?learner_id=learner-2", learner, 403, wire.RetryNever, ""},
		{"GET", "/api/enrollments?learner_id=learner-2", bearerFor(t, "lms", "service"), 403, wire.RetryNever, ""},
		{"GET", "/api/courses/go-101/access?learner_id=learner-2", learner, 403, wire.RetryNever, ""},
		{"GET", "/api/enrollments?idempotencyKey=1", learner, 422, wire.RetrySameKey, "idempotencyKey"},
		{"GET", "/api/enrollments?idempotency_key=1", learner, 422, wire.RetrySameKey, "idempotency_key"},
		{"POST", "/api/transfers", learner, 400, wire.RetrySameKey, ""},
		{"POST", "/api/wallets/315114897255/credits", learner, 403, wire.RetryNever, ""},
		{"POST", "/api/notifications", learner, 403, wire.RetryNever, ""},
		{"GET", "/api/vouchers/HEMAT50", learner, 403, wire.RetryNever, ""},
		{"GET", "/api/notifications?status=faild", bearerFor(t, "support-1", "support"), 422, wire.RetrySameKey, "status"},
		{"GET", "/api/courses?limit=0", "", 422, wire.RetrySameKey, "limit"},
		{"GET", "/api/courses?limit=101", "", 422, wire.RetrySameKey, "limit"},
		{"GET", "/api/courses?limit=1&limit=2", "", 422, wire.RetrySameKey, "limit"},
		{"GET", "/api/courses?cursor=%ff", "", 422, wire.RetrySameKey, "cursor"},
		{"GET", "/api/courses?cursor=%zz", "", 422, wire.RetrySameKey, "query"},
	} {
		t.Run(c.method+" "+c.target, func(t *testing.T) {
			reply := newRig(Config{}).send(c.method, c.target, "Authorization", c.token)
			problem := problemIn(t, reply)
			assert.Equal(t, c.status, reply.Code)
			assert.Equal(t, c.retry, problem.Retry)
			assert.Equal(t, reply.Header().Get("X-Request-Id"), problem.RequestID)
			if c.field != "" {
				assert.Contains(t, problem.Errors, c.field)
			}
		})
	}
}

func TestOnlyADeclineAdvisesANewKey(t *testing.T) {
	for code, answer := range answers {
		assert.Equal(t, answer.status == http.StatusPaymentRequired, answer.retry == wire.RetryNewKey, code)
	}
}

func TestPanicIsLoggedAndHiddenFromTheCaller(t *testing.T) {
	r := newRig(Config{Ready: func(context.Context) error { panic("broken invariant") }})
	reply := r.send("GET", "/readyz")
	assert.Equal(t, "internal_error", problemIn(t, reply).Code)
	assert.NotContains(t, reply.Body.String(), "broken invariant")
	assert.Contains(t, r.log.String(), "broken invariant")
}

func TestReadinessFollowsTheDatabaseAndHealthDoesNot(t *testing.T) {
	r := newRig(Config{Ready: func(context.Context) error { return errors.New("no primary") }})
	assert.Equal(t, http.StatusServiceUnavailable, r.send("GET", "/readyz").Code)
	assert.Equal(t, http.StatusOK, r.send("HEAD", "/healthz").Code)
}

func TestLogHasTheRequestIDAndNoToken(t *testing.T) {
	r, token := newRig(Config{}), bearerFor(t, "learner-1")
	r.send("GET", "/api/enrollments?access_token=in-the-query", "Authorization", token, "X-Request-Id", "from-proxy-1")
	assert.Contains(t, r.log.String(), `"request_id":"from-proxy-1"`)
	assert.Contains(t, r.log.String(), `"user":"learner-1"`)
	assert.NotContains(t, r.log.String(), strings.TrimPrefix(token, "Bearer "))
	assert.NotContains(t, r.log.String(), "in-the-query")

	odd := r.send("GET", "/healthz", "X-Request-Id", `two "words"`)
	assert.Regexp(t, `^\w+$`, odd.Header().Get("X-Request-Id"))
}

func TestBrowsersMaySendTheKeyAndReadTheReplayHeader(t *testing.T) {
	const shop = "https://shop.example.com"
	r := newRig(Config{CORSOrigins: []string{shop}})
	preflight := r.send("OPTIONS", "/api/enrollments", "Origin", shop,
		"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,idempotency-key")
	assert.Equal(t, http.StatusNoContent, preflight.Code)
	assert.Equal(t, shop, preflight.Header().Get(echo.HeaderAccessControlAllowOrigin))
	assert.Contains(t, strings.ToLower(preflight.Header().Get(echo.HeaderAccessControlAllowHeaders)), "idempotency-key")

	refused := r.send("POST", "/api/enrollments", "Origin", shop)
	assert.Subset(t, strings.Split(refused.Header().Get(echo.HeaderAccessControlExposeHeaders), ","),
		[]string{headerReplay, "Location", "Retry-After"})

	other := r.send("POST", "/api/enrollments", "Origin", "https://other.example.com")
	assert.Empty(t, other.Header().Get(echo.HeaderAccessControlAllowOrigin))
}

func TestDocsPageLoadsEverythingFromTheBinary(t *testing.T) {
	r := newRig(Config{})
	page := r.send("GET", "/docs")
	links := regexp.MustCompile(`(?:src|href)="([^"]+)"`).FindAllStringSubmatch(page.Body.String(), -1)
	require.NotEmpty(t, links)
	for _, link := range links {
		require.True(t, strings.HasPrefix(link[1], "/docs/"), link[1])
		assert.Equal(t, http.StatusOK, r.send("GET", link[1]).Code, link[1])
	}
	assert.Equal(t, api.OpenAPI, r.send("GET", "/openapi.yaml").Body.Bytes())
}
