package demo

import (
	"context"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/hashicorp/golang-lru/v2/expirable"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
	"github.com/sekali-dev/sekali/internal/money"
)

// maxOrders bounds the journal, which forgets its oldest orders.
const maxOrders = 10_000

type order struct {
	learnerID, reference string
	amount               money.Money
	report               gateway.Report
}

// provider is the sandbox gateway with a journal, a delay, and QRIS and
// virtual account orders that wait for the payer.
type provider struct {
	*sandbox.Gateway
	slowDown func(learnerID string)

	mu      sync.Mutex
	journal *expirable.LRU[string, order]
}

func newProvider(slowDown func(learnerID string)) *provider {
	return &provider{Gateway: sandbox.New(), slowDown: slowDown, journal: expirable.NewLRU[string, order](maxOrders, nil, 0)}
}

// Charge goes through even if nobody is listening any more, as a real one would.
func (p *provider) Charge(ctx context.Context, payment gateway.Payment) (gateway.Report, error) {
	p.slowDown(payment.LearnerID)
	o := order{learnerID: payment.LearnerID, reference: payment.Reference(), amount: payment.Amount}
	var err error
	if action := nextAction(payment); action != nil {
		o.report = gateway.Report{Status: gateway.Pending, ProviderID: "sandbox_" + o.reference, NextAction: action}
	} else if o.report, err = p.Gateway.Charge(ctx, payment); err != nil {
		// The sandbox takes the money even when its reply fails, and its Lookup cannot fail.
		o.report, _ = p.Gateway.Lookup(ctx, payment)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if earlier, found := p.journal.Get(o.reference); found {
		o = earlier
	}
	p.journal.Add(o.reference, o)
	if err != nil {
		return gateway.Report{}, err
	}
	return o.report, nil
}

// nextAction is nil for a method that is decided at once.
func nextAction(payment gateway.Payment) *gateway.NextAction {
	switch payment.Method.Type {
	case gateway.QRIS:
		return &gateway.NextAction{Type: gateway.ScanQR, QRString: "SEKALI-DEMO-" + payment.Reference()}
	case gateway.VirtualAccount:
		number := fmt.Sprintf("88%010d", crc32.ChecksumIEEE([]byte(payment.Reference())))
		return &gateway.NextAction{Type: gateway.BankTransfer, Bank: payment.Method.Bank, AccountNumber: number}
	default:
		return nil
	}
}

// Lookup implements gateway.PaymentGateway.
func (p *provider) Lookup(ctx context.Context, payment gateway.Payment) (gateway.Report, error) {
	if o, found := p.journal.Get(payment.Reference()); found {
		return o.report, nil
	}
	return p.Gateway.Lookup(ctx, payment)
}

// Cancel closes an order that is still waiting.
func (p *provider) Cancel(ctx context.Context, payment gateway.Payment) (gateway.Report, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if o, found := p.journal.Get(payment.Reference()); found && o.report.Status == gateway.Pending {
		o.report = gateway.Report{Status: gateway.Closed, ProviderID: o.report.ProviderID}
		p.journal.Add(o.reference, o)
	}
	return p.Lookup(ctx, payment)
}

// pay plays the payer of each of the learner's waiting orders.
func (p *provider) pay(learnerID string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, o := range p.orders(learnerID, gateway.Pending) {
		id := o.report.ProviderID
		o.report = gateway.Report{Status: gateway.Paid, ProviderID: id, Receipts: []gateway.Receipt{{ID: id, Amount: o.amount}}}
		p.journal.Add(o.reference, o)
	}
}

func (p *provider) orders(learnerID string, status gateway.Status) (found []order) {
	for _, o := range p.journal.Values() {
		if o.learnerID == learnerID && o.report.Status == status {
			found = append(found, o)
		}
	}
	return found
}
