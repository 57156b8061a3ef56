package bench

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/midtranssim"
)

const (
	stalledClients = 2_000
	// stallTurns makes the stall outlast the default gateway timeout.
	stallTurns    = 8
	stallBarBytes = 256 << 20
	// retryAfter is the pause that a 202 and a 503 ask for.
	retryAfter = time.Second
)

// stall holds every call to a simulated Midtrans, behind the real adapter so that
// outbound connections count, while a crowd keeps retrying.
func (r *run) stall(ctx context.Context) error {
	provider := midtranssim.New(time.Now)
	remote := httptest.NewServer(provider)
	defer remote.Close()
	settings := map[string]string{"SEKALI_GATEWAY": "midtrans"}
	maps.Copy(settings, provider.Settings(remote.URL))
	srv, err := r.start(ctx, "stall", serverSpec{}, settings)
	if err != nil {
		return err
	}
	defer srv.stop()
	normal := r.newLoad(srv, 64, 1)
	if err := normal.prepare(ctx, side{}, false); err != nil {
		return err
	}
	before, _, err := normal.turn(ctx, r.Turn)
	if err != nil {
		return err
	}

	over := make(chan struct{})
	provider.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{Before: func() { <-over }} })
	length := stallTurns * r.Turn
	time.AfterFunc(length, func() { close(over) })
	refusals, err := r.newLoad(srv, stalledClients, 1).persist(ctx, time.Now().Add(length+replyTimeout))
	if err != nil {
		return err
	}
	after, _, err := normal.turn(ctx, r.Turn)
	if err != nil {
		return err
	}

	peak := srv.peakBytes()
	_, _ = fmt.Fprintf(r.Out, "\n%d connections against a gateway stalled for %s: peak %s (bar: under 256 MB, %s). ",
		stalledClients, length, megabytes(peak), verdict(peak > 0 && peak < stallBarBytes))
	if len(refusals) > 0 {
		_, _ = fmt.Fprintf(r.Out, "%d refusals with 503 took %s at the median. ", len(refusals), milliseconds(quantile(refusals, 0.5)))
	}
	_, _ = fmt.Fprintf(r.Out, "Every client ended paid. 64 clients got %.0f requests/s before and %.0f after.\n", before, after)
	return nil
}

// persist has each client retry one purchase until it is paid, and returns how
// long each refusal took.
func (l *load) persist(ctx context.Context, deadline time.Time) (refusals []time.Duration, err error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	var mu sync.Mutex
	err = l.each(ctx, l.clients, func(_ int, c *client) error {
		for p := l.newPurchase(); ; time.Sleep(retryAfter) {
			sent := time.Now()
			switch status, err := c.try(p); status {
			case http.StatusAccepted:
			case http.StatusServiceUnavailable:
				mu.Lock()
				refusals = append(refusals, time.Since(sent))
				mu.Unlock()
			default:
				return created(status, err)
			}
		}
	})
	return refusals, err
}
