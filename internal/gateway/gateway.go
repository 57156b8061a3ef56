// Package gateway is what Sekali needs from a payment provider.
//
// An adapter keeps no state and touches no database. It returns a Report only
// for what the provider said for certain. Any error means that the outcome is
// unknown: money may have moved. Errors are logged, so they never hold a
// credential or a card token.
package gateway

import (
	"context"
	"net/http"
	"time"

	"github.com/sekali-dev/sekali/internal/money"
)

// PaymentGateway collects payments through one provider.
type PaymentGateway interface {
	// Name is stored with each payment, which stays with this provider for good.
	Name() string

	// Check refuses, with a fault.Invalid, a method or an amount that the
	// provider cannot take. It makes no network call.
	Check(method Method, amount money.Money) error

	// Charge sends the payment once, with no retry of its own. A refusal that
	// certainly moved no money, and never will, is a Declined report, with Setup
	// if the business is at fault and not the payer.
	Charge(ctx context.Context, payment Payment) (Report, error)

	// Lookup asks for the payment's present state, with its refunds and
	// reversals, and changes nothing. What it fetches by an id from a Notice it
	// must check to belong to this payment.
	Lookup(ctx context.Context, payment Payment) (Report, error)

	// Cancel stops an unpaid payment from being paid and reports the state it
	// is in afterwards, which is Paid if the payer was quicker.
	Cancel(ctx context.Context, payment Payment) (Report, error)

	// Deduplicates says whether a second Charge of a payment that Lookup cannot
	// find is certain not to collect twice, even if the first is still on its way.
	Deduplicates(payment Payment) bool

	// CheckRefund refuses, with fault.RefundNotSupported, a refund that the
	// provider is known not to make. It makes no network call.
	CheckRefund(payment Payment, refund Refund) error

	// Refund sends the refund once, with no retry of its own. A refusal of the
	// request is a RefundFailed report with no ID.
	Refund(ctx context.Context, payment Payment, refund Refund) (RefundReport, error)

	// DeduplicatesRefund says whether sending again a refund that Lookup does not
	// list is certain not to pay it twice, this long after it was first sent.
	DeduplicatesRefund(sinceSent time.Duration) bool
}

// Notifier is a PaymentGateway whose provider sends webhooks.
type Notifier interface {
	// ReadWebhook checks the provider's proof on the raw bytes, and refuses a bad
	// one with fault.InvalidSignature. A genuine event about nothing that could be
	// a payment of ours gives a Notice with no Reference and no ProviderID.
	ReadWebhook(header http.Header, body []byte) (Notice, error)
}

// Notice is a webhook, reduced to a prompt to call Lookup. Nothing is settled on
// its word: most providers do not sign a status, and none sends them in order.
type Notice struct {
	// EventID is the same for each delivery of one event.
	EventID string `bson:"event_id"`
	// Reference is the payment's, if the event gives it.
	Reference string `bson:"reference,omitempty"`
	// ProviderID is a Report.ProviderID or Receipt.ID, if the event gives one.
	ProviderID string `bson:"provider_id,omitempty"`
	// RefundID is the RefundReport.ID, if the event is about a refund.
	RefundID string `bson:"refund_id,omitempty"`
	// Outflow says that the event may be about money leaving, which no polling
	// would find if the provider's status lagged it. A RefundID implies as much.
	Outflow bool `bson:"outflow,omitempty"`
	// Announces is the money that the event says has moved, if it says so. Staff
	// are told if no Lookup bears it out.
	Announces Announcement `bson:"announces,omitempty"`
	// SignedCents is the sum that the provider's signature covers, where that
	// signature also says that the payment succeeded. Only with it may an adapter
	// take ProviderID for this payment's when the provider's reply does not say so.
	// A reconciliation sets it too, for a Line whose id a signed notification or
	// finance has tied to the payment.
	SignedCents int64 `bson:"signed_cents,omitempty"`
}

// IsOutflow reports whether the notice is of a refund or a reversal.
func (n Notice) IsOutflow() bool { return n.Outflow || n.RefundID != "" }

// Direction is the way that money moved, as the business sees it.
type Direction string

// The directions. In is a receipt, Out is a refund or a reversal, and Back is one of
// those undone.
const (
	In   Direction = "in"
	Out  Direction = "out"
	Back Direction = "back"
)

// Announcement is a webhook's word that a sum moved. The zero value is none.
type Announcement struct {
	Direction Direction `bson:"direction"`
	// ID is the Receipt.ID or RefundReport.ID under which a Lookup would show the
	// sum. If the event does not give it, any sum in that direction bears it out.
	ID string `bson:"id,omitempty"`
	// Of is set if the event does not say whether there was any money to move. It
	// then announces a sum only if this receipt is recorded.
	Of string `bson:"of,omitempty"`
}

// IsZero reports whether nothing is announced.
func (a Announcement) IsZero() bool { return a.Direction == "" }
