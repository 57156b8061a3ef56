// Package demo serves two sample pages beside the real API, with switches that
// cause the faults that make other clients charge twice.
//
// Each browser is a learner of its own. Anyone who reaches the port gets a token,
// so the data is temporary and the money is not real.
package demo

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/dev/sandbox"
	"github.com/sekali-dev/sekali/internal/dev/token"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/httpapi"
)

const (
	checkoutFile = "index.html"
	transferFile = "transfer.html"
	// slowDelay is what the slow_gateway switch adds to a charge or a transfer.
	slowDelay = 3 * time.Second
)

// Options connects a demo to its surroundings.
type Options struct {
	// Assets is the directory of the built pages.
	Assets string
	// Environ supplies the settings that the sandbox reads.
	Environ map[string]string
	// Out gets the address and the tokens; Log gets progress and warnings.
	Out, Log io.Writer
}

type server struct {
	assets   string
	api      *app.App
	issuer   token.Issuer
	learners *learners
	provider *provider
	// stall is the wait of a slow gateway.
	stall func()
}

// Run serves until ctx ends, and returns once everything has stopped.
func Run(ctx context.Context, opts Options) error {
	return run(ctx, opts, func() { time.Sleep(slowDelay) })
}

func run(ctx context.Context, opts Options, stall func()) error {
	for _, page := range []string{checkoutFile, transferFile} {
		if _, err := os.Stat(filepath.Join(opts.Assets, page)); err != nil {
			return fmt.Errorf("the pages are not built; run `make demo`, or name their directory with --assets: %w", err)
		}
	}
	s := &server{assets: opts.Assets, learners: newLearners(), stall: stall}
	s.provider = newProvider(s.slowDown)
	return sandbox.Run(ctx, sandbox.Options{
		Environ: opts.Environ, Log: opts.Log, LogLevel: slog.LevelWarn,
		Gateways: []gateway.PaymentGateway{s.provider},
		Ready: func(api *app.App, issuer token.Issuer, url string) error {
			s.api, s.issuer = api, issuer
			api.Handler = s.routes(api.Handler, slog.New(slog.NewJSONHandler(opts.Log, nil)))
			tokens, _ := sandbox.Tokens(issuer)
			_, err := fmt.Fprintf(opts.Out, "Demo: %[1]s\nAPI reference: %[1]s/docs\n\n%[2]s\nNo real money moves. Ctrl-C stops everything and deletes the data.\n", url, tokens)
			return err
		},
	})
}

func (s *server) routes(api http.Handler, logger *slog.Logger) http.Handler {
	pages := httpapi.NewRouter()
	pages.Use(logFailures(logger), s.identify)
	pages.GET("/", func(c echo.Context) error { return s.html(c, checkoutFile, nil) })
	pages.GET(transferPath, s.showTransfer)
	pages.POST(transferPath, s.postTransfer)
	pages.GET("/demo/session", s.session)
	pages.GET("/demo/state", s.state)
	pages.PUT("/demo/switches", s.setSwitches)
	pages.POST("/demo/pay", s.pay)

	mux := http.NewServeMux()
	mux.Handle("/", api)
	mux.Handle("GET /assets/", http.FileServer(http.Dir(s.assets)))
	for _, pattern := range []string{"/{$}", transferPath, "/demo/"} {
		mux.Handle(pattern, pages)
	}
	mux.Handle("POST /api/enrollments", s.network(api))
	mux.Handle("POST /api/transfers", s.network(api))
	mux.Handle("POST "+transferPath, s.network(pages))
	return mux
}

func (s *server) slowDown(learnerID string) {
	if l, known := s.learners.Get(learnerID); known && l.snapshot().SlowGateway {
		s.stall()
	}
}

// logFailures keeps the cause of an error that the browser is told nothing of.
func logFailures(logger *slog.Logger) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			err := next(c)
			if err != nil && fault.CodeOf(err) == "" && c.Request().Context().Err() == nil {
				logger.Warn("a request to the demo failed", "route", c.Path(), "error", err)
			}
			return err
		}
	}
}
