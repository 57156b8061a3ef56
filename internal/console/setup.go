package console

import (
	"context"
	"net/http"
	"time"

	"github.com/sekali-dev/sekali/internal/doctor"
)

// checkTimeout ends the doctor's checks before the server gives the request up.
const checkTimeout = 25 * time.Second

// Setup is what the instance was started with.
type Setup struct {
	// Providers are those that have a key. New payments go to the first.
	Providers        []string
	Events, WhatsApp bool
	// Check runs those of the doctor's checks that open no order.
	Check func(context.Context) ([]doctor.Line, error)
}

func (v *visit) setup() error { return v.show(v.setupPage(nil, false)) }

// check is a POST, since it calls the providers.
func (v *visit) check() error {
	if !v.checking.TryLock() {
		return v.refuse(http.StatusTooManyRequests, v.t("The checks are running already. Try again in half a minute.", "Pemeriksaan sedang berjalan. Coba lagi setengah menit lagi."))
	}
	defer v.checking.Unlock()
	ctx, cancel := context.WithTimeout(v.c.Request().Context(), checkTimeout)
	defer cancel()
	lines, err := v.Setup.Check(ctx)
	return v.show(v.setupPage(lines, err != nil))
}

func (v *visit) setupFacts() (all []fact) {
	for i, name := range v.Setup.Providers {
		switch {
		case i == 0:
			all = append(all, fact{label: v.way(name), value: v.t("Takes new payments", "Menerima pembayaran baru")})
		case name != "sandbox":
			all = append(all, fact{label: v.way(name), value: v.t("Follows its earlier payments", "Memantau pembayaran lamanya")})
		}
	}
	state := map[bool]string{true: v.t("Set up", "Sudah diatur"), false: v.t("Not set up", "Belum diatur")}
	return append(all,
		fact{label: v.t("Events for your platform", "Event untuk platform Anda"), value: state[v.Setup.Events]},
		fact{label: v.t("WhatsApp", "WhatsApp"), value: state[v.Setup.WhatsApp]},
		fact{label: v.t("Time zone", "Zona waktu"), value: v.Zone.String()},
	)
}
