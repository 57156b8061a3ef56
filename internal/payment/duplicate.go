package payment

import (
	"cmp"
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/history"
)

// awaitingPayer is the line in a history at which the payer was told how to pay.
const awaitingPayer = "awaiting_payer"

// Stands reports whether money paid for the sale, and has not all gone back.
func (p Payment) Stands() bool {
	return p.Charge.PaidWith != "" && (p.Status == Paid || p.Status == PartiallyRefunded)
}

// Began is when the payment, or the first that it replaces, was opened.
func (p Payment) Began() time.Time { return cmp.Or(p.FirstOpenedAt, p.CreatedAt) }

// Waited reports whether the payment, or one that it replaces, was ever left to its
// payer or given up for unpaid. A charge that went straight through was not.
func (p Payment) Waited() bool {
	return !p.FirstOpenedAt.IsZero() ||
		slices.ContainsFunc([]string{awaitingPayer, string(Failed), string(Expired), string(Cancelled)}, p.History.Has)
}

// Duplicates reports whether two standing payments were for one purchase: one of them
// waited, and each began before the other was known to be paid. The provider's
// own times play no part, since a buyer who sees no payment arrive pays again.
func (p Payment) Duplicates(other Payment) bool {
	paid, otherPaid := p.History.When(string(Paid)), other.History.When(string(Paid))
	return (p.Waited() || other.Waited()) && p.Began().Before(otherPaid) && !other.Began().After(paid)
}

// FlagDuplicate makes a refund due because another payment paid for the same purchase.
func (p *Payment) FlagDuplicate(otherID string, at history.Stamp) {
	p.DuplicateOf = otherID
	p.flag(RefundDue, at, "Order "+otherID+" has paid for the same purchase.")
}

// FlaggedAsDuplicate needs both fields, since format 1 takes down the flag alone.
func (p Payment) FlaggedAsDuplicate() bool { return p.DuplicateOf != "" && p.Flags.Has(RefundDue) }

// ClearDuplicate follows the other payment going back in full.
func (p *Payment) ClearDuplicate(at history.Stamp) {
	p.History.Note(at, "other_order_refunded", p.DuplicateOf)
	p.DuplicateOf = ""
	p.clearSurplusFlags()
}
