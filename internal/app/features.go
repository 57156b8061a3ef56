package app

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/httpapi"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/importer"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/metrics"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/outbox/events"
	"github.com/sekali-dev/sekali/internal/outbox/whatsapp"
	"github.com/sekali-dev/sekali/internal/payment/processor"
	"github.com/sekali-dev/sekali/internal/privacy"
	"github.com/sekali-dev/sekali/internal/reconcile"
	"github.com/sekali-dev/sekali/internal/report"
	"github.com/sekali-dev/sekali/internal/staffkey"
	"github.com/sekali-dev/sekali/internal/voucher"
	"github.com/sekali-dev/sekali/internal/wallet"
)

// wireFeatures builds every feature over a.DB.
func (a *App) wireFeatures(s Settings, options Options) (err error) {
	if a.zone, err = time.LoadLocation(s.TimeZone); err != nil {
		return fmt.Errorf("load the time zone: %w", err)
	}
	leases := lease.Config{Term: s.Lease, CallTimeout: s.GatewayTimeout, Now: options.Now, Logger: options.Logger, Metrics: a.Metrics}
	a.Outbox = outbox.New(a.DB, leases)
	var eventsErr, whatsAppErr error
	a.Events, eventsErr = events.New(a.Outbox, s.events())
	a.WhatsApp, whatsAppErr = whatsapp.New(a.Outbox, s.whatsApp())
	if err := errors.Join(eventsErr, whatsAppErr); err != nil {
		return err
	}
	a.Courses = course.NewCatalog(a.DB, options.Now, a.zone)
	a.Wallets = wallet.NewLedger(a.DB, wallet.Config{Now: options.Now, TransfersOff: !isOn(s.Transfers)})
	a.Vouchers = voucher.NewBook(a.DB, options.Now, a.zone)
	movements := journal.New(a.DB)
	a.Enrollments = enrollment.NewService(enrollment.Config{
		Config: processor.Config{
			DB:             a.DB,
			Gateways:       options.Gateways,
			Balance:        a.Wallets.Gateway(),
			CallsPerSecond: s.callsPerSecond(),
			Config:         leases,
		},
		Courses:       a.Courses,
		Vouchers:      a.Vouchers,
		Journal:       movements,
		Outbox:        a.Outbox,
		Events:        a.Events,
		WhatsApp:      a.WhatsApp,
		PaymentWindow: s.PaymentWindow,
		MaxOpenOrders: s.MaxOpenOrders,
		Zone:          a.zone,
		ExpiringDays:  s.ExpiringDays,
	})
	a.reports = report.New(a.DB, movements, a.Enrollments, a.Wallets, options.Now, a.zone)
	a.Reconciliations = reconcile.New(reconcile.Config{
		DB: a.DB, Enrollments: a.Enrollments, Journal: movements, Gateways: options.Gateways, Zone: a.zone, Config: leases,
	})
	a.Keys = staffkey.New(a.DB, options.Now, a.zone)
	a.Imports = importer.New(importer.Config{DB: a.DB, Enrollments: a.Enrollments, Courses: a.Courses, Zone: a.zone, Config: leases})
	a.Privacy = privacy.New(privacy.Config{
		DB: a.DB, Enrollments: a.Enrollments, Journal: movements, Wallets: a.Wallets, Vouchers: a.Vouchers, Outbox: a.Outbox,
		Guard: a.Guard, Reconciliations: a.Reconciliations, Imports: a.Imports, Now: options.Now,
	})
	a.Metrics.AddReconciliations(options.Now, options.Logger, a.Reconciliations.LastGood())
	backlogs := map[string]metrics.Measure{}
	for _, b := range slices.Concat(a.Enrollments.Backlogs(), a.Outbox.Backlogs(), a.Reconciliations.Backlogs()) {
		backlogs[b.Kind] = b.Measure
	}
	a.Metrics.AddBacklogs(options.Now, options.Logger, backlogs)
	return nil
}

// wireGuard does not dial Redis. No payment depends on it, so nor does the start.
func (a *App) wireGuard(s Settings, options Options) (err error) {
	var store idempotency.Store = idempotency.NewMongoStore(a.DB, options.Now)
	if s.RedisURL != "" {
		if a.redis, err = idempotency.NewRedisStore(s.RedisURL); err != nil {
			return err
		}
		store = a.redis
	}
	a.Guard = idempotency.NewGuard(idempotency.GuardConfig{
		Store:     store,
		LockTerm:  httpapi.LockTerm(s.GatewayTimeout),
		Retention: s.IdempotencyTTL,
		Logger:    options.Logger,
	})
	return nil
}
