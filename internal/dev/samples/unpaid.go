package samples

import (
	"context"
	"time"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
)

// planUnpaidOrders plans orders that expire, are declined or are cancelled, and one
// that still waits when the month ends.
func (m *month) planUnpaidOrders() {
	m.abandon(m.daysAgo(26, 21, 14), purchase{learner: 70, course: certification, method: bca})
	m.abandon(m.daysAgo(19, 12, 41), purchase{learner: 71, course: basics, method: qris})
	m.abandon(m.daysAgo(11, 20, 3), purchase{learner: 72, course: bundle, method: mandiri})
	m.abandon(m.daysAgo(3, 8, 52), purchase{learner: 71, course: club, method: gopay})

	declined := gateway.Method{Type: gateway.Card, Token: sandbox.TokenDeclined}
	overdrawn := gateway.Method{Type: gateway.Card, Token: sandbox.TokenInsufficientFunds}
	m.open(m.daysAgo(22, 19, 26), purchase{learner: 73, course: basics, method: declined})
	m.sell(m.daysAgo(22, 19, 31), purchase{learner: 73, course: basics, method: qris})
	m.open(m.daysAgo(13, 13, 8), purchase{learner: 70, course: certification, method: overdrawn})
	m.open(m.daysAgo(2, 20, 47), purchase{learner: 72, course: basics, method: declined})

	m.cancel(m.daysAgo(16, 10, 19), purchase{learner: 74, course: certification, method: bri})
	m.cancel(m.daysAgo(5, 21, 36), purchase{learner: 74, course: basics, method: shopeepay})

	m.open(m.end.Add(-5*time.Minute), purchase{learner: 75, course: basics, method: bca})
}

func (m *month) abandon(at time.Time, p purchase) {
	m.hear(at.Add(paymentWindow), m.open(at, p), func(r *gateway.Report) { r.Status, r.NextAction = gateway.Closed, nil })
}

func (m *month) cancel(at time.Time, p purchase) {
	o := m.open(at, p)
	m.plan(at.Add(7*time.Minute), func(ctx context.Context) error {
		_, err := m.api.Enrollments.Payments.Cancel(ctx, o.enrollment, learnerID(p.learner))
		return err
	})
}
