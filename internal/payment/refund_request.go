package payment

import (
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
)

// RefundOrder is finance's wish to give money back.
type RefundOrder struct {
	ID  string
	Key idempotency.Key
	// AmountCents is nil for all that is left.
	AmountCents *int64
	Reason      string
	// Manual records money that was sent back outside the provider.
	Manual bool
}

// ReserveRefund adds a pending refund, which counts against what is left to refund.
// A manual one succeeds at once.
func (p *Payment) ReserveRefund(order RefundOrder, at history.Stamp) error {
	receiptID, amount, err := p.planRefund(order.AmountCents)
	if err != nil {
		return err
	}
	if !order.Manual && !p.AtProvider() {
		return fault.New(fault.RefundNotSupported, "No provider of Sekali's took this payment. Send the money back yourself, and record that with manual.").About(p.ID)
	}
	p.Refunds = append(p.Refunds, Refund{
		ID: order.ID, By: at.By, Key: order.Key, ReceiptID: receiptID, Amount: amount, Reason: order.Reason,
		Manual: order.Manual, Status: gateway.RefundPending, CreatedAt: at.Time,
	})
	refund := p.RefundByID(order.ID)
	p.History.Note(at, "refund_requested", amount.String())
	if order.Manual {
		p.completeRefund(refund, at.Time, at)
	} else {
		refund.Reference = gateway.RefundReference(at.By, order.Key)
	}
	return nil
}

// RefundPreview is what a refund would come to, once it and those that are pending succeed.
type RefundPreview struct {
	Amount money.Money
	// GoesBack says that the payment would then be refunded in full.
	GoesBack bool
}

// PreviewRefund tries a refund on a copy, so it refuses what ReserveRefund would.
// Cents is nil for all that is left.
func (p Payment) PreviewRefund(cents *int64, now time.Time) (RefundPreview, error) {
	id, after, at := "preview", p.Clone(), history.Stamp{Time: now}
	if err := after.ReserveRefund(RefundOrder{ID: id, AmountCents: cents, Manual: true}, at); err != nil {
		return RefundPreview{}, err
	}
	for r := after.refund(Refund.pending); r != nil; r = after.refund(Refund.pending) {
		after.completeRefund(r, now, at)
	}
	return RefundPreview{Amount: after.RefundByID(id).Amount, GoesBack: after.WentBackSince(p)}, nil
}

// MarkRefundSent names the holder that is about to send a refund for the first
// time, or fails the refund if its money has gone back some other way.
func (p *Payment) MarkRefundSent(id, holder string, at history.Stamp) {
	switch r := p.RefundByID(id); {
	case r.SentBy != "" || !r.pending():
	case p.refundable(r.ReceiptID) < 0:
		// The provider has just told of a chargeback or a refund that we had missed.
		p.failRefund(r, "already_returned", at)
	default:
		r.SentBy, r.SentAt = holder, at.Time
	}
}

// refundable is what is left of a receipt once its pending refunds succeed.
func (p *Payment) refundable(receiptID string) int64 {
	cents := p.kept(receiptID)
	for _, r := range p.Refunds {
		if r.pending() && r.ReceiptID == receiptID {
			cents -= r.Amount.Cents
		}
	}
	return cents
}

// planRefund picks the receipt and the amount. A sum that bought nothing goes
// back before the one that paid for the sale.
func (p *Payment) planRefund(cents *int64) (receiptID string, amount money.Money, err error) {
	if len(p.Refunds) >= maxRefunds {
		return "", amount, fault.New(fault.NotRefundable, "An enrollment can have at most %d refunds.", maxRefunds).About(p.ID)
	}
	if len(p.Movements) == 0 {
		return "", amount, fault.New(fault.NotRefundable, "Nothing has been paid for this enrollment.").About(p.ID)
	}
	amount.Currency = p.Amount.Currency
	for _, receipt := range p.receipts() {
		if left := p.refundable(receipt.ID); left > 0 && (receiptID == "" || receiptID == p.Charge.PaidWith) {
			receiptID, amount = receipt.ID, money.Money{Cents: left, Currency: receipt.Amount.Currency}
		}
	}
	if receiptID == "" || cents != nil && *cents > amount.Cents {
		return "", amount, fault.New(fault.RefundExceedsPayment, "%s is left to refund, counting refunds that are still pending.", amount).At("amount_cents").About(p.ID)
	}
	if cents == nil {
		return receiptID, amount, nil
	}
	if amount.Cents = *cents; amount.Cents <= 0 {
		return "", amount, fault.Invalid("amount_cents", "The amount must be more than 0. Leave it out to refund all that is left.")
	}
	return receiptID, amount, amount.Check("amount_cents")
}

// Refusal is the answer that a failed refund gives. It is nil for any other.
func (r Refund) Refusal() error {
	if r.Status != gateway.RefundFailed {
		return nil
	}
	return fault.New(fault.RefundDeclined, "The provider did not make the refund (%s). No money went back.", r.FailureReason)
}
