package stripe_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/gateway/stripe"
	"github.com/sekali-dev/sekali/internal/money"
)

// startStripeMock builds the pinned stripe-mock, and returns its URL.
func startStripeMock(t *testing.T) string {
	program := filepath.Join(t.TempDir(), "stripe-mock")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", program, "github.com/stripe/stripe-mock")
	build.Dir = "../../../scripts/tools/stripe-mock"
	output, err := build.CombinedOutput()
	require.NoError(t, err, string(output))

	// Without -https-addr it would listen for HTTPS on every interface.
	ctx, stop := context.WithCancel(t.Context())
	mock := exec.CommandContext(ctx, program, "-http-addr", "127.0.0.1:0", "-https-addr", "127.0.0.1:0")
	stdout, err := mock.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, mock.Start())
	t.Cleanup(func() {
		stop()
		_ = mock.Wait()
	})
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if address, ok := strings.CutPrefix(lines.Text(), "Listening for HTTP at address: "); ok {
			go func() { _, _ = io.Copy(io.Discard, stdout) }()
			return "http://" + address
		}
	}
	require.FailNow(t, "stripe-mock ended before it listened")
	return ""
}

type sentRequest struct {
	method, target, body string
	header               http.Header
}

func (r sentRequest) replay(t *testing.T, baseURL string) (status int, reply string) {
	request, err := http.NewRequestWithContext(t.Context(), r.method, baseURL+r.target, strings.NewReader(r.body))
	require.NoError(t, err)
	request.Header = r.header
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}

// everyRequest leads the adapter down each path that builds a request.
func everyRequest(t *testing.T) (sent []sentRequest) {
	var mu sync.Mutex
	w := newWorld(t, func(r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		mu.Lock()
		defer mu.Unlock()
		sent = append(sent, sentRequest{r.Method, r.RequestURI, string(body), r.Header.Clone()})
	})
	paid := w.paid()
	w.refund(paid, refundOf(paid.ProviderID, money.Rupiah(1000)))
	for range 100 {
		require.NoError(t, w.sim.RefundInDashboard(paid.Reference(), 100))
	}
	w.lookup(paid)
	w.Examine(t.Context())
	period := calendar.Period{From: paid.CreatedAt.Add(-time.Hour), Until: paid.CreatedAt.Add(time.Hour)}
	_, next, err := w.Statement(t.Context(), period, "")
	require.NoError(t, err)
	require.NotEmpty(t, next)
	_, _, err = w.Statement(t.Context(), period, next)
	require.NoError(t, err)
	w.charge(w.begin(sim.TokenDeclined))
	w.cancel(w.begin(sim.TokenChallenge))
	hosted := w.begin("")
	w.lookup(hosted)
	w.cancel(hosted)
	long := w.payment("")
	long.ExpiresAt = long.CreatedAt.AddDate(0, 0, 2)
	long.Email = "ani@example.com"
	w.charge(long)
	w.reconfigure(func(c *stripe.Config) { c.ReturnURL = "" })
	w.paid()
	mu.Lock()
	defer mu.Unlock()
	return sent
}

func TestStripeMockAcceptsEveryRequest(t *testing.T) {
	mockURL, sent := startStripeMock(t), everyRequest(t)
	routes, particulars := map[string]bool{}, regexp.MustCompile(`_sim\w+|\?.*`)
	for _, r := range sent {
		status, reply := r.replay(t, mockURL)
		assert.Equal(t, http.StatusOK, status, "%s %s %s: %s", r.method, r.target, r.body, reply)
		routes[r.method+" "+particulars.ReplaceAllString(r.target, "")] = true
	}
	assert.Len(t, routes, 15, "each route of the simulator is used: %v", routes)

	spoiled := sent[0]
	spoiled.body += "&no_such_field=1"
	status, _ := spoiled.replay(t, mockURL)
	assert.Equal(t, http.StatusBadRequest, status, "stripe-mock must be able to refuse")
}
