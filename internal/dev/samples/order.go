package samples

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
)

// The sandbox's courses that have no seat limit.
const (
	basics        = "go-basics"
	certification = "certification"
	intro         = "free-intro"
	club          = "study-club"
	bundle        = "go-career"
)

var (
	card      = gateway.Method{Type: gateway.Card, Token: "tok_sample"}
	qris      = gateway.Method{Type: gateway.QRIS}
	bca       = gateway.Method{Type: gateway.VirtualAccount, Bank: "bca"}
	bri       = gateway.Method{Type: gateway.VirtualAccount, Bank: "bri"}
	mandiri   = gateway.Method{Type: gateway.VirtualAccount, Bank: "mandiri"}
	gopay     = gateway.Method{Type: gateway.EWallet, Wallet: "gopay"}
	shopeepay = gateway.Method{Type: gateway.EWallet, Wallet: "shopeepay"}
)

// timeToPay is how long a payer takes over anything but a card.
const timeToPay = 3 * time.Minute

type purchase struct {
	learner          int
	course           string
	method           gateway.Method
	voucher, receipt bool
}

// order is a planned purchase. Its enrollment is there once the order has been played.
type order struct {
	purchase
	key        idempotency.Key
	enrollment enrollment.Enrollment
}

func learnerID(n int) string { return fmt.Sprintf("learner-%d", n) }

// newKey gives the same keys on every run, and so the same provider references.
func (m *month) newKey() idempotency.Key {
	m.keys++
	return idempotency.Key(uuid.NewSHA1(uuid.Nil, fmt.Appendf(nil, "sample %d", m.keys)).String())
}

// sell plans an order that is paid as it should be.
func (m *month) sell(at time.Time, p purchase) *order {
	o := m.open(at, p)
	if p.method.Type != gateway.Card && p.method.Type != gateway.Balance && p.course != intro {
		at = at.Add(timeToPay)
		m.pay(at, o, money.Money{})
	}
	if p.receipt {
		m.plan(at, m.sendReceipts)
	}
	return o
}

// open plans an order at the price of the day, which a developer may have changed.
func (m *month) open(at time.Time, p purchase) *order {
	o := &order{purchase: p, key: m.newKey()}
	r := enrollment.Request{
		LearnerID: learnerID(p.learner), Email: fmt.Sprintf("learner%d@example.com", p.learner),
		Key: o.key, CourseID: p.course, Method: p.method,
	}
	if p.voucher {
		r.VoucherCode = m.voucher
	}
	if p.receipt {
		r.Phone = fmt.Sprintf("+62800000000%d", p.learner)
	}
	m.plan(at, func(ctx context.Context) error {
		quote, err := m.api.Enrollments.Quote(ctx, r.LearnerID, r.CourseID, r.VoucherCode)
		if err != nil {
			return err
		}
		r.AmountCents = quote.Total.Cents
		e, _, err := m.api.Enrollments.EnrollLearner(ctx, r)
		if err == nil {
			o.enrollment = *e
		}
		return err
	})
	return o
}

// pay plans the payment of an order's price, less what the payer leaves out.
func (m *month) pay(at time.Time, o *order, short money.Money) {
	m.hear(at, o, func(r *gateway.Report) {
		amount := o.enrollment.Amount
		amount.Cents -= short.Cents
		r.Status, r.NextAction = gateway.Paid, nil
		r.Receipts = []gateway.Receipt{{ID: r.ProviderID, Amount: amount, At: at, Channel: o.method.Channel()}}
	})
}

// hear plans news of an order at the provider, and the look that finds it.
func (m *month) hear(at time.Time, o *order, news func(*gateway.Report)) {
	m.plan(at, func(ctx context.Context) (err error) {
		m.provider.amend(o.enrollment.Charge.Reference, news)
		o.enrollment, err = m.api.Enrollments.Payments.Recheck(ctx, o.enrollment)
		return err
	})
}

// sendReceipts sends what is queued, and takes WhatsApp's word on it.
func (m *month) sendReceipts(ctx context.Context) error {
	if _, err := m.api.WhatsApp.RunOnce(ctx); err != nil {
		return err
	}
	for _, webhook := range m.whatsApp.Webhooks.Take() {
		if err := m.api.WhatsApp.ReceiveWebhook(ctx, webhook.Header, webhook.Body); err != nil {
			return err
		}
	}
	return nil
}
