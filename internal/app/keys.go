package app

import (
	"context"
	"time"

	"github.com/sekali-dev/sekali/internal/staffkey"
)

// WithKeys runs act on the keys alone, so that the first can be made before logins and
// providers are set up. It migrates the database, whose index keeps names apart.
func WithKeys(ctx context.Context, environ map[string]string, act func(*staffkey.Keys, *time.Location) error) error {
	database, err := LoadDatabase(environ)
	if err != nil {
		return err
	}
	// A mistake in any other setting is no concern of the keys'.
	settings, _ := parse[Settings](environ)
	zone, err := time.LoadLocation(settings.TimeZone)
	if err != nil {
		return mistake{"TIME_ZONE", "must name a zone, such as Asia/Jakarta"}
	}
	db, err := openDatabase(ctx, database)
	if err != nil {
		return err
	}
	defer db.Close()
	return act(staffkey.New(db, time.Now, zone), zone)
}
