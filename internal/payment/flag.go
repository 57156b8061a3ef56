package payment

import (
	"time"

	"github.com/sekali-dev/sekali/internal/history"
)

// The reasons for a flag.
const (
	// Unresolved is a payment on which the provider gives no final word, or money
	// that it told of and will not confirm.
	Unresolved history.Reason = "unresolved"
	// AmountMismatch is a payment of another amount or currency than agreed.
	AmountMismatch history.Reason = "amount_mismatch"
	// RefundDue is money that came twice, for one order or one purchase, or too late to
	// be accepted.
	RefundDue history.Reason = "refund_due"
	// RefundUnresolved is a refund on which the provider gives no final word.
	RefundUnresolved history.Reason = "refund_unresolved"
	// RefundFailed is a refund that did not reach the learner.
	RefundFailed history.Reason = "refund_failed"
	// OverRefunded is more money gone back than came in, as when a refunded
	// payment is also charged back.
	OverRefunded history.Reason = "over_refunded"
	// Reinstated is money that came back after a reversal, as from a dispute won.
	Reinstated history.Reason = "reinstated"
)

// flag says why in the history too, each time.
func (p *Payment) flag(reason history.Reason, at history.Stamp, detail string) {
	p.History.Note(at, string(reason), detail)
	p.Flags.Raise(reason, at.Time)
}

// FlagIfOverdue makes what cannot be resolved visible to staff.
func (p *Payment) FlagIfOverdue(at history.Stamp, lease time.Duration) {
	since := p.ExpiresAt
	if !p.Charge.Accepted {
		since = p.CreatedAt
	}
	if p.AwaitsMoney() && !p.Flags.Has(Unresolved) && at.Time.Sub(since) >= unresolvedAfter(lease) {
		p.flag(Unresolved, at, "The provider has given no final word on this payment.")
	}
	overdue := p.refund(func(r Refund) bool {
		age := at.Time.Sub(r.CreatedAt)
		return r.Unanswered() && age >= unresolvedAfter(lease) || r.pending() && age >= slowestRefund
	})
	if overdue != nil && !p.Flags.Has(RefundUnresolved) {
		p.flag(RefundUnresolved, at, "The provider has given no final word on a refund of "+overdue.Amount.String()+".")
	}
}
