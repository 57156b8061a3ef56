package testkit

import (
	"context"
	"crypto/rand"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/dev/token"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
)

const (
	// Lease is every instance's SEKALI_LEASE. It runs on the World's clock.
	Lease = 2 * time.Minute
	// gatewayTimeout runs in real time, and is long so that a held charge stays held.
	gatewayTimeout = time.Minute
)

// Tokens signs the bearer tokens that every instance accepts.
var Tokens = token.Issuer{Secret: rand.Text() + rand.Text(), Issuer: "testkit", Audience: "sekali"}

// Instance is one running Sekali. Its workers run only when a test says so.
type Instance struct {
	App *app.App
	// URL is where the users that As returns send their requests.
	URL string

	world  *World
	name   string
	server *http.Server
	client *http.Client
	proxy  *proxy
	life   life
	// working is shared by each request in hand, and by the act that KillAt runs.
	working sync.RWMutex
}

// Option changes how an instance is started.
type Option func(*config)

type config struct {
	settings                     map[string]string
	simulators                   []*Simulator
	fragile, standalone, sandbox bool
}

// Setting overrides one setting, such as SEKALI_RATE_LIMIT.
func Setting(name, value string) Option { return func(c *config) { c.settings[name] = value } }

// Fragile lets a test kill the instance, or cut it off from MongoDB.
func Fragile(c *config) { c.fragile = true }

// Standalone has MongoDB greet the instance as a server with no replica set does.
func Standalone(c *config) { c.fragile, c.standalone = true, true }

// Sandbox charges through the shipped sandbox gateway instead of the Provider.
func Sandbox(c *config) { c.sandbox = true }

// Start boots an instance on a loopback port until the test ends.
func (w *World) Start(options ...Option) *Instance {
	instance, err := w.TryStart(options...)
	require.NoError(w.t, err)
	return instance
}

// TryStart is Start for an instance that may refuse to.
func (w *World) TryStart(options ...Option) (*Instance, error) {
	c := config{settings: map[string]string{}}
	for _, option := range options {
		option(&c)
	}
	in := &Instance{world: w, name: w.name + rand.Text(), life: life{killed: make(chan struct{})}}
	environment := w.Settings()
	environment["SEKALI_MONGODB_URI"] = in.route(c)
	for _, simulator := range slices.Backward(c.simulators) {
		maps.Copy(environment, in.connect(simulator))
		environment["SEKALI_GATEWAY"] = simulator.Name
	}
	maps.Copy(environment, c.settings)
	settings, err := app.LoadSettings(environment)
	if err != nil {
		return nil, err
	}
	wiring := app.Options{Logger: w.logger(), Now: w.Clock.Now}
	if c.sandbox {
		w.sandboxed = true
	} else if len(c.simulators) == 0 {
		wiring.Gateways = []gateway.PaymentGateway{connection{Gateway: sandbox.New(), provider: w.Provider, step: in.step}}
	}
	if in.App, err = app.New(w.t.Context(), settings, wiring); err != nil {
		if in.proxy != nil {
			_ = in.proxy.listener.Close()
		}
		return nil, err
	}

	listener := Listen(w.t)
	in.URL = "http://" + listener.Addr().String()
	in.client = newClient(w.t)
	in.server = &http.Server{Handler: http.HandlerFunc(in.serve), ReadHeaderTimeout: time.Minute}
	go func() { _ = in.server.Serve(listener) }()
	w.t.Cleanup(in.close)
	return in, nil
}

func (in *Instance) serve(w http.ResponseWriter, r *http.Request) {
	in.working.RLock()
	defer in.working.RUnlock()
	in.App.Handler.ServeHTTP(w, r)
}

// close leaves nothing of the instance that could touch the database's next World.
func (in *Instance) close() {
	if in.proxy == nil {
		_ = in.server.Close()
		in.App.Close()
		return
	}
	in.Kill()
	// A dead instance's work takes seconds to give up on MongoDB. No test waits for
	// that, but the disconnection does: it would leave the driver spinning until then.
	go func() {
		in.working.Lock()
		defer in.working.Unlock()
		in.App.Close()
		// Until now the port had to stay ours, or it could have led to MongoDB again.
		_ = in.proxy.listener.Close()
	}()
}

// Settings is the environment of an instance of this World.
func (w *World) Settings() map[string]string {
	return map[string]string{
		"SEKALI_LISTEN":           "127.0.0.1:0",
		"SEKALI_MONGODB_URI":      shared.uri,
		"SEKALI_MONGODB_DATABASE": w.DB.Name(),
		"SEKALI_JWT_SECRET":       Tokens.Secret,
		"SEKALI_JWT_ISSUER":       Tokens.Issuer,
		"SEKALI_JWT_AUDIENCE":     Tokens.Audience,
		"SEKALI_GATEWAY":          "sandbox",
		"SEKALI_GATEWAY_TIMEOUT":  gatewayTimeout.String(),
		"SEKALI_LEASE":            Lease.String(),
		"SEKALI_RATE_LIMIT":       "0",
		// It would find what a test has lost on purpose.
		"SEKALI_DAILY_RECONCILIATION": "off",
		// A budget would never refill on a clock that stands still.
		"SEKALI_MIDTRANS_CALLS_PER_SECOND": "0",
		"SEKALI_XENDIT_CALLS_PER_SECOND":   "0",
		"SEKALI_STRIPE_CALLS_PER_SECOND":   "0",
	}
}

// route returns the instance's MongoDB URI, which names it to the server so
// that FailCommand can single it out.
func (in *Instance) route(c config) string {
	uri, err := url.Parse(shared.uri)
	require.NoError(in.world.t, err)
	query := uri.Query()
	query.Set("appName", in.name)
	if c.fragile {
		in.proxy = newProxy(in.world.t, uri.Host, in.step, c.standalone)
		uri.Host = in.proxy.listener.Addr().String()
		// Otherwise the driver would discover the server and go around the proxy.
		query.Set("directConnection", "true")
		query.Del("replicaSet")
	} else {
		// On a busy machine, a first handshake can outlast the usual wait for a primary.
		query.Set("serverSelectionTimeoutMS", "5000")
	}
	uri.Path, uri.RawQuery = "/", query.Encode()
	return uri.String()
}

// Work runs one pass of every worker.
func (in *Instance) Work() {
	in.world.t.Helper()
	require.NoError(in.world.t, in.App.RunOnce(in.world.t.Context()))
}

// WorkAfter lets time pass for the whole World, then runs the workers once.
func (in *Instance) WorkAfter(d time.Duration) {
	in.world.t.Helper()
	in.world.Clock.Advance(d)
	in.Work()
}

// Serve runs the instance as production does, workers included, until stop.
func (in *Instance) Serve(t testing.TB) (stop context.CancelFunc, stopped <-chan error) {
	t.Helper()
	listener := Listen(t)
	in.URL = "http://" + listener.Addr().String()
	ctx, stop := context.WithCancel(t.Context())
	return stop, Go(func() error { return in.App.Serve(ctx, listener) })
}
