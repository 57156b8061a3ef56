package payment

import (
	"time"

	"github.com/sekali-dev/sekali/internal/history"
)

// Imported is the provider, and the method, of a payment that a former system took.
const Imported = "import"

// ImportedName is what an imported payment is known as. The prefix keeps a former
// system's order id from passing for a provider's.
func ImportedName(orderID string) string { return Imported + ":" + orderID }

// Import makes a new payment the record of one that a former system took. It is paid
// as of then, so that no later order is taken for its duplicate.
func (p *Payment) Import(orderID string, paidAt time.Time) {
	at, name := history.Stamp{Time: paidAt, By: Imported}, ImportedName(orderID)
	p.Charge.Gateway, p.Charge.Method.Type, p.Charge.Reference = Imported, Imported, orderID
	p.CreatedAt, p.ExpiresAt = paidAt, paidAt
	p.knownAs(name)
	if p.Amount.Cents > 0 {
		p.move(Movement{Kind: KindPayment, ID: name, ReceiptID: name, Amount: p.Amount}, at)
		p.Charge.PaidWith = name
	}
	p.MarkPaid(at, paidAt)
}

// AtProvider reports whether there is a provider to ask about the payment.
func (p Payment) AtProvider() bool {
	return p.Charge.Gateway != "" && p.Charge.Gateway != Imported && p.Charge.Gateway != Offline
}

// TakenElsewhere reports whether a movement belongs in a former system's books.
func (p Payment) TakenElsewhere(m Movement) bool {
	return p.Charge.Gateway == Imported && m.Kind == KindPayment
}
