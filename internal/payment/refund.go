package payment

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
)

// maxRefunds bounds the refunds that can be asked of one payment.
const maxRefunds = 50

// Refund is money given back, or on its way back. It lives in its payment, so
// that one version check keeps the sum of refunds within what was paid.
type Refund struct {
	ID string `bson:"id"`
	// By is the user who asked, or "provider" for a refund made in its dashboard,
	// which has no key and no reference.
	By         string          `bson:"by"`
	Key        idempotency.Key `bson:"idempotency_key,omitempty"`
	Reference  string          `bson:"reference,omitempty"`
	ProviderID string          `bson:"provider_id,omitempty"`
	ReceiptID  string          `bson:"receipt_id"`
	Amount     money.Money     `bson:",inline"`
	Reason     string          `bson:"reason,omitempty"`
	// Manual marks money that finance sent back outside the provider.
	Manual bool `bson:"manual,omitempty"`

	Status        gateway.RefundStatus `bson:"status"`
	FailureReason string               `bson:"failure_reason,omitempty"`
	// SentBy is the lease holder that first sent it. It is saved before the call,
	// so a refund without one has certainly never reached the provider.
	SentBy      string    `bson:"sent_by,omitempty"`
	SentAt      time.Time `bson:"sent_at,omitempty"`
	CreatedAt   time.Time `bson:"created_at"`
	CompletedAt time.Time `bson:"completed_at,omitempty"`
}

// RefundedCents is the sum of the refunds that succeeded.
func (p Payment) RefundedCents() (cents int64) {
	for _, r := range p.Refunds {
		if r.Status == gateway.RefundSucceeded {
			cents += r.Amount.Cents
		}
	}
	return cents
}

// refund returns the first refund that matches, or nil.
func (p *Payment) refund(match func(Refund) bool) *Refund {
	if i := slices.IndexFunc(p.Refunds, match); i >= 0 {
		return &p.Refunds[i]
	}
	return nil
}

// HasPendingRefund reports whether some refund has yet to succeed or fail.
func (p Payment) HasPendingRefund() bool { return p.refund(Refund.pending) != nil }

// HasUnansweredRefund reports whether the provider has yet to acknowledge some refund.
func (p Payment) HasUnansweredRefund() bool { return p.refund(Refund.Unanswered) != nil }

// RefundOf returns the refund that a movement belongs to, or else the zero Refund.
func (p Payment) RefundOf(m Movement) Refund {
	if r := p.refund(func(r Refund) bool { return m.OfRefund() && r.movementID() == m.ID }); r != nil {
		return *r
	}
	return Refund{}
}

// RefundByID returns nil if there is no such refund.
func (p Payment) RefundByID(id string) *Refund {
	return p.refund(func(r Refund) bool { return r.ID == id })
}

// movementID is the provider's id, or ours for a manual refund.
func (r Refund) movementID() string { return cmp.Or(r.ProviderID, r.ID) }

func (r Refund) pending() bool { return r.Status == gateway.RefundPending }

// Unanswered reports whether the provider has yet to acknowledge the refund.
func (r Refund) Unanswered() bool { return r.pending() && r.ProviderID == "" }

// ApplyRefund folds in a provider's report of one refund, ours or not.
func (p *Payment) ApplyRefund(report gateway.RefundReport, at history.Stamp) {
	byID := func(r Refund) bool { return report.ID != "" && r.ProviderID == report.ID }
	byReference := func(r Refund) bool {
		return report.Reference != "" && r.Reference == report.Reference && r.ProviderID == ""
	}
	// A refund first seen without our reference can turn out to be ours.
	if seen, ours := p.refund(byID), p.refund(byReference); seen != nil && ours != nil && seen.Reference == "" {
		ours.ProviderID, ours.Status, ours.Amount, ours.CompletedAt = seen.ProviderID, seen.Status, seen.Amount, seen.CompletedAt
		duplicate := seen.ID
		p.Refunds = slices.DeleteFunc(p.Refunds, func(r Refund) bool { return r.ID == duplicate })
	}
	r := cmp.Or(p.refund(byID), p.refund(byReference))
	if r == nil {
		if report.ID == "" || len(p.Movements) == 0 {
			return
		}
		p.Refunds = append(p.Refunds, Refund{
			ID: p.dashboardRefundID(report.ID), By: history.Provider, ReceiptID: cmp.Or(report.ReceiptID, p.mainReceipt()),
			Status: gateway.RefundPending, CreatedAt: at.Time,
		})
		r = &p.Refunds[len(p.Refunds)-1]
	}
	if r.ProviderID == "" && report.ID != "" {
		// The provider has it, whatever an earlier refusal seemed to say.
		r.ProviderID, r.Status = report.ID, gateway.RefundPending
		if report.Amount.Cents > 0 {
			r.Amount = report.Amount
		}
		p.knownAs(report.ID)
	}
	switch {
	case r.pending() && report.Status == gateway.RefundSucceeded:
		p.completeRefund(r, report.At, at)
	case r.Status != gateway.RefundFailed && report.Status == gateway.RefundFailed:
		p.failRefund(r, report.Reason, at)
	}
	if p.refund(Refund.pending) == nil {
		p.Flags.Clear(RefundUnresolved)
	}
}

// dashboardRefundID is our id for a refund that we did not ask for.
func (p *Payment) dashboardRefundID(providerID string) string {
	return uuid.NewSHA1(uuid.Nil, []byte(p.ID+":"+providerID)).String()
}

func (p *Payment) completeRefund(r *Refund, paidAt time.Time, at history.Stamp) {
	p.move(Movement{Kind: KindRefund, ID: r.movementID(), ReceiptID: r.ReceiptID, Amount: r.Amount.Negated(), At: paidAt}, at)
	r.Status, r.FailureReason, r.CompletedAt = gateway.RefundSucceeded, "", at.Time
	p.History.Note(at, "refund_succeeded", r.Amount.String())
	if p.failuresMadeGood() {
		p.Flags.Clear(RefundFailed)
	}
	p.coverWithSpare(r.ReceiptID, at)
	p.restate(r.ReceiptID, at)
}

// failuresMadeGood reports whether each refund that failed while the flag has been up
// was asked for again, or has nothing left of its receipt to give back. A second try
// that failed too is judged in place of the first.
func (p *Payment) failuresMadeGood() bool {
	used := make([]bool, len(p.Refunds))
failures:
	for i, failed := range p.Refunds {
		if failed.Status != gateway.RefundFailed || failed.CompletedAt.Before(p.Flags.Since(RefundFailed)) || p.kept(failed.ReceiptID) <= 0 {
			continue
		}
		for j, again := range p.Refunds {
			same := again.ReceiptID == failed.ReceiptID && again.Amount == failed.Amount
			if same && j > i && !used[j] && !again.pending() && !again.CreatedAt.Before(failed.CompletedAt) {
				used[j] = true
				continue failures
			}
		}
		return false
	}
	return true
}

// failRefund also covers a bank that sends a refund back weeks later. The money
// is recorded as returned, and staff are told.
func (p *Payment) failRefund(r *Refund, reason string, at history.Stamp) {
	if r.Status == gateway.RefundSucceeded {
		p.move(Movement{Kind: KindRefundReturned, ID: r.movementID(), ReceiptID: r.ReceiptID, Amount: r.Amount, At: at.Time}, at)
		p.restate(r.ReceiptID, at)
	}
	r.Status, r.FailureReason, r.CompletedAt = gateway.RefundFailed, reason, at.Time
	p.flag(RefundFailed, at, r.Amount.String()+" did not reach the learner. "+reason)
}

// GatewayRefund is one of the refunds as the provider needs it.
func (p Payment) GatewayRefund(r Refund) gateway.Refund {
	receipt, _ := p.receipt(r.ReceiptID)
	return gateway.Refund{
		Reference: r.Reference, ProviderID: r.ProviderID, ReceiptID: r.ReceiptID,
		Amount: r.Amount, Full: receipt.Amount == r.Amount, Reason: r.Reason,
		Channel: p.Detail(r.ReceiptID).Channel, Age: r.CreatedAt.Sub(receipt.At),
	}
}
