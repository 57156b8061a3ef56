package sandbox

import (
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/providers"
)

// ordersPath is where a developer plays the payer. No provider's API uses it.
const ordersPath = "/payer/orders"

// simulator is a simulated payment provider.
type simulator struct {
	*standIn
	provider sim.Provider
}

func startSimulator(name string) (*simulator, error) {
	provider, err := providers.New(name, time.Now)
	if err != nil {
		return nil, err
	}
	s := &simulator{provider: provider}
	mux := http.NewServeMux()
	mux.Handle("/", provider)
	mux.HandleFunc("GET "+ordersPath, s.listOrders)
	mux.HandleFunc("POST "+ordersPath+"/{reference}/pay", s.payOrder)
	s.standIn, err = startStandIn(name, mux, &provider.Shared().Webhooks, provider.Settings)
	return s, err
}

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
