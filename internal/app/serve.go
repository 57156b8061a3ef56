package app

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/sekali-dev/sekali/internal/tracing"
)

// Serve runs the workers and answers HTTP on the listener until ctx ends. It
// then takes no more work and waits for the requests and charges in flight, for
// as long as one request may last. An App serves once.
func (a *App) Serve(ctx context.Context, listener net.Listener) error {
	stopMetrics, err := a.serveMetrics()
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	// Metrics outlast the drain, so that the last requests can still be scraped.
	defer stopMetrics()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	var running sync.WaitGroup
	for _, w := range a.workers {
		running.Go(func() { w.loop(tracing.ForJobs(ctx, a.tracer), a.logger) })
	}
	a.server.Handler = a.Handler
	failed := make(chan error, 1)
	running.Go(func() { failed <- a.server.Serve(listener) })
	a.logger.Info("listening", "address", listener.Addr().String())

	select {
	case err := <-failed:
		stop()
		return errors.Join(fmt.Errorf("serve HTTP: %w", err), a.drain(&running))
	case <-ctx.Done():
		return a.drain(&running)
	}
}

func (a *App) drain(running *sync.WaitGroup) error {
	a.logger.Info("shutting down")
	limit := a.server.WriteTimeout
	done := make(chan error, 1)
	go func() {
		err := a.server.Shutdown(context.Background())
		running.Wait()
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(limit):
		cutOff := fmt.Errorf("work was still running %s after shutdown began: the next instance will recover it", limit)
		return errors.Join(cutOff, a.server.Close())
	}
}
