// Package samples stores a month of made-up sales for a newcomer to look at.
//
// Invariants:
//   - Every record is made by the service that owns it, on a clock that runs through
//     the month, so an audit finds nothing.
//   - Payments belong to the sandbox gateway. Every instance has it, and it refunds
//     without remembering the payment, so staff can act on them after any restart.
//   - Who buys what is always the same. Only the dates follow the calendar.
//   - Nothing is sold to learner-1 to learner-9, and no limited seat is taken: the
//     manual's examples use those.
package samples

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/report"
)

const (
	days          = 30
	paymentWindow = time.Hour
)

// Config is what the samples are made from.
type Config struct {
	// Settings name the database, and must have WhatsApp receipts on.
	Settings app.Settings
	// Stock adds the courses and the voucher if they are missing. It is called at the
	// start of the month, so that nothing is sold before it exists.
	Stock func(context.Context, *app.App) error
	// Voucher is a code for any course, with no limits.
	Voucher string
}

// month is an agenda of acts, and what they act on.
type month struct {
	start, end time.Time
	voucher    string
	agenda     []act
	keys       int

	// clock is in Unix milliseconds, which is all that MongoDB keeps.
	clock    atomic.Int64
	api      *app.App
	provider *provider
	whatsApp *whatsappsim.Simulator
}

type act struct {
	at time.Time
	do func(context.Context) error
}

// Add stores the month that ends now, unless its first sale is there. So a month that
// was cut short stays short: going on with it would put old sales after the developer's own.
func Add(ctx context.Context, cfg Config) error {
	zone, err := time.LoadLocation(cfg.Settings.TimeZone)
	if err != nil {
		return fmt.Errorf("load the time zone: %w", err)
	}
	end := time.Now().In(zone)
	m := &month{start: end.AddDate(0, 0, -days), end: end, voucher: cfg.Voucher, provider: newProvider()}
	m.clock.Store(m.start.UnixMilli())
	m.whatsApp = whatsappsim.New(m.now)
	meta := httptest.NewServer(m.whatsApp)
	defer meta.Close()

	settings := cfg.Settings
	settings.WhatsAppAPIURL = m.whatsApp.Settings(meta.URL)["SEKALI_WHATSAPP_API_URL"]
	settings.PaymentWindow = paymentWindow
	// The troubles of the month are staged, and would alarm a reader of the log.
	m.api, err = app.New(ctx, settings, app.Options{Logger: slog.New(slog.DiscardHandler), Now: m.now, Gateways: []gateway.PaymentGateway{m.provider}})
	if err != nil {
		return err
	}
	defer m.api.Close()

	first := m.sell(m.start, purchase{learner: firstLearner, course: basics, method: card})
	begun, err := m.api.Enrollments.List(ctx, enrollment.Filter{LearnerID: learnerID(firstLearner), Key: first.key}, mongodb.PageRequest{Limit: 1})
	if err != nil || len(begun.Items) > 0 {
		return err
	}
	if err := cfg.Stock(ctx, m.api); err != nil {
		return err
	}
	m.planEverydaySales()
	m.planUnpaidOrders()
	m.planStaffWork()
	m.planWallets()
	m.planTroubles()
	// Totals that an earlier run has kept know nothing of rows recorded in their past.
	return errors.Join(m.play(ctx), m.api.DB.Collection(report.TotalsCollection).Drop(ctx))
}

func (m *month) now() time.Time { return time.UnixMilli(m.clock.Load()) }

// daysAgo is a time of day in the business's zone.
func (m *month) daysAgo(n, hour, minute int) time.Time {
	return time.Date(m.end.Year(), m.end.Month(), m.end.Day()-n, hour, minute, 0, 0, m.end.Location())
}

func (m *month) plan(at time.Time, do func(context.Context) error) {
	m.agenda = append(m.agenda, act{at, do})
}

// play does one act at a time, because lists run in the order in which records were made.
func (m *month) play(ctx context.Context) error {
	slices.SortStableFunc(m.agenda, func(a, b act) int { return a.at.Compare(b.at) })
	for _, a := range m.agenda {
		m.clock.Store(a.at.UnixMilli())
		if err := a.do(ctx); err != nil {
			return fmt.Errorf("play %s: %w", a.at.Format(time.DateTime), err)
		}
	}
	return nil
}
