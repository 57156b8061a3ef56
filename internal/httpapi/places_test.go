package httpapi

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/staffkey"
)

func bareServer() *Server {
	return NewServer(Config{
		Auth: auth.Config{Secret: testSecret}, Now: time.Now, Logger: slog.New(slog.DiscardHandler),
		Ready: func(context.Context) error { return nil },
	})
}

func TestEveryOpenRouteButTheProbesLimitsItsStrangers(t *testing.T) {
	for name, r := range bareServer().table {
		assert.Equal(t, r.who == anyone && !isProbe(r.path), r.strangers != nil, name)
	}
}

func TestAFullServerRefusesWhatCanBeRetriedAndAnswersItsProbes(t *testing.T) {
	token := bearerFor(t, "learner-1")
	for name, c := range map[string]struct {
		fill                  func(*server) bool
		method, path, bearing string
	}{
		"buyers":   {func(s *server) bool { return s.places.identified.TryAcquire(maxIdentified) }, "POST", "/api/enrollments", token},
		"keys":     {func(s *server) bool { return s.places.keyChecks.TryAcquire(maxKeyChecks) }, "GET", "/api/keys", "Bearer " + staffkey.Prefix},
		"webhooks": {func(s *server) bool { return s.places.webhooks.TryAcquire(maxWebhooks) }, "POST", "/webhooks/stripe", ""},
		"arrivals": {func(s *server) bool { return s.intake.arriving.TryAcquire(maxArriving) }, "POST", "/webhooks/whatsapp", ""},
	} {
		s := bareServer()
		require.True(t, c.fill(s.api))
		request, reply := httptest.NewRequestWithContext(t.Context(), c.method, c.path, strings.NewReader("{}")), httptest.NewRecorder()
		request.Header.Set("Authorization", c.bearing)
		s.Call(reply, request)
		assert.Equal(t, http.StatusServiceUnavailable, reply.Code, name)
		assert.NotEmpty(t, reply.Header().Get("Retry-After"), name)
		for _, probe := range []string{"/healthz", "/readyz"} {
			assert.Equal(t, http.StatusOK, (&rig{handler: s.Handler}).send("GET", probe).Code, name)
		}
	}
}

func TestSigningInTradesAVisitorsPlaceForAUsers(t *testing.T) {
	s := bareServer()
	s.Console().GET("/page", func(c echo.Context) error {
		require.False(t, s.api.places.consoleVisitors.TryAcquire(maxConsoleVisitors))
		_, err := s.Identify(t.Context(), c, strings.TrimPrefix(bearerFor(t, "staff-1"), "Bearer "))
		assert.True(t, s.api.places.consoleVisitors.TryAcquire(maxConsoleVisitors))
		assert.False(t, s.api.places.identified.TryAcquire(maxIdentified))
		return err
	})
	assert.Equal(t, http.StatusOK, (&rig{handler: s.Handler}).send("GET", "/console/page").Code)
	assert.True(t, s.api.places.identified.TryAcquire(maxIdentified))
}

// pipes is a listener on which synctest's clock can run.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func TestAStrangersUnfinishedBodyIsAwaitedBrieflyOrNotAtAll(t *testing.T) {
	for target, want := range map[string]struct {
		status int
		after  time.Duration
	}{
		"POST /webhooks/stripe": {http.StatusBadRequest, arrivalTimeout},
		"POST /api/enrollments": {http.StatusUnauthorized, 0},
		"GET /openapi.yaml":     {http.StatusOK, 0},
		"GET /readyz":           {http.StatusOK, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			s, listener, start := bareServer(), make(pipes), time.Now()
			go func() { _ = s.Serve(listener) }()
			defer func() { _ = s.Close() }()
			ours, theirs := net.Pipe()
			listener <- theirs

			_, err := fmt.Fprintf(ours, "%s HTTP/1.1\r\nHost: shop\r\nContent-Length: 2\r\n\r\n{", target)
			require.NoError(t, err)
			reply, err := http.ReadResponse(bufio.NewReader(ours), nil)
			require.NoError(t, err)
			assert.Equal(t, want.status, reply.StatusCode, target)
			assert.Equal(t, want.after, time.Since(start), target)
			_, _ = ours.Close(), reply.Body.Close()
		})
	}
}
