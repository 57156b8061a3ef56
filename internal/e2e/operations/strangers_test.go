package operations

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// crowd is callers with no token. They call the handler itself, so that no deadline of a
// connection can let them go before the test has looked.
type crowd struct {
	t       *testing.T
	api     *testkit.Instance
	running sync.WaitGroup
	// events has 0 for each caller that has stalled, and the status of each that has not.
	events chan int
	leave  chan struct{}
}

// gather sends n requests, and counts their events once each has one. Those that
// stalled stay until disperse is called or the test ends.
func gather(t *testing.T, api *testkit.Instance, n int, send func(*crowd)) (events map[int]int, disperse func()) {
	t.Helper()
	c := &crowd{t: t, api: api, events: make(chan int, 2*n), leave: make(chan struct{})}
	disperse = sync.OnceFunc(func() {
		close(c.leave)
		c.running.Wait()
	})
	t.Cleanup(disperse)
	events = map[int]int{}
	for range n {
		c.running.Go(func() { send(c) })
		events[<-c.events]++
	}
	return events, disperse
}

// Read is the end of a body, which never comes.
func (c *crowd) Read([]byte) (int, error) {
	c.events <- 0
	<-c.leave
	return 0, io.ErrUnexpectedEOF
}

// postUnfinished leaves out the last byte.
func (c *crowd) postUnfinished(path string, body []byte) {
	request := httptest.NewRequestWithContext(c.t.Context(), http.MethodPost, path, io.MultiReader(bytes.NewReader(body[1:]), c))
	request.ContentLength = int64(len(body))
	reply := httptest.NewRecorder()
	c.api.App.Handler.ServeHTTP(reply, request)
	c.events <- reply.Code
}

// slowReader takes no reply but a refusal.
type slowReader struct {
	*httptest.ResponseRecorder
	crowd *crowd
}

func (r slowReader) Write([]byte) (int, error) {
	if r.Code == http.StatusOK {
		return r.crowd.Read(nil)
	}
	r.crowd.events <- r.Code
	return 0, io.ErrClosedPipe
}

// requireBusinessAsUsual sells a course, and has the provider's webhook settle it.
func requireBusinessAsUsual(t *testing.T, provider *testkit.Simulator, api *testkit.Instance) {
	t.Helper()
	buyer := api.As(testkit.NewKey())
	for _, path := range []string{"/healthz", "/readyz", "/api/courses"} {
		require.Equal(t, http.StatusOK, buyer.Send(http.MethodGet, path, "").Status, path)
	}
	id := buyer.Enroll(testkit.QRISOrder()).Pending(t).ID
	require.NoError(t, provider.Pay(provider.Open()[0], sim.Payment{}))
	provider.Deliver(api, provider.Webhooks())
	require.Equal(t, sekali.PaymentStatusPaid, buyer.StatusOf(t, id))
}

func TestUnfinishedBodiesHoldUpNoSaleProbeOrWebhook(t *testing.T) {
	const callers = 4200
	_, provider, api := simulatedShop(t)
	for _, path := range []string{"/webhooks/xendit", "/console/sign-in"} {
		events, disperse := gather(t, api, callers, func(c *crowd) { c.postUnfinished(path, make([]byte, 100)) })
		assert.Equal(t, map[int]int{0: callers}, events, path)
		requireBusinessAsUsual(t, provider, api)
		disperse()
	}
}

// It runs alone because it weighs the whole process.
func TestLargeUnfinishedBodiesShareABudgetThatOrdinaryWebhooksDoNotNeed(t *testing.T) {
	const callers, fit, mebibyte = 600, 32, 1 << 20
	_, provider, api := simulatedShop(t)
	body := make([]byte, mebibyte)
	// The second round shows that the first gave its room back.
	for _, path := range []string{"/webhooks/xendit", "/webhooks/whatsapp"} {
		before := liveHeap()
		events, disperse := gather(t, api, callers, func(c *crowd) { c.postUnfinished(path, body) })
		assert.Equal(t, map[int]int{0: fit, http.StatusServiceUnavailable: callers - fit}, events, path)
		assert.Less(t, liveHeap()-before, int64((fit+8)*mebibyte), path)
		requireBusinessAsUsual(t, provider, api)
		disperse()
	}
}

func TestSlowReadersTurnAwayOnlyTheirLike(t *testing.T) {
	_, provider, api := simulatedShop(t)
	for path, fit := range map[string]int{"/api/courses": 1024, "/console/sign-in": 256, "/openapi.yaml": 128} {
		events, _ := gather(t, api, fit+1, func(c *crowd) {
			api.App.Handler.ServeHTTP(slowReader{httptest.NewRecorder(), c}, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		})
		assert.Equal(t, map[int]int{0: fit, http.StatusServiceUnavailable: 1}, events, path)
	}
	requireBusinessAsUsual(t, provider, api)
}
