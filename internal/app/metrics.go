package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	// scrapeTimeout is what Prometheus gives a scrape by default.
	scrapeTimeout = 10 * time.Second
	// scrapeIdleTimeout keeps a connection from one scrape to the next.
	scrapeIdleTimeout = 2 * time.Minute
	// scrapeGrace is how long a scrape in flight may delay the exit.
	scrapeGrace = time.Second
)

// serveMetrics answers on SEKALI_METRICS_LISTEN, if that is set, until stop.
func (a *App) serveMetrics() (stop func(), err error) {
	if a.metricsListen == "" {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", a.metricsListen)
	if err != nil {
		return nil, fmt.Errorf("set SEKALI_METRICS_LISTEN to a free address of this host, other than SEKALI_LISTEN: %w", err)
	}
	server := &http.Server{
		Handler:      a.Metrics.Handler(),
		ReadTimeout:  scrapeTimeout,
		WriteTimeout: scrapeTimeout,
		IdleTimeout:  scrapeIdleTimeout,
		ErrorLog:     slog.NewLogLogger(a.logger.Handler(), slog.LevelWarn),
	}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		// Payments go on without metrics, and Prometheus sees the target go down.
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			a.logger.Error("metrics are no longer served", "error", err)
		}
	}()
	a.logger.Info("serving metrics", "metrics_address", listener.Addr().String())
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), scrapeGrace)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
		<-stopped
	}, nil
}
