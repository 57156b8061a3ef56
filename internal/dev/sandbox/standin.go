package sandbox

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
)

const (
	// deliveryPause is how long a webhook may wait in a simulator's queue.
	deliveryPause     = 100 * time.Millisecond
	readHeaderTimeout = 5 * time.Second
)

// standIn is a simulated outside service on a loopback port.
type standIn struct {
	name, url string
	// settings point Sekali at it.
	settings map[string]string
	webhooks *sim.Webhooks
	server   *http.Server
}

func startStandIn(name string, handler http.Handler, webhooks *sim.Webhooks, settings func(url string) map[string]string) (*standIn, error) {
	// Whoever reaches a simulator can pay, so its port never follows SEKALI_LISTEN.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the %s simulator: %w", name, err)
	}
	url, server := baseURL(listener.Addr()), &http.Server{Handler: handler, ReadHeaderTimeout: readHeaderTimeout}
	go func() { _ = server.Serve(listener) }()
	return &standIn{name: name, url: url, settings: settings(url), webhooks: webhooks, server: server}, nil
}

func startWhatsApp() (*standIn, error) {
	simulated := whatsappsim.New(time.Now)
	return startStandIn("whatsapp", simulated, &simulated.Webhooks, simulated.Settings)
}

func (s *standIn) stop() { _ = s.server.Close() }

// deliverWebhooks sends each event to the API once, until ctx ends.
func (s *standIn) deliverWebhooks(ctx context.Context, apiURL string, logger *slog.Logger) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(deliveryPause):
		}
		for _, webhook := range s.webhooks.Take() {
			if _, err := webhook.Deliver(ctx, apiURL+"/webhooks/"+s.name); err != nil && ctx.Err() == nil {
				logger.Warn("the simulator could not deliver a webhook", "simulator", s.name, "error", err)
			}
		}
	}
}
