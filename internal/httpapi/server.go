// Package httpapi is the JSON door.
//
// Every route is in one table that says who may call it. A handler sees only
// input that has been bound and validated, and every error leaves as a problem
// document whose status and retry advice come from one table. Tokens, bodies
// and query strings are never logged.
package httpapi

import (
	"context"
	"log/slog"
	"math"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/singleflight"

	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/importer"
	"github.com/sekali-dev/sekali/internal/metrics"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/outbox/whatsapp"
	"github.com/sekali-dev/sekali/internal/privacy"
	"github.com/sekali-dev/sekali/internal/ratelimit"
	"github.com/sekali-dev/sekali/internal/reconcile"
	"github.com/sekali-dev/sekali/internal/report"
	"github.com/sekali-dev/sekali/internal/staffkey"
	"github.com/sekali-dev/sekali/internal/voucher"
	"github.com/sekali-dev/sekali/internal/wallet"
)

const (
	// maxHeaderBytes leaves room for a token that lists many groups.
	maxHeaderBytes    = 32 << 10
	readHeaderTimeout = 5 * time.Second
	// readTimeout covers the headers and the body.
	readTimeout = 15 * time.Second
	// workTimeout is what a request may spend on anything but a provider.
	workTimeout = 8 * time.Second
	// gatewayCalls is the longest run of calls to a provider that a request waits
	// for: look up, prepare and charge. Cancelling and refunding take two.
	gatewayCalls = 3
	// replyTimeout is the client's time to take the reply.
	replyTimeout = 5 * time.Second
	// idleTimeout outlasts the 60 s of common load balancers, so that they do
	// not reuse a connection just as we close it.
	idleTimeout = 2 * time.Minute

	// burstSeconds is how many seconds of their rate a user may spend at once.
	burstSeconds = 2
	// A learner may have a provider asked recheckBurst times at once, and then once
	// in each recheckInterval.
	recheckBurst    = 5
	recheckInterval = 5 * time.Second
)

// EnrollFunc is the action behind POST /api/enrollments: EnrollLearner.
type EnrollFunc func(context.Context, enrollment.Request) (e *enrollment.Enrollment, replayed bool, err error)

// Config is what the API serves and how it guards it.
type Config struct {
	Enroll          EnrollFunc
	Courses         *course.Catalog
	Enrollments     *enrollment.Service
	Wallets         *wallet.Ledger
	Vouchers        *voucher.Book
	Outbox          *outbox.Outbox
	WhatsApp        *whatsapp.Sender
	Guard           *idempotency.Guard
	Reports         *report.Reports
	Reconciliations *reconcile.Service
	Keys            *staffkey.Keys
	Imports         *importer.Service
	Privacy         *privacy.Service
	// Zone is the business's time zone.
	Zone *time.Location
	// Ready reports whether the database can be reached.
	Ready func(context.Context) error

	Auth        auth.Config
	CORSOrigins []string
	// RateLimit is in requests per second and user. Zero turns it off.
	RateLimit float64
	// GatewayTimeout bounds one call to a provider.
	GatewayTimeout time.Duration

	Now    func() time.Time
	Logger *slog.Logger
	// Metrics may be nil, for a server whose counts nobody reads.
	Metrics *metrics.Metrics
	// Tracer is nil when traces are off.
	Tracer trace.Tracer
}

// gatewayTime is how long one request may spend with a provider.
func gatewayTime(callTimeout time.Duration) time.Duration { return gatewayCalls * callTimeout }

type server struct {
	Config
	binder   binder
	tokens   *auth.Verifier
	limiter  *ratelimit.Limiter
	rechecks *ratelimit.Limiter
	places   places
	intake   intake
	pings    singleflight.Group
}

// NewRouter returns a router with no routes that reads bodies and answers errors
// as the API does.
func NewRouter() *echo.Echo {
	e := echo.New()
	e.Binder = newBinder()
	e.HTTPErrorHandler = writeProblem
	return e
}

// NewServer returns the API with its size and time limits set. Its
// WriteTimeout is the longest that any request can last.
func NewServer(config Config) *Server {
	if config.Metrics == nil {
		config.Metrics = metrics.New()
	}
	s := &server{
		Config:   config,
		binder:   newBinder(),
		tokens:   auth.NewVerifier(config.Auth, config.Now),
		limiter:  ratelimit.New(config.RateLimit, int(math.Ceil(config.RateLimit*burstSeconds)), config.Now),
		rechecks: ratelimit.New(1/recheckInterval.Seconds(), recheckBurst, config.Now),
		places:   newPlaces(),
		intake:   newIntake(),
	}
	s.Enroll = s.countEnrollments(config.Enroll)

	e := NewRouter()
	e.Pre(middleware.RemoveTrailingSlash())
	e.Use(s.observe)
	if config.Tracer != nil {
		e.Use(s.trace)
	}
	e.Use(recoverPanic)
	if len(config.CORSOrigins) > 0 {
		e.Use(allowOrigins(config.CORSOrigins))
	}
	table := map[string]route{}
	for _, r := range s.routes() {
		table[r.method+" "+r.path] = r
		s.addSeries(r)
		e.Add(r.method, r.path, s.guard(r))
		if r.method == http.MethodGet {
			e.HEAD(r.path, s.guard(r))
		}
	}

	return &Server{api: s, router: e, table: table, Server: &http.Server{
		Handler:           e,
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: readHeaderTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      readTimeout + workTimeout + gatewayTime(config.GatewayTimeout) + replyTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(config.Logger.Handler(), slog.LevelWarn),
	}}
}
