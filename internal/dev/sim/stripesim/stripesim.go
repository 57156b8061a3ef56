// Package stripesim simulates the part of Stripe's API that takes one-off card
// payments: PaymentIntents, Checkout Sessions, refunds, disputes and the balance.
//
// It keeps Stripe's awkward habits. Idempotency keys last a day and replay a 500
// as faithfully as a success, a declined intent stays payable, and cancelling an
// intent wipes its last error. Only the statement costs more as orders pile up.
package stripesim

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/money"
)

// LiveKey is a key of the same account in live mode.
const LiveKey = "sk_live_simulator"

const (
	secretKey     = "sk_test_simulator"
	webhookSecret = "whsec_simulator"
	// pagesURL is under a reserved name: the simulator serves no pages.
	pagesURL = "https://checkout.stripe.test/"
	// referenceField is the metadata key by which orders are named.
	referenceField = "sekali_reference"
)

// Simulator implements sim.Provider.
type Simulator struct {
	sim.Core
	// FailNext has the next POST do nothing and answer 500, which its key then
	// replays. A sim.Fault's ServerError is stored too, but comes after the effect.
	FailNext atomic.Bool
	// Indonesian makes the account one in Indonesia, which takes no cards.
	Indonesian atomic.Bool

	routes *http.ServeMux

	mu       sync.Mutex
	keys     map[string]*keyUse
	intents  map[string]*intent
	sessions map[string]*session
	orders   map[string]*order
	// waiting holds the references that may be open, so Open need not scan all.
	waiting map[string]bool

	statement          sim.Statement[source]
	settlementCurrency string
	exchangeRate       float64
}

// order is the newest intent or session that was made for a reference.
type order struct {
	intent  *intent
	session *session
}

// object is a JSON object on the wire.
type object = map[string]any

// New returns a simulator with no orders.
func New(now func() time.Time) *Simulator {
	s := &Simulator{
		routes: http.NewServeMux(), keys: map[string]*keyUse{}, intents: map[string]*intent{},
		sessions: map[string]*session{}, orders: map[string]*order{}, waiting: map[string]bool{},
	}
	// Apple Pay, Google Pay and Link are cards too, on a page that offers only cards.
	s.Now, s.Books.Now, s.Channels = now, now, []string{"card"}
	s.route("GET /v1/account", sim.OpLookup, s.readAccount)
	for _, path := range []string{"payment_intents", "checkout/sessions", "charges"} {
		s.route("GET /v1/"+path, sim.OpLookup, emptyList)
	}
	s.route("POST /v1/payment_intents", sim.OpPrepare, s.createIntent)
	s.route("POST /v1/payment_intents/{id}/confirm", sim.OpCharge, byID(s.intents, s.confirmIntent))
	s.route("POST /v1/payment_intents/{id}/cancel", sim.OpCancel, byID(s.intents, s.cancelIntent))
	s.route("GET /v1/payment_intents/{id}", sim.OpLookup, byID(s.intents, s.readIntent))
	s.route("POST /v1/checkout/sessions", sim.OpCharge, s.createSession)
	s.route("POST /v1/checkout/sessions/{id}/expire", sim.OpCancel, byID(s.sessions, s.expireSession))
	s.route("GET /v1/checkout/sessions/{id}", sim.OpLookup, byID(s.sessions, s.readSession))
	s.route("POST /v1/refunds", sim.OpRefund, s.createRefund)
	s.route("GET /v1/refunds", sim.OpLookup, s.listRefunds)
	s.route("GET /v1/disputes", sim.OpLookup, s.listDisputes)
	s.route("GET /v1/balance_transactions", sim.OpStatement, s.listBalanceTransactions)
	return s
}

func (s *Simulator) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.ServeHTTP(w, r) }

// Settings implements sim.Provider.
func (s *Simulator) Settings(baseURL string) map[string]string {
	return map[string]string{
		"SEKALI_STRIPE_SECRET_KEY":     secretKey,
		"SEKALI_STRIPE_WEBHOOK_SECRET": webhookSecret,
		"SEKALI_STRIPE_API_URL":        baseURL,
		"SEKALI_RETURN_URL":            "https://shop.example/return",
	}
}

func (s *Simulator) newID(prefix string) string {
	// Random, so that a restarted sandbox does not repeat an id that is stored.
	return prefix + "_sim" + rand.Text()
}

// emit queues an event, signed at the simulator's present time.
func (s *Simulator) emit(kind string, about object) {
	now := s.Now().Unix()
	body := encode(object{
		"id": s.newID("evt"), "object": "event", "api_version": "2024-06-20", "created": now,
		"type": kind, "livemode": false, "data": object{"object": about},
	})
	mac := hmac.New(sha256.New, []byte(webhookSecret))
	_, _ = fmt.Fprintf(mac, "%d.%s", now, body)
	s.Webhooks.Add(sim.Webhook{Header: http.Header{"Stripe-Signature": {fmt.Sprintf("t=%d,v1=%x", now, mac.Sum(nil))}}, Body: body})
}

func encode(o object) []byte {
	body, err := json.Marshal(o)
	if err != nil {
		panic(err)
	}
	return body
}

// scale is the fraction that turns Stripe's unit into ISO 4217's.
func scale(currency string) (times, over int64) {
	switch strings.ToLower(currency) {
	case "isk":
		return 1, 100
	case "mga":
		return 100, 1
	}
	return 1, 1
}

func toUnits(cents int64, currency string) int64 {
	times, over := scale(currency)
	return cents * over / times
}

func toCents(units int64, currency string) int64 {
	times, over := scale(currency)
	return units * times / over
}

func (s *Simulator) entry(kind sim.Kind, in *intent, units int64) sim.Entry {
	amount := money.Money{Cents: toCents(units, in.currency), Currency: strings.ToUpper(in.currency)}
	return sim.Entry{Kind: kind, Reference: in.reference, Amount: amount, At: s.Now()}
}

func (s *Simulator) journal(kind sim.Kind, in *intent, units int64) {
	s.Journal.Add(s.entry(kind, in, units))
}

func metadata(reference string) object {
	if reference == "" {
		return object{}
	}
	return object{referenceField: reference}
}

// expands reports whether the request asks for the field to be a whole object.
func expands(form url.Values, field string) bool {
	within := func(path string) bool { return path == field || strings.HasPrefix(path, field+".") }
	for name, values := range form {
		if strings.HasPrefix(name, "expand[") && slices.ContainsFunc(values, within) {
			return true
		}
	}
	return false
}
