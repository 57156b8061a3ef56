// Package xenditsim simulates Xendit's v3 payments, payment sessions, refunds,
// disputes and transaction list.
//
// It ignores idempotency keys: a repeated create or refund takes effect again,
// except that a card's reference is unique. Failures come inside a 200 or 201, the
// transaction list lags, wallets cannot be cancelled, and late money leaves its
// order closed. Only the statement costs more as orders accumulate.
package xenditsim

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bojanz/currency"
	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/money"
)

const (
	// ListLag is how long a row stays out of GET /transactions.
	ListLag = 5 * time.Second

	secretKey     = "xnd_development_simulator"
	callbackToken = "simulator-callback-token"
	apiVersion    = "2024-11-11"
	maxBodyBytes  = 1 << 16
)

// Simulator is one Xendit account.
type Simulator struct {
	sim.Core
	// FailRefunds makes new refunds fail inside their 200.
	FailRefunds atomic.Bool
	// TransactionsForbidden takes the permission Transaction Read from the key.
	TransactionsForbidden atomic.Bool
	// ReverseWonChargebacks lists a dispute that is won as one REVERSED chargeback, and
	// not as one out and one in. Xendit does not say which it does.
	ReverseWonChargebacks atomic.Bool

	mux *http.ServeMux

	mu          sync.Mutex
	orders      map[string]*order
	open        map[string]*order
	byReference map[string][]*order
	payments    map[string]*payment
	refunds     map[string]*refund
	disputes    map[string]*dispute
	statement   sim.Statement[*transaction]
	// attempts are the rows of the payments, by their own reference.
	attempts map[string][]row
}

var _ sim.Provider = (*Simulator)(nil)

// New returns an empty account that keeps time by now.
func New(now func() time.Time) *Simulator {
	s := &Simulator{
		Core: sim.Core{Now: now, Books: sim.Books{Now: now}, Channels: channelNames()}, mux: http.NewServeMux(),
		orders: map[string]*order{}, open: map[string]*order{}, byReference: map[string][]*order{},
		payments: map[string]*payment{}, refunds: map[string]*refund{}, disputes: map[string]*dispute{},
		attempts: map[string][]row{},
	}
	s.Faults.Throttled = throttled
	s.route("POST /v3/payment_requests", sim.OpCharge, s.createRequest)
	s.route("GET /v3/payment_requests/{id}", sim.OpLookup, s.getOrder)
	s.route("POST /v3/payment_requests/{id}/cancel", sim.OpCancel, s.cancelOrder)
	s.route("POST /sessions", sim.OpCharge, s.createSession)
	s.route("GET /sessions/{id}", sim.OpLookup, s.getOrder)
	s.route("POST /sessions/{id}/cancel", sim.OpCancel, s.cancelOrder)
	s.route("GET /v3/payments/{id}", sim.OpLookup, s.getPayment)
	s.route("POST /v3/refunds", sim.OpRefund, s.createRefund)
	s.route("GET /v3/refunds/{id}", sim.OpLookup, s.getRefund)
	s.route("GET /v3/refunds", sim.OpLookup, s.listRefunds)
	s.route("GET /v1/disputes", sim.OpLookup, s.listDisputes)
	s.route("GET /v1/disputes/{id}", sim.OpLookup, s.getDispute)
	lookUp, list := s.serve(sim.OpLookup, s.lookUpTransactions), s.serve(sim.OpStatement, s.listTransactions)
	s.mux.HandleFunc("GET /transactions", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("reference_id") {
			lookUp(w, r)
		} else {
			list(w, r)
		}
	})
	return s
}

func (s *Simulator) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// throttled says how long to wait in Xendit's own header, and not in Retry-After.
func throttled(w http.ResponseWriter, waitSeconds string) {
	w.Header().Set("Rate-Limit-Reset", waitSeconds+".00")
	failure(http.StatusTooManyRequests, "RATE_LIMIT_EXCEEDED", "The rate limit has been reached.").write(w)
}

// Settings implements sim.Provider.
func (*Simulator) Settings(baseURL string) map[string]string {
	return map[string]string{
		"SEKALI_XENDIT_SECRET_KEY":     secretKey,
		"SEKALI_XENDIT_CALLBACK_TOKEN": callbackToken,
		"SEKALI_XENDIT_API_URL":        baseURL,
		"SEKALI_RETURN_URL":            "https://shop.example/return",
	}
}

type object = map[string]any

type reply struct {
	status int
	body   any
}

func (r reply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	_ = json.NewEncoder(w).Encode(r.body)
}

func failure(status int, code, message string) reply {
	return reply{status, object{"error_code": code, "message": message}}
}

func invalid(message string) reply {
	return failure(http.StatusBadRequest, "API_VALIDATION_ERROR", message)
}

var notFound = failure(http.StatusNotFound, "DATA_NOT_FOUND", "There is no such object.")

func (s *Simulator) route(pattern string, op sim.Op, handler func(*http.Request, []byte) reply) {
	s.mux.HandleFunc(pattern, s.serve(op, handler))
}

// serve runs a handler under the lock, once the request has passed the checks that
// all routes share.
func (s *Simulator) serve(op sim.Op, handler func(*http.Request, []byte) reply) http.HandlerFunc {
	answer := func(r *http.Request) reply {
		if key, password, _ := r.BasicAuth(); key != secretKey || password != "" || s.Faults.KeyRevoked.Load() {
			return failure(http.StatusUnauthorized, "INVALID_API_KEY", "The API key is wrong.")
		}
		if strings.HasPrefix(r.URL.Path, "/v3/") && r.Header.Get("Api-Version") != apiVersion {
			return invalid("api-version must be " + apiVersion)
		}
		body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes))
		if err != nil || len(body) > 0 && r.Header.Get("Content-Type") != "application/json" {
			return invalid("The body must be JSON.")
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		return handler(r, body)
	}
	return s.Faults.Handle(op, func(w http.ResponseWriter, r *http.Request) { answer(r).write(w) })
}

func (s *Simulator) newID(prefix string) string {
	// Random, so that a restarted sandbox does not repeat an id that is stored.
	return prefix + "-" + uuid.NewString()
}

func (s *Simulator) notify(event string, data object) {
	s.send(object{"event": event, "business_id": "simulator", "created": s.Now().UTC(), "data": data})
}

func (s *Simulator) send(event object) {
	// Objects hold only strings, numbers and times, which always encode.
	body, _ := json.Marshal(event)
	s.Webhooks.Add(sim.Webhook{Header: http.Header{"X-Callback-Token": {callbackToken}}, Body: body})
}

// major writes an amount as Xendit does: a number of whole units.
func major(m money.Money) json.Number {
	amount, _ := currency.NewAmountFromInt64(m.Cents, m.Currency)
	return json.Number(strings.TrimSuffix(amount.Number(), ".00"))
}
