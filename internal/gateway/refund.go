package gateway

import (
	"time"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
)

// Refund is an order to give back all or part of one receipt.
type Refund struct {
	// Reference names the refund on the wire.
	Reference string
	// ProviderID is the RefundReport.ID, once one has been recorded.
	ProviderID string
	ReceiptID  string
	Amount     money.Money
	// Full is true if Amount is the whole receipt.
	Full   bool
	Reason string
	// Channel is the receipt's, or empty if it was not recorded.
	Channel string
	// Age is how long after the receipt the refund was asked for.
	Age time.Duration
}

// refundNamespace must never change: providers know stored refunds by it.
var refundNamespace = uuid.MustParse("b83e7a14-95c2-4f6d-8e07-1d4a6c2f9b58")

// RefundReference names on the wire the refund that a user's key asks for.
func RefundReference(owner string, key idempotency.Key) string {
	return reference(refundNamespace, owner, key)
}

// RefundStatus is where a refund stands.
type RefundStatus string

// The refund statuses. A bank may still fail a refund that had succeeded.
const (
	RefundPending   RefundStatus = "pending"
	RefundSucceeded RefundStatus = "succeeded"
	RefundFailed    RefundStatus = "failed"
)

// RefundReport is what a provider said about a refund at one moment.
type RefundReport struct {
	Status RefundStatus
	// ID is the same in every report of this refund. It is empty only when the
	// provider turned the request away and made no refund.
	ID string
	// Reference is ours if we asked for the refund, and anything otherwise.
	Reference string
	// ReceiptID may be left empty for a payment's first receipt.
	ReceiptID string
	Amount    money.Money
	// At is when the money went back, or zero if the provider gives no time.
	At time.Time
	// Reason is the provider's short code for a failure, for staff.
	Reason string
	// NeverPossible says that no earlier send can have made the refund either.
	NeverPossible bool
	// Setup is why the request was turned away, if that is for the business to mend.
	Setup *SetupFault
}
