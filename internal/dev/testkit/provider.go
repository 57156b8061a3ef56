package testkit

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
	"github.com/sekali-dev/sekali/internal/money"
)

// ChargeStage is a point in a charge at which a test can step in.
type ChargeStage string

// The two sides of the instant at which the provider takes the money.
const (
	BeforeCharge ChargeStage = "before charge"
	AfterCharge  ChargeStage = "after charge"
)

var errNoAnswer = errors.New("testkit: the provider did not answer")

// Provider is the payment provider that all instances of a World share. It pays
// at once, declines the sandbox's declining tokens and leaves QRIS pending.
//
// It is as unforgiving as the PaymentGateway contract allows: a Charge that
// starts after Lookup could have found the payment takes the money again.
type Provider struct {
	mu           sync.Mutex
	journal      map[string]*entry // By reference, the only name that a provider knows.
	hooks        map[ChargeStage][]func(context.Context) error
	deduplicates bool
}

func newProvider() *Provider {
	return &Provider{journal: map[string]*entry{}, hooks: map[ChargeStage][]func(context.Context) error{}, deduplicates: true}
}

type entry struct {
	payment gateway.Payment
	report  gateway.Report
	charges int
}

// SetDeduplicates says whether two charges of one payment that overlap in time
// are collected once. They are by default.
func (p *Provider) SetDeduplicates(deduplicates bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.deduplicates = deduplicates
}

// Next runs hook at the given stage of the next charge to get there. An error
// from it ends that charge with an unknown outcome.
func (p *Provider) Next(stage ChargeStage, hook func(context.Context) error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hooks[stage] = append(p.hooks[stage], hook)
}

// LoseNext loses the next charge on its way there, or its reply on the way back.
func (p *Provider) LoseNext(stage ChargeStage) {
	p.Next(stage, func(context.Context) error { return errNoAnswer })
}

// HoldNext stops the next charge at the given stage until the hold is released.
// If the caller has given up by then, the charge goes no further.
func (p *Provider) HoldNext(stage ChargeStage) *Hold {
	hold := &Hold{reached: make(chan struct{}), released: make(chan struct{})}
	p.Next(stage, func(ctx context.Context) error {
		close(hold.reached)
		select {
		case <-hold.released:
		case <-ctx.Done():
		}
		return ctx.Err()
	})
	return hold
}

// Hold is a charge stopped in mid-air.
type Hold struct{ reached, released chan struct{} }

// Reached is closed once a charge is being held.
func (h *Hold) Reached() <-chan struct{} { return h.reached }

// Release lets the charge go on.
func (h *Hold) Release() { close(h.released) }

// Charges counts the Charge calls that reached the provider.
func (p *Provider) Charges() (count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, entry := range p.journal {
		count += entry.charges
	}
	return count
}

// Collected lists every sum that was taken, by reference.
func (p *Provider) Collected() map[string][]money.Money {
	p.mu.Lock()
	defer p.mu.Unlock()
	sums := map[string][]money.Money{}
	for reference, entry := range p.journal {
		for _, receipt := range entry.report.Receipts {
			sums[reference] = append(sums[reference], receipt.Amount)
		}
	}
	return sums
}

// PayPending plays every payer who still has something to do.
func (p *Provider) PayPending() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, entry := range p.journal {
		if entry.report.Status == gateway.Pending {
			entry.collect()
		}
	}
}

func (e *entry) collect() {
	e.report.Status, e.report.NextAction = gateway.Paid, nil
	id := fmt.Sprintf("%s/%d", e.report.ProviderID, len(e.report.Receipts))
	e.report.Receipts = append(e.report.Receipts, gateway.Receipt{ID: id, Amount: e.payment.Amount})
}

func (p *Provider) runHook(ctx context.Context, stage ChargeStage) error {
	p.mu.Lock()
	hooks := p.hooks[stage]
	if len(hooks) == 0 {
		p.mu.Unlock()
		return ctx.Err()
	}
	p.hooks[stage] = hooks[1:]
	p.mu.Unlock()
	return hooks[0](ctx)
}

func (p *Provider) decide(payment gateway.Payment, findableAtStart bool) gateway.Report {
	p.mu.Lock()
	defer p.mu.Unlock()
	reference := payment.Reference()
	e, known := p.journal[reference]
	if !known {
		e = &entry{payment: payment, report: gateway.Report{ProviderID: "test_" + reference}}
		p.journal[reference] = e
	}
	e.charges++
	switch {
	case known && p.deduplicates && !findableAtStart:
		// It overlapped the charge that got here first, and shares its outcome.
	case payment.Method.Token == sandbox.TokenDeclined:
		e.report.Status, e.report.Reason = gateway.Declined, "card_declined"
	case payment.Method.Token == sandbox.TokenInsufficientFunds:
		e.report.Status, e.report.InsufficientFunds = gateway.Declined, true
	case payment.Method.Type == gateway.QRIS:
		e.report.Status = gateway.Pending
		e.report.NextAction = &gateway.NextAction{Type: gateway.ScanQR, QRString: "qr-" + reference}
	default:
		e.collect()
	}
	return e.report
}

func (p *Provider) find(payment gateway.Payment, closePending bool) gateway.Report {
	p.mu.Lock()
	defer p.mu.Unlock()
	e, known := p.journal[payment.Reference()]
	if !known {
		return gateway.Report{Status: gateway.NotFound}
	}
	if closePending && e.report.Status == gateway.Pending {
		e.report.Status, e.report.NextAction = gateway.Closed, nil
	}
	return e.report
}

// connection links one instance to the Provider. It stands in for the
// sandbox, and goes dead with its instance.
type connection struct {
	// The sandbox answers for refunds.
	*sandbox.Gateway
	provider *Provider
	step     func(name string) bool
}

func (connection) Name() string                            { return sandbox.Name }
func (connection) Check(gateway.Method, money.Money) error { return nil }

func (c connection) Deduplicates(gateway.Payment) bool {
	c.provider.mu.Lock()
	defer c.provider.mu.Unlock()
	return c.provider.deduplicates
}

func (c connection) Charge(ctx context.Context, payment gateway.Payment) (gateway.Report, error) {
	findable := c.provider.find(payment, false).Status != gateway.NotFound
	if err := c.pass(ctx, BeforeCharge); err != nil {
		return gateway.Report{}, err
	}
	report := c.provider.decide(payment, findable)
	if err := c.pass(ctx, AfterCharge); err != nil {
		return gateway.Report{}, err
	}
	return report, nil
}

func (c connection) pass(ctx context.Context, stage ChargeStage) error {
	if !c.step(string(stage)) {
		return errNoAnswer
	}
	return c.provider.runHook(ctx, stage)
}

func (c connection) Lookup(_ context.Context, payment gateway.Payment) (gateway.Report, error) {
	if !c.step("before lookup") {
		return gateway.Report{}, errNoAnswer
	}
	return c.provider.find(payment, false), nil
}

func (c connection) Cancel(_ context.Context, payment gateway.Payment) (gateway.Report, error) {
	if !c.step("before cancel") {
		return gateway.Report{}, errNoAnswer
	}
	return c.provider.find(payment, true), nil
}
