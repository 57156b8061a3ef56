package payment

import (
	"cmp"
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/money"
)

// MovementKind says which way money went, and why.
type MovementKind string

// The kinds of movement.
const (
	KindPayment MovementKind = "payment"
	KindRefund  MovementKind = "refund"
	// KindReversal is a bank's reversal or a chargeback.
	KindReversal MovementKind = "reversal"
	// KindRefundReturned is a refund that had succeeded and then came back.
	KindRefundReturned MovementKind = "refund_returned"
	// KindReversalReturned is a reversal that was undone.
	KindReversalReturned MovementKind = "reversal_returned"
)

// Movement is one sum that changed hands. Money going out is negative.
type Movement struct {
	Kind MovementKind `bson:"kind"`
	// ID is the provider's, which is what keeps a sum from counting twice.
	ID string `bson:"id"`
	// ReceiptID is the ID of the movement of KindPayment that this one belongs to.
	ReceiptID string      `bson:"receipt_id"`
	Amount    money.Money `bson:",inline"`
	At        time.Time   `bson:"at"`
	// Journaled is set once the journal has the movement's row. Earlier releases neither
	// set nor keep it, so a movement without it may still have a row.
	Journaled bool `bson:"journaled,omitempty"`
}

// OfRefund reports whether the movement is a refund or its return.
func (m Movement) OfRefund() bool { return m.Kind == KindRefund || m.Kind == KindRefundReturned }

// move appends a movement, and reports false if it was there already.
func (p *Payment) move(m Movement, at history.Stamp) bool {
	if slices.ContainsFunc(p.Movements, func(old Movement) bool { return old.Kind == m.Kind && old.ID == m.ID }) {
		return false
	}
	if m.At.IsZero() {
		m.At = at.Time
	}
	p.Movements = append(p.Movements, m)
	p.knownAs(m.ID)
	return true
}

// kept is how much of a receipt the business still has.
func (p *Payment) kept(receiptID string) (cents int64) {
	for _, m := range p.Movements {
		if m.ReceiptID == receiptID {
			cents += m.Amount.Cents
		}
	}
	return cents
}

// outflows are the reversals, and the refunds that the provider has acknowledged.
func (p *Payment) outflows() (outflows []gateway.Outflow) {
	for _, m := range p.Movements {
		if m.Kind == KindReversal {
			outflows = append(outflows, gateway.Outflow{ID: m.ID, ReceiptID: m.ReceiptID, Cents: -m.Amount.Cents, Reversal: true})
		}
	}
	for _, r := range p.Refunds {
		if r.ProviderID != "" && r.Status != gateway.RefundFailed {
			outflows = append(outflows, gateway.Outflow{ID: r.ProviderID, ReceiptID: r.ReceiptID, Cents: r.Amount.Cents})
		}
	}
	return outflows
}

// keepsSurplus reports whether the business has money that bought nothing.
func (p *Payment) keepsSurplus() bool {
	return slices.ContainsFunc(p.receipts(), func(m Movement) bool { return m.ID != p.Charge.PaidWith && p.kept(m.ID) > 0 })
}

// reverse records a sum that a bank took back. The payment ends as reversed, unless
// that sum had bought nothing.
func (p *Payment) reverse(reversal gateway.Receipt, at history.Stamp) {
	receiptID := cmp.Or(reversal.Of, p.mainReceipt())
	receipt, found := p.receipt(receiptID)
	if !found {
		return
	}
	amount := reversal.Amount
	if amount.Cents == 0 {
		amount = money.Money{Cents: p.kept(receiptID), Currency: receipt.Amount.Currency}
		// The provider still held what finance sent back by other means.
		for _, r := range p.Refunds {
			if r.Manual && r.ReceiptID == receiptID {
				amount.Cents += r.Amount.Cents
			}
		}
	}
	if reversal.RunningTotal {
		for _, o := range p.outflows() {
			if o.ReceiptID == receiptID {
				amount.Cents -= o.Cents
			}
		}
	}
	if amount.Cents <= 0 || !p.move(Movement{Kind: KindReversal, ID: reversal.ID, ReceiptID: receiptID, Amount: amount.Negated(), At: reversal.At}, at) {
		return
	}
	if p.coverWithSpare(receiptID, at); receiptID == p.Charge.PaidWith || p.Charge.PaidWith == "" && !p.keepsSurplus() {
		p.end(Reversed, at, amount.String())
	} else {
		p.History.Note(at, "surplus_reversed", amount.String())
	}
	p.restate(receiptID, at)
}

// reinstate records a reversal that was undone. The status is left as it is, for staff.
func (p *Payment) reinstate(sum gateway.Receipt, at history.Stamp) {
	if p.move(Movement{Kind: KindReversalReturned, ID: sum.ID, ReceiptID: cmp.Or(sum.Of, p.mainReceipt()), Amount: sum.Amount, At: sum.At}, at) {
		p.flag(Reinstated, at, sum.Amount.String()+" came back after a reversal.")
	}
}

// WentBackSince reports whether the payment has been refunded in full or reversed
// since an earlier version, even if later news in the same report undid that.
func (p Payment) WentBackSince(before Payment) bool {
	news := p.History[len(before.History):]
	return news.Has(string(Refunded)) || news.Has(string(Reversed))
}

// restate brings the status and the flags in line with what is left of a receipt
// after money went out or came back.
func (p *Payment) restate(receiptID string, at history.Stamp) {
	if p.kept(receiptID) < 0 {
		p.flag(OverRefunded, at, "More has gone back than was paid.")
	}
	status := p.Status
	switch kept := p.kept(p.Charge.PaidWith); {
	case status == Reversed:
	case p.Charge.PaidWith == "" && p.keepsSurplus():
	case kept <= 0:
		status = Refunded
	case kept < p.Collected().Cents:
		status = PartiallyRefunded
	default:
		status = Paid
	}
	if status != p.Status {
		p.end(status, at, "")
	}
	if !p.Stands() {
		p.DuplicateOf = ""
	}
	p.clearSurplusFlags()
}

// clearSurplusFlags takes down the flags for money that is no longer here.
func (p *Payment) clearSurplusFlags() {
	if p.keepsSurplus() {
		return
	}
	p.Flags.Clear(AmountMismatch)
	if p.DuplicateOf == "" {
		p.Flags.Clear(RefundDue)
	}
}
