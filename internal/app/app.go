// Package app reads the settings, wires the features together and runs them.
//
// An App exists only over a database that has transactions and every unique
// index. Production, the sandbox and the tests all start through New.
package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	driver "go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.opentelemetry.io/otel/trace"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/httpapi"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/importer"
	"github.com/sekali-dev/sekali/internal/metrics"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/outbox/events"
	"github.com/sekali-dev/sekali/internal/outbox/whatsapp"
	"github.com/sekali-dev/sekali/internal/privacy"
	"github.com/sekali-dev/sekali/internal/reconcile"
	"github.com/sekali-dev/sekali/internal/report"
	"github.com/sekali-dev/sekali/internal/staffkey"
	"github.com/sekali-dev/sekali/internal/tracing"
	"github.com/sekali-dev/sekali/internal/tracing/otlp"
	"github.com/sekali-dev/sekali/internal/voucher"
	"github.com/sekali-dev/sekali/internal/wallet"
)

// Options replace what an App takes from its surroundings. All are optional.
type Options struct {
	Logger *slog.Logger
	Now    func() time.Time
	// Gateways replace the configured ones. New payments go to the first.
	Gateways []gateway.PaymentGateway
	// Enroll replaces EnrollLearner, so that another design can be measured behind
	// the same routes, auth and logging.
	Enroll httpapi.EnrollFunc
}

// App is one instance of the service.
type App struct {
	// Handler may be wrapped before Serve is called.
	Handler         http.Handler
	DB              *mongodb.DB
	Courses         *course.Catalog
	Enrollments     *enrollment.Service
	Wallets         *wallet.Ledger
	Vouchers        *voucher.Book
	Outbox          *outbox.Outbox
	Events          *events.Sender
	WhatsApp        *whatsapp.Sender
	Guard           *idempotency.Guard
	Metrics         *metrics.Metrics
	Reconciliations *reconcile.Service
	Keys            *staffkey.Keys
	Imports         *importer.Service
	Privacy         *privacy.Service

	zone    *time.Location
	reports *report.Reports
	redis   *idempotency.RedisStore
	server  *http.Server
	workers []worker
	logger  *slog.Logger
	// metricsListen is empty when metrics are not served.
	metricsListen string
	// tracer is nil when traces are off.
	tracer     trace.Tracer
	stopTraces func()
}

// New connects, migrates and wires an App from settings that LoadSettings has
// accepted. It starts no worker and opens no port.
func New(ctx context.Context, settings Settings, options Options) (*App, error) {
	options.Logger = cmp.Or(options.Logger, slog.Default())
	if options.Now == nil {
		options.Now = time.Now
	}
	if len(options.Gateways) == 0 {
		options.Gateways = configuredGateways(settings, options.Now)
	}
	tracer, stopTraces, err := otlp.Start(ctx, settings.tracesEndpoint, options.Logger)
	if err != nil {
		return nil, err
	}
	var monitored []*driver.ClientOptions
	if tracer != nil {
		monitored = append(monitored, mongodb.Traced())
	}
	db, err := openDatabase(ctx, settings.Database, monitored...)
	if err != nil {
		stopTraces()
		return nil, err
	}

	a := &App{DB: db, Metrics: metrics.New(), logger: options.Logger, metricsListen: settings.MetricsListen, tracer: tracer, stopTraces: stopTraces}
	if err := errors.Join(a.wireGuard(settings, options), a.wireFeatures(settings, options)); err != nil {
		a.Close()
		return nil, err
	}
	api := a.newServer(settings, options)
	if isOn(settings.Console) {
		a.addConsole(api, settings, options)
	}
	a.server = api.Server
	a.Handler = a.server.Handler
	a.workers = a.newWorkers(settings)
	return a, nil
}

func (a *App) newServer(settings Settings, options Options) *httpapi.Server {
	if options.Enroll == nil {
		options.Enroll = a.Enrollments.EnrollLearner
	}
	return httpapi.NewServer(httpapi.Config{
		Enroll:          options.Enroll,
		Courses:         a.Courses,
		Enrollments:     a.Enrollments,
		Wallets:         a.Wallets,
		Vouchers:        a.Vouchers,
		Outbox:          a.Outbox,
		WhatsApp:        a.WhatsApp,
		Guard:           a.Guard,
		Reports:         a.reports,
		Reconciliations: a.Reconciliations,
		Keys:            a.Keys,
		Imports:         a.Imports,
		Privacy:         a.Privacy,
		Zone:            a.zone,
		Metrics:         a.Metrics,
		Tracer:          a.tracer,
		Ready:           a.DB.Ping,
		Auth:            settings.auth(),
		CORSOrigins:     settings.CORSOrigins,
		RateLimit:       settings.RateLimit,
		GatewayTimeout:  settings.GatewayTimeout,
		Now:             options.Now,
		Logger:          options.Logger,
	})
}

func openDatabase(ctx context.Context, settings Database, more ...*driver.ClientOptions) (*mongodb.DB, error) {
	db, err := mongodb.Connect(ctx, settings.MongoDBURI, settings.MongoDBDatabase, more...)
	if err != nil {
		return nil, err
	}
	if err := Migrate(ctx, db); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// RunOnce makes one pass of every worker.
func (a *App) RunOnce(ctx context.Context) error {
	errs := make([]error, len(a.workers))
	for i, w := range a.workers {
		_, errs[i] = w.pass(tracing.ForJobs(ctx, a.tracer))
	}
	return errors.Join(errs...)
}

// Close sends the last spans and drops the database connections. Call it after Serve has returned.
func (a *App) Close() {
	a.stopTraces()
	if a.redis != nil {
		_ = a.redis.Close()
	}
	a.DB.Close()
}
