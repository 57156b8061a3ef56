// Package payment is the state of one payment: its money, its refunds and its flags.
//
// Invariants:
//   - Every change is a pure function of the payment and its arguments. Nothing here
//     reads a clock, a database or a provider, or knows of courses, seats or access.
//   - Applying the same news again changes nothing.
//   - Only the provider's word, or staff's on a flag, ends a payment. The exception
//     is Supersede, which leaves the provider still to be told.
//   - Movements are only ever appended.
package payment

import (
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
)

// Status is where a payment stands.
type Status string

// The payment statuses.
const (
	Pending           Status = "pending"
	Paid              Status = "paid"
	Failed            Status = "failed"
	Expired           Status = "expired"
	Cancelled         Status = "cancelled"
	PartiallyRefunded Status = "partially_refunded"
	Refunded          Status = "refunded"
	Reversed          Status = "reversed"
)

// Payment is what one payer owes under one key, and all that came of it. It is
// stored inline in the document of its sale, whose id it shares.
type Payment struct {
	ID        string          `bson:"_id"`
	LearnerID string          `bson:"learner_id"`
	Key       idempotency.Key `bson:"idempotency_key"`
	Email     string          `bson:"email,omitempty"`
	Amount    money.Money     `bson:",inline"`

	Status      Status              `bson:"payment_status"`
	FailureCode fault.Code          `bson:"failure_code,omitempty"`
	NextAction  *gateway.NextAction `bson:"next_action,omitempty"`
	Charge      Charge              `bson:"payment"`
	Movements   []Movement          `bson:"movements,omitempty"`
	Refunds     []Refund            `bson:"refunds,omitempty"`
	Flags       history.Flags       `bson:"flags,omitempty"`
	History     history.Log         `bson:"history"`

	ReceiptDetails []ReceiptDetail `bson:"receipt_details,omitempty"`
	// Leads are the provider's ids by which later lookups may find the payment.
	Leads  []string `bson:"leads,omitempty"`
	Doubts []Doubt  `bson:"doubts,omitempty"`
	// FirstPaidWith is the receipt that paid for the sale before another took its place.
	FirstPaidWith string `bson:"first_paid_with,omitempty"`
	// DuplicateOf is the payment that had already paid for the same purchase. It is
	// set for as long as a refund is due for that reason.
	DuplicateOf string `bson:"duplicate_of,omitempty"`
	// LeftOpen marks a superseded payment that its provider has yet to close.
	LeftOpen bool `bson:"left_open,omitempty"`

	// FirstOpenedAt is when the earliest of the payments that this one replaces was opened.
	FirstOpenedAt time.Time `bson:"first_opened_at,omitempty"`

	CreatedAt time.Time `bson:"created_at"`
	ExpiresAt time.Time `bson:"expires_at"`
	PaidAt    time.Time `bson:"paid_at,omitempty"`
}

// Charge is a payment's standing with its provider.
type Charge struct {
	// Gateway is empty when there was nothing to pay.
	Gateway    string         `bson:"gateway,omitempty"`
	Reference  string         `bson:"reference,omitempty"`
	ProviderID string         `bson:"provider_id,omitempty"`
	Method     gateway.Method `bson:"method"`
	// Accepted is set once the provider is known to have the charge, which from
	// then on is never sent again.
	Accepted bool `bson:"accepted,omitempty"`
	// PaidWith is the receipt that paid for the sale.
	PaidWith string `bson:"paid_with,omitempty"`
	// KnownAs is every name that the provider may use for the payment or its parts.
	// The first is the reference, even with nothing to pay: a retry is found by it.
	KnownAs []string `bson:"known_as,omitempty"`
	// CancelledBy is the user who asked to cancel, whether or not it worked.
	CancelledBy string    `bson:"cancelled_by,omitempty"`
	CancelledAt time.Time `bson:"cancelled_at,omitempty"`
	// ClosedAt is when the payment expired or was cancelled.
	ClosedAt time.Time `bson:"closed_at,omitempty"`
}

// ForGateway is the payment as its provider needs it.
func (p Payment) ForGateway(description string) gateway.Payment {
	out := gateway.Payment{
		LearnerID: p.LearnerID, Key: p.Key, Amount: p.Amount, Method: p.Charge.Method,
		Description: description, Email: p.Email, CreatedAt: p.CreatedAt, ExpiresAt: p.ExpiresAt,
		ProviderID: p.Charge.ProviderID, Leads: p.Leads, Outflows: p.outflows(),
	}
	for _, receipt := range p.receipts() {
		out.ReceiptIDs = append(out.ReceiptIDs, receipt.ID)
	}
	for _, r := range p.Refunds {
		if r.pending() && (r.SentBy != "" || r.ProviderID != "") {
			out.Refunds = append(out.Refunds, p.GatewayRefund(r))
		}
	}
	return out
}

// Clone returns a copy that can be changed without changing p.
func (p Payment) Clone() Payment {
	p.Movements, p.Flags, p.History = slices.Clone(p.Movements), slices.Clone(p.Flags), slices.Clone(p.History)
	p.Refunds, p.Charge.KnownAs = slices.Clone(p.Refunds), slices.Clone(p.Charge.KnownAs)
	p.ReceiptDetails, p.Leads, p.Doubts = slices.Clone(p.ReceiptDetails), slices.Clone(p.Leads), slices.Clone(p.Doubts)
	return p
}
