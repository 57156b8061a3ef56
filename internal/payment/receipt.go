package payment

import (
	"cmp"
	"slices"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/money"
)

// ReceiptDetail is what is known of a receipt besides its sum. It is
// stored apart because an instance of format 1 would drop it from a Movement.
type ReceiptDetail struct {
	ID      string `bson:"id"`
	Channel string `bson:"channel,omitempty"`
	// OrderedCents is the provider's original amount, if it then added a fee for
	// the payer or took off a promotion.
	OrderedCents int64 `bson:"ordered_cents,omitempty"`
}

// Detail is empty for a receipt that format 1 recorded, until it is reported again.
func (p Payment) Detail(receiptID string) ReceiptDetail {
	if i := slices.IndexFunc(p.ReceiptDetails, func(d ReceiptDetail) bool { return d.ID == receiptID }); i >= 0 {
		return p.ReceiptDetails[i]
	}
	return ReceiptDetail{}
}

// Channel is how the payment was really made, or empty if that is not known.
func (p Payment) Channel() string { return p.Detail(p.mainReceipt()).Channel }

func (p *Payment) receipts() (receipts []Movement) {
	for _, m := range p.Movements {
		if m.Kind == KindPayment {
			receipts = append(receipts, m)
		}
	}
	return receipts
}

// HasReceipt reports whether the arrival of a sum is recorded.
func (p Payment) HasReceipt(id string) bool {
	_, found := p.receipt(id)
	return found
}

// receipt finds a movement of KindPayment.
func (p *Payment) receipt(id string) (Movement, bool) {
	if i := slices.IndexFunc(p.Movements, func(m Movement) bool { return m.Kind == KindPayment && m.ID == id }); i >= 0 {
		return p.Movements[i], true
	}
	return Movement{}, false
}

// mainReceipt is the one that a provider means when it names none.
func (p *Payment) mainReceipt() string {
	if len(p.Movements) == 0 {
		return ""
	}
	return cmp.Or(p.Charge.PaidWith, p.Movements[0].ReceiptID)
}

// Collected is what the payer gave for the sale: its price, unless the provider
// added a fee or took off a promotion.
func (p Payment) Collected() money.Money {
	receipt, _ := p.receipt(p.Charge.PaidWith)
	return cmp.Or(receipt.Amount, p.Amount)
}

// receive records a sum, whatever state the payment is in.
func (p *Payment) receive(receipt gateway.Receipt, at history.Stamp) {
	if !p.move(Movement{Kind: KindPayment, ID: receipt.ID, ReceiptID: receipt.ID, Amount: receipt.Amount, At: receipt.At}, at) {
		p.acceptMismatch(receipt, at)
		if p.Detail(receipt.ID) == (ReceiptDetail{}) {
			// Format 1 kept no details, and a refund needs the channel.
			p.describe(receipt)
		}
		return
	}
	p.describe(receipt)
	p.NextAction = nil
	p.clearUnresolved()
	switch {
	case p.Charge.PaidWith != "" || p.Status == Reversed:
		p.flag(RefundDue, at, "A second payment of "+receipt.Amount.String()+" arrived.")
	case cmp.Or(receipt.Ordered, receipt.Amount) != p.Amount:
		p.flag(AmountMismatch, at, receipt.Amount.String()+" arrived instead of "+p.Amount.String()+".")
	default:
		p.buyWith(receipt.ID, at)
	}
}

// acceptMismatch accepts a sum that was recorded without its original amount, and
// so as a mismatch, unless staff have begun to deal with it.
func (p *Payment) acceptMismatch(receipt gateway.Receipt, at history.Stamp) {
	if p.Status == Pending && receipt.Ordered == p.Amount && p.refundable(receipt.ID) == receipt.Amount.Cents {
		p.describe(receipt)
		p.buyWith(receipt.ID, at)
		p.restate(receipt.ID, at)
	}
}

func (p *Payment) describe(receipt gateway.Receipt) {
	p.ReceiptDetails = slices.DeleteFunc(p.ReceiptDetails, func(d ReceiptDetail) bool { return d.ID == receipt.ID })
	if detail := (ReceiptDetail{receipt.ID, receipt.Channel, receipt.Ordered.Cents}); detail != (ReceiptDetail{ID: receipt.ID}) {
		p.ReceiptDetails = append(p.ReceiptDetails, detail)
	}
}

func (p *Payment) buyWith(receiptID string, at history.Stamp) {
	receipt, _ := p.receipt(receiptID)
	p.Charge.PaidWith = receiptID
	p.MarkPaid(at, receipt.At)
}

// coverWithSpare follows money leaving a receipt. If that one paid for the sale, and
// a second payment of the price is whole, the second pays for it from now on.
func (p *Payment) coverWithSpare(receiptID string, at history.Stamp) {
	if receiptID != p.Charge.PaidWith || !p.Stands() {
		return
	}
	for _, spare := range p.receipts() {
		ordered := money.Money{Cents: cmp.Or(p.Detail(spare.ID).OrderedCents, spare.Amount.Cents), Currency: spare.Amount.Currency}
		disputed := slices.ContainsFunc(p.Movements, func(m Movement) bool { return m.Kind == KindReversal && m.ReceiptID == spare.ID })
		if spare.ID != receiptID && ordered == p.Amount && !disputed && p.refundable(spare.ID) == spare.Amount.Cents {
			p.FirstPaidWith, p.Charge.PaidWith = p.BoughtWith(), spare.ID
			p.History.Note(at, "covered_by_second_payment", spare.ID)
			if p.kept(receiptID) > 0 {
				p.flag(RefundDue, at, "Part of the first payment is left, and the second covers the price.")
			}
			return
		}
	}
}

// BoughtWith is the receipt that first paid for the sale, whatever pays for it now.
func (p Payment) BoughtWith() string { return cmp.Or(p.FirstPaidWith, p.Charge.PaidWith) }
