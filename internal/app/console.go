package app

import (
	"context"
	"io"

	"github.com/sekali-dev/sekali/internal/console"
	"github.com/sekali-dev/sekali/internal/doctor"
	"github.com/sekali-dev/sekali/internal/httpapi"
	"github.com/sekali-dev/sekali/internal/session"
)

func (a *App) addConsole(api *httpapi.Server, s Settings, options Options) {
	setup := console.Setup{
		Events: s.events().URL != "", WhatsApp: s.whatsApp().Token != "",
		Check: func(ctx context.Context) ([]doctor.Line, error) {
			c := checkup{Doctor: doctor.New(io.Discard, s.GatewayTimeout), s: s}
			err := c.run(ctx, false)
			return c.Lines, err
		},
	}
	for _, g := range options.Gateways {
		setup.Providers = append(setup.Providers, g.Name())
	}
	console.Add(console.Config{
		API: api, DB: a.DB, Sessions: session.New(a.DB, options.Now), Setup: setup, Zone: a.zone, Now: options.Now,
		Courses: a.Courses, Enrollments: a.Enrollments, Wallets: a.Wallets, Vouchers: a.Vouchers, Outbox: a.Outbox,
		Reports: a.reports, Reconciliations: a.Reconciliations, Keys: a.Keys, Imports: a.Imports, Privacy: a.Privacy,
	})
}
