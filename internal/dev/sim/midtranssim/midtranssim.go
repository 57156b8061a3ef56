// Package midtranssim simulates Midtrans's Core and Snap APIs, with their bad
// habits: errors inside an HTTP 200, keys forgotten after five minutes, order ids
// that are free again once a transaction ends unpaid, status replies that do not
// repeat a QR code or a link, and transactions that their order id does not find.
//
// Time moves an order on only when the order is next touched, so a request costs
// the same however many orders there are.
package midtranssim

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/sim"
)

const (
	// ServerKey is the one merchant's key.
	ServerKey = "SB-Mid-server-simulated"

	// payerSite is where links for the payer point. The name can never resolve.
	payerSite    = "https://midtrans.test"
	keyLife      = 5 * time.Minute
	maxKeyLength = 46
	maxBodyBytes = 1 << 16
)

// Simulator is a sim.Provider.
type Simulator struct {
	sim.Core
	// Deactivated refuses every call, as for an account that Midtrans has closed.
	Deactivated atomic.Bool
	// OneRowPerTransaction has Export show a refund or a chargeback only as its
	// payment's status, and not as a row of its own. Midtrans does not say which it does.
	OneRowPerTransaction atomic.Bool

	routes *http.ServeMux

	mu           sync.Mutex
	orders       map[string]*order
	transactions map[string]*transaction
	pages        map[string]*order
	// opened holds every transaction, oldest first.
	opened []*transaction
	// maybeOpen holds every open order, and others until Open next prunes it.
	maybeOpen map[string]*order
	keys      map[string]remembered
	serial    int64
}

type object = map[string]any

// reply is an HTTP status and a JSON body.
type reply struct {
	status int
	body   object
}

type remembered struct {
	reply
	at time.Time
}

// New returns a simulator with no orders.
func New(now func() time.Time) *Simulator {
	s := &Simulator{
		Core: sim.Core{Now: now, Books: sim.Books{Now: now}, Channels: slices.Sorted(maps.Keys(channels))}, routes: http.NewServeMux(),
		orders: map[string]*order{}, transactions: map[string]*transaction{}, pages: map[string]*order{},
		maybeOpen: map[string]*order{}, keys: map[string]remembered{},
	}
	s.route("POST /v2/charge", sim.OpCharge, s.charge)
	s.route("GET /v2/{id}/status", sim.OpLookup, s.about(s.status))
	s.route("POST /v2/{id}/expire", sim.OpCancel, s.about(s.expire))
	s.route("POST /v2/{id}/deny", sim.OpCancel, s.about(s.denyChallenge))
	s.route("POST /v2/{id}/refund", sim.OpRefund, s.about(s.refund))
	s.route("POST /snap/v1/transactions", sim.OpCharge, s.openPage)
	s.route("POST /snap/v1/transactions/{id}/cancel", sim.OpCancel, s.closePage)
	s.routes.HandleFunc("POST /v2/{id}/cancel", func(w http.ResponseWriter, r *http.Request) {
		s.serve(s.kindOfCancel(r.PathValue("id")), s.about(s.cancel))(w, r)
	})
	return s
}

// ServeHTTP serves both APIs on one address.
func (s *Simulator) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.ServeHTTP(w, r) }

// Settings implements sim.Provider.
func (s *Simulator) Settings(baseURL string) map[string]string {
	return map[string]string{
		"SEKALI_MIDTRANS_SERVER_KEY": ServerKey,
		"SEKALI_MIDTRANS_API_URL":    baseURL,
		"SEKALI_MIDTRANS_SNAP_URL":   baseURL,
	}
}

// ForgetKeys implements sim.Provider. Order ids and refund keys are not
// idempotency keys, and stay.
func (s *Simulator) ForgetKeys() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.keys)
}

// call is a request, with the id in its path.
type call struct {
	id     string
	header http.Header
	body   []byte
}

// handler answers one call, under the lock.
type handler func(call) reply

func (s *Simulator) route(pattern string, op sim.Op, h handler) {
	s.routes.HandleFunc(pattern, s.serve(op, h))
}

func (s *Simulator) serve(op sim.Op, h handler) http.HandlerFunc {
	return s.Faults.Handle(op, func(w http.ResponseWriter, r *http.Request) {
		answer := s.answer(r, h)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(answer.status)
		_ = json.NewEncoder(w).Encode(answer.body)
	})
}

func (s *Simulator) answer(r *http.Request, h handler) reply {
	if user, password, _ := r.BasicAuth(); user != ServerKey || password != "" || s.Faults.KeyRevoked.Load() {
		return reply{http.StatusUnauthorized, refusal(401, "Unknown merchant server key").body}
	}
	if s.Deactivated.Load() {
		if strings.HasPrefix(r.URL.Path, "/snap/") {
			return snapRefusal(http.StatusGone, "The merchant's account is deactivated")
		}
		return refusal(410, "The merchant's account is deactivated")
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes))
	if err != nil {
		return refusal(413, "The body could not be read")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	c, key := call{r.PathValue("id"), r.Header, body}, r.Header.Get("Idempotency-Key")
	if key == "" || len(key) > maxKeyLength || r.Method != http.MethodPost {
		return h(c)
	}
	// A key gives its first success again, whatever the route or the body.
	if first, known := s.keys[key]; known && s.Now().Sub(first.at) < keyLife {
		return first.reply
	}
	answer := h(c)
	if code := answer.body["status_code"]; code == "200" || code == "201" {
		s.keys[key] = remembered{answer, s.Now()}
	}
	return answer
}

// refusal is a Core API error, which travels inside an HTTP 200.
func refusal(code int, message string) reply {
	return reply{http.StatusOK, object{"status_code": strconv.Itoa(code), "status_message": message}}
}
