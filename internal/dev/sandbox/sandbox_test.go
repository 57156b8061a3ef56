package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/launch"
	"github.com/sekali-dev/sekali/internal/dev/token"
)

// printed is what a newcomer copies from the terminal.
type printed struct{ admin, base, learner, body, orders, pay string }

var welcomePattern = regexp.MustCompile(`(?s)Learner's token.*Admin's token[^\n]*\n(\S+).*curl -sS '(\S+)/api/enrollments'.*Bearer (\S+)'.* -d '([^']*)'(?:.*curl -sS '(\S+)'\ncurl -sS -X POST '(\S+)')?`)

type terminal chan string

func (t terminal) Write(text []byte) (int, error) {
	t <- string(text)
	return len(text), nil
}

// runInBackground serves on a free port until stop is called or the test ends.
func runInBackground(t *testing.T, opts Options) (stopped <-chan struct{}, stop func()) {
	t.Helper()
	// On a server given by URI, this would edit the developer's own sandbox.
	if strings.Contains(os.Getenv(launch.ChoiceVariable), "://") {
		t.Setenv(launch.ChoiceVariable, "")
	}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	opts.Environ, opts.Log = map[string]string{"SEKALI_LISTEN": "127.0.0.1:0"}, cmp.Or(opts.Log, io.Discard)
	go func() {
		defer close(done)
		assert.NoError(t, Run(ctx, opts))
	}()
	stop = func() { cancel(); <-done }
	t.Cleanup(stop)
	return done, stop
}

func start(t *testing.T, opts Options) (_ printed, stop func()) {
	t.Helper()
	out := make(terminal, 1)
	opts.Out = out
	done, stop := runInBackground(t, opts)

	var text string
	select {
	case text = <-out:
	case <-done:
	}
	parts := welcomePattern.FindStringSubmatch(text)
	require.NotNil(t, parts, text)
	return printed{admin: parts[1], base: parts[2], learner: parts[3], body: parts[4], orders: parts[5], pay: parts[6]}, stop
}

func send(t *testing.T, method, url, bearer, body string, wantStatus int) map[string]any {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+bearer)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	var reply map[string]any
	require.NoError(t, json.NewDecoder(response.Body).Decode(&reply))
	require.Equal(t, wantStatus, response.StatusCode, reply)
	return reply
}

func (p printed) enroll(t *testing.T, base string) map[string]any {
	t.Helper()
	return send(t, http.MethodPost, base+"/api/enrollments", p.learner, p.body, http.StatusCreated)
}

func TestThePrintedRequestEnrollsOnceAcrossRestarts(t *testing.T) {
	dir := t.TempDir()
	first, stop := start(t, Options{Dir: dir})
	enrollment := first.enroll(t, first.base)
	require.Equal(t, "paid", enrollment["payment_status"])
	require.Equal(t, enrollment, first.enroll(t, first.base))
	send(t, http.MethodPut, first.base+"/api/courses/"+featuredID, first.admin, `{"title": "Edited", "price_cents": 9900}`, http.StatusOK)
	stop()

	second, _ := start(t, Options{Dir: dir})
	require.Equal(t, enrollment, first.enroll(t, second.base), "the old token and the old enrollment are kept")
	require.EqualValues(t, 9900, second.enroll(t, second.base)["amount_cents"], "the edited price is kept and printed")
	quote := send(t, http.MethodGet, second.base+"/api/courses/certification/quote?voucher_code="+sampleVoucher, second.learner, "", http.StatusOK)
	require.Equal(t, "Rp750.000", quote["amount_display"], "the sample voucher halves the price")
}

func TestThePrintedRequestsPayASimulatedOrder(t *testing.T) {
	p, _ := start(t, Options{Dir: t.TempDir(), Gateway: "midtrans"})
	pending := send(t, http.MethodPost, p.base+"/api/enrollments", p.learner, p.body, http.StatusAccepted)
	require.Equal(t, []any{pending["provider_reference"]}, send(t, http.MethodGet, p.orders, "", "", http.StatusOK)["open"])

	send(t, http.MethodPost, p.pay, "", "", http.StatusOK)
	send(t, http.MethodPost, p.pay, "", "", http.StatusConflict)
	paid := send(t, http.MethodPost, p.base+"/api/enrollments/"+pending["id"].(string)+"/recheck", p.learner, "", http.StatusOK)
	require.Equal(t, "paid", paid["payment_status"])
}

func TestProductionSettingsInTheEnvironmentAreIgnored(t *testing.T) {
	issuer := token.Issuer{Secret: strings.Repeat("s", 52), Issuer: "sekali-dev", Audience: "sekali"}
	clean, err := loadSettings(nil, issuer, nil, nil)
	require.NoError(t, err)

	environ := map[string]string{}
	for _, name := range strings.Fields("MONGODB_URI MONGODB_DATABASE REDIS_URL JWT_SECRET JWT_JWKS_URL JWT_ISSUER JWT_AUDIENCE JWT_ROLES_CLAIM GATEWAY MIDTRANS_SERVER_KEY EVENTS_URL WHATSAPP_TOKEN WHATSAPP_API_URL") {
		environ["SEKALI_"+name] = "production"
		t.Setenv("SEKALI_"+name, "production")
	}
	settings, err := loadSettings(environ, issuer, nil, nil)
	require.NoError(t, err)
	require.Equal(t, clean, settings)
}

func TestABusyPortIsReportedBeforeMongoDBStarts(t *testing.T) {
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = busy.Close() }()

	dir := t.TempDir()
	err = Run(t.Context(), Options{Dir: dir, Environ: map[string]string{"SEKALI_LISTEN": busy.Addr().String()}})
	require.ErrorContains(t, err, "set SEKALI_LISTEN")
	require.NoDirExists(t, filepath.Join(dir, "mongodb"))
}
