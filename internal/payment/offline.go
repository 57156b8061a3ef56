package payment

import (
	"time"

	"github.com/sekali-dev/sekali/internal/history"
)

// Offline is the provider, and the method, of money that finance has seen arrive by other means.
const Offline = "offline"

// OfflineName is what such a payment is known as. The prefix keeps a bank's number from
// passing for a provider's.
func OfflineName(reference string) string { return Offline + ":" + reference }

// ReceiveOffline makes a new payment the record of its whole amount, which came at paidAt.
func (p *Payment) ReceiveOffline(reference string, paidAt time.Time, at history.Stamp) {
	name := OfflineName(reference)
	p.Charge.Gateway, p.Charge.Method.Type, p.Charge.Reference = Offline, Offline, reference
	p.move(Movement{Kind: KindPayment, ID: name, ReceiptID: name, Amount: p.Amount, At: paidAt}, at)
	p.buyWith(name, at)
}
