package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/providers"
)

const (
	// ordersPath is where a developer plays the payer. No provider's API uses it.
	ordersPath = "/payer/orders"
	// deliveryPause is how long a webhook may wait in the simulator's queue.
	deliveryPause     = 100 * time.Millisecond
	readHeaderTimeout = 5 * time.Second
)

// simulator is a simulated provider on a loopback port.
type simulator struct {
	name, url string
	provider  sim.Provider
	server    *http.Server
}

func startSimulator(name string) (*simulator, error) {
	provider, err := providers.New(name, time.Now)
	if err != nil {
		return nil, err
	}
	// Whoever reaches this port can pay, so it never follows SEKALI_LISTEN.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the %s simulator: %w", name, err)
	}
	s := &simulator{name: name, url: baseURL(listener.Addr()), provider: provider}
	mux := http.NewServeMux()
	mux.Handle("/", provider)
	mux.HandleFunc("GET "+ordersPath, s.listOrders)
	mux.HandleFunc("POST "+ordersPath+"/{reference}/pay", s.payOrder)
	s.server = &http.Server{Handler: mux, ReadHeaderTimeout: readHeaderTimeout}
	go func() { _ = s.server.Serve(listener) }()
	return s, nil
}

func (s *simulator) stop() { _ = s.server.Close() }

func (s *simulator) listOrders(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, map[string][]string{"open": append([]string{}, s.provider.Open()...)})
}

func (s *simulator) payOrder(w http.ResponseWriter, r *http.Request) {
	reference := r.PathValue("reference")
	switch err := s.provider.Pay(reference, sim.Payment{}); {
	case err == nil:
		reply(w, http.StatusOK, map[string]string{"paid": reference})
	case errors.Is(err, sim.ErrNoSuchOrder):
		reply(w, http.StatusNotFound, map[string]string{"error": err.Error() + "; name it by the enrollment's provider_reference"})
	default:
		reply(w, http.StatusConflict, map[string]string{"error": err.Error()})
	}
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// deliverWebhooks sends each event to the API once, until ctx ends. The API's
// own polling covers one that is lost.
func (s *simulator) deliverWebhooks(ctx context.Context, apiURL string, logger *slog.Logger) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(deliveryPause):
		}
		for _, webhook := range s.provider.Shared().Webhooks.Take() {
			if _, err := webhook.Deliver(ctx, apiURL+"/webhooks/"+s.name); err != nil && ctx.Err() == nil {
				logger.Warn("the simulator could not deliver a webhook", "error", err)
			}
		}
	}
}
