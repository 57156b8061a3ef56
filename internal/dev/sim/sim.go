// Package sim is what the payment providers' simulators share: a journal of the
// money that moved, faults on demand, books that can lie, and a queue of webhooks.
//
// A simulator is written from its provider's documents and imports nothing from
// the adapter that it judges. Where the provider promises nothing, it does the
// most harmful thing that the documents allow.
package sim

import (
	"errors"
	"net/http"
	"time"

	"github.com/sekali-dev/sekali/internal/money"
)

// Card tokens that every simulator knows. Any other token pays.
const (
	TokenDeclined          = "tok_declined"
	TokenInsufficientFunds = "tok_insufficient_funds"
	// TokenChallenge leaves the payment pending on a 3-D Secure page.
	TokenChallenge = "tok_3ds"
)

// Why a payer's or a bank's act could not be simulated.
var (
	ErrNoSuchOrder = errors.New("the provider has no such order")
	ErrWrongState  = errors.New("the order's state does not allow that")
	ErrVoidURL     = errors.New("a later charge has taken the place of the one that the payer was sent to")
	ErrUnsupported = errors.New("this provider does not do that")
)

// Provider is one simulated provider: its API, and the people around it. Orders
// are named by Sekali's reference. Each act queues the webhooks that the provider
// would send. All methods are safe for concurrent use.
type Provider interface {
	http.Handler
	// Shared returns the journal, the books, the faults and the webhooks.
	Shared() *Core
	// Settings are the SEKALI_ variables that point the adapter at this simulator.
	Settings(baseURL string) map[string]string
	// FeeCents is the fee that the statement shows for a successful sum.
	FeeCents(kind Kind, cents int64) int64

	// Open lists the references of the orders that wait for their payer.
	Open() []string
	// Pay has the payer pay an open order.
	Pay(reference string, how Payment) error
	// Deny has an attempt to pay an open order denied. A hosted page stays open.
	Deny(reference string) error
	// Reverse has the bank take a paid order's money back.
	Reverse(reference string) error
	// RefundInDashboard has the merchant refund the order's first payment without going
	// through Sekali.
	RefundInDashboard(reference string, cents int64) error
	// FinishRefunds ends the order's pending refunds, one way or the other.
	FinishRefunds(reference string, succeed bool) error
	// ForgetKeys drops every idempotency key, as if their retention had passed.
	ForgetKeys()
}

// Payment is how a payer departs from the order. The zero value does not.
type Payment struct {
	// Amount is paid instead of the order's.
	Amount *money.Money
	// Late pays even though the order has expired or was cancelled.
	Late bool
	// Again pays an order that is already paid.
	Again bool
	// URL is the page or the QR image that the payer was given, and all that they can pay.
	// It matters where a second charge can take the first one's place. Empty pays whichever stands.
	URL string
	// Channel is the one of Core.Channels that the payer picks on a hosted page.
	Channel string
	// FeeCents is what the account adds to the payer's sum or, if negative, what a
	// promotion takes off it.
	FeeCents int64
}

// Core is embedded in each simulator.
type Core struct {
	Now func() time.Time
	// Channels are the ways to pay that the provider's hosted page offers.
	Channels []string
	Journal  Journal
	Books    Books
	Faults   Faults
	Webhooks Webhooks
}

// Shared implements part of Provider.
func (c *Core) Shared() *Core { return c }
