// Package sandbox runs all of Sekali on a developer's machine.
//
// It moves no real money and touches no real data: the database, Redis, token
// and provider settings of the environment, which may be production's, are
// ignored. The API stops before its MongoDB and its simulators, so charges in
// flight are recorded.
package sandbox

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/dev/launch"
	"github.com/sekali-dev/sekali/internal/dev/token"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

// Options connects a sandbox to its surroundings.
type Options struct {
	// Dir keeps the database and the token secret between runs. If it is empty,
	// both are temporary.
	Dir string
	// Gateway names a provider whose real adapter runs against its simulator.
	// Empty means the sandbox gateway, which pays at once.
	Gateway string
	// Sales adds a month of sample sales, once for each database.
	Sales bool
	// Environ supplies the address to listen on and other tuning settings.
	Environ map[string]string
	// Out gets the tokens and the request to try; Log gets progress and the API's log.
	Out, Log io.Writer
	// LogLevel is the least that the API logs.
	LogLevel slog.Level
	// Gateways replace the one that Gateway names.
	Gateways []gateway.PaymentGateway
	// Ready replaces the welcome. It is called just before the API is served at url.
	Ready func(api *app.App, issuer token.Issuer, url string) error
}

// DefaultDir does not depend on the working directory, so an installed
// sekali-dev finds its data from anywhere.
func DefaultDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a place for the sandbox's data: %w", err)
	}
	return filepath.Join(cache, "sekali", "sandbox"), nil
}

// Run serves until ctx ends, and returns once everything has stopped.
func Run(ctx context.Context, opts Options) error {
	issuer, err := loadIssuer(opts.Dir)
	if err != nil {
		return err
	}
	whatsApp, err := startWhatsApp()
	if err != nil {
		return err
	}
	defer whatsApp.stop()
	var simulated *simulator
	if opts.Gateway != "" && opts.Gateway != sandbox.Name {
		if simulated, err = startSimulator(opts.Gateway); err != nil {
			return err
		}
		defer simulated.stop()
	}
	// A bad setting or a busy port should be reported before a long download.
	settings, err := loadSettings(opts.Environ, issuer, whatsApp.settings, simulated)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", settings.Listen)
	if err != nil {
		return fmt.Errorf("%w; stop what is running there, or set SEKALI_LISTEN to another host:port", err)
	}
	defer func() { _ = listener.Close() }()

	storage := launch.Options{Progress: opts.Log}
	if opts.Dir != "" {
		storage.DataDir = filepath.Join(opts.Dir, "mongodb")
	} else {
		// A server given by its URI may hold a sandbox that is being kept.
		settings.MongoDBDatabase += "_" + rand.Text()
	}
	server, err := launch.MongoDB(ctx, storage)
	if err != nil {
		return err
	}
	defer server.Stop()

	settings.MongoDBURI = server.URI
	logger := slog.New(slog.NewJSONHandler(opts.Log, &slog.HandlerOptions{Level: opts.LogLevel}))
	api, err := app.New(ctx, settings, app.Options{Logger: logger, Gateways: opts.Gateways})
	if err != nil {
		return err
	}
	defer api.Close()
	if opts.Dir == "" {
		defer func() {
			_ = api.DB.Collection(idempotency.IntentsCollection).Database().Drop(context.WithoutCancel(ctx))
		}()
	}

	if opts.Sales {
		addSampleSales(ctx, settings, logger)
	}
	if err := stock(ctx, api); err != nil {
		return err
	}
	featured, err := api.Courses.Get(ctx, featuredID)
	if err != nil {
		return err
	}
	if opts.Ready != nil {
		err = opts.Ready(api, issuer, baseURL(listener.Addr()))
	} else {
		err = welcome(opts, listener.Addr(), issuer, featured, simulated)
	}
	if err != nil {
		return err
	}
	delivering, stop := context.WithCancel(ctx)
	defer stop()
	go whatsApp.deliverWebhooks(delivering, baseURL(listener.Addr()), logger)
	if simulated != nil {
		go simulated.deliverWebhooks(delivering, baseURL(listener.Addr()), logger)
	}
	return api.Serve(ctx, listener)
}
