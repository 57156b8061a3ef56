package samples

import (
	"context"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
)

// undeliverable is Meta's code for a number that cannot take the message.
const undeliverable = 131026

// planTroubles plans what still needs a person. No payment is left unresolved, because
// a worker would settle it with the sandbox gateway before anybody saw it.
func (m *month) planTroubles() {
	m.winDispute()
	m.bounceRefund()
	m.underpay()
	m.loseReceipt()
	m.payTwice()
}

func (m *month) winDispute() {
	o := m.sell(m.daysAgo(28, 20, 22), purchase{learner: 83, course: certification, method: card})
	dispute := func(r *gateway.Report) []gateway.Receipt {
		return []gateway.Receipt{{ID: r.ProviderID + "_dispute", Of: r.ProviderID, Amount: o.enrollment.Amount}}
	}
	m.hear(m.daysAgo(20, 11, 2), o, func(r *gateway.Report) { r.Reversals = dispute(r) })
	m.hear(m.daysAgo(6, 10, 37), o, func(r *gateway.Report) { r.Reinstated = dispute(r) })
}

func (m *month) bounceRefund() {
	o := m.sell(m.daysAgo(9, 12, 16), purchase{learner: 84, course: basics, method: card})
	m.refund(m.daysAgo(8, 13, 50), o, nil, "The course is too advanced")
	m.hear(m.daysAgo(4, 9, 8), o, func(r *gateway.Report) {
		r.Refunds = []gateway.RefundReport{{Status: gateway.RefundFailed, ID: o.enrollment.Refunds[0].ProviderID, Reason: "expired_or_canceled_card"}}
	})
}

func (m *month) underpay() {
	at := m.daysAgo(2, 16, 24)
	m.pay(at.Add(18*time.Minute), m.open(at, purchase{learner: 85, course: basics, method: mandiri}), money.Rupiah(25_000))
}

func (m *month) loseReceipt() {
	at := m.daysAgo(1, 11, 43)
	m.open(at, purchase{learner: 86, course: club, method: card, receipt: true})
	m.plan(at, func(ctx context.Context) error {
		m.whatsApp.RefuseNext(whatsappsim.Refusal{Code: undeliverable, ByWebhook: true})
		return m.sendReceipts(ctx)
	})
}

// payTwice has a learner give up waiting for a transfer, which then arrives after all.
func (m *month) payTwice() {
	at := m.end.Add(-3 * time.Hour)
	slow := m.open(at, purchase{learner: 87, course: basics, method: bca})
	m.sell(at.Add(12*time.Minute), purchase{learner: 87, course: basics, method: qris})
	m.pay(at.Add(35*time.Minute), slow, money.Money{})
}
