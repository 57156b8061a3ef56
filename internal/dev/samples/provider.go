package samples

import (
	"context"
	"sync"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
)

// provider is the sandbox gateway with payers who take their time, and banks that can
// say no. Cards are left to the sandbox, which decides them at once.
type provider struct {
	*sandbox.Gateway
	// reports holds a gateway.Report by reference.
	reports sync.Map
}

func newProvider() *provider { return &provider{Gateway: sandbox.New()} }

func (p *provider) report(reference string) gateway.Report {
	stored, _ := p.reports.Load(reference)
	if report, ok := stored.(gateway.Report); ok {
		return report
	}
	return gateway.Report{Status: gateway.NotFound}
}

// amend changes what the provider says of a payment from now on.
func (p *provider) amend(reference string, change func(*gateway.Report)) {
	report := p.report(reference)
	change(&report)
	p.reports.Store(reference, report)
}

// Charge leaves anything but a card to its payer.
func (p *provider) Charge(ctx context.Context, payment gateway.Payment) (report gateway.Report, err error) {
	if payment.Method.Type == gateway.Card {
		report, err = p.Gateway.Charge(ctx, payment)
	} else {
		report = gateway.Report{Status: gateway.Pending, ProviderID: sandbox.Name + "_" + payment.Reference(), NextAction: nextAction(payment.Method)}
	}
	p.reports.Store(payment.Reference(), report)
	return report, err
}

// nextAction gives instructions that nobody could really pay by.
func nextAction(method gateway.Method) *gateway.NextAction {
	switch method.Type {
	case gateway.QRIS:
		return &gateway.NextAction{Type: gateway.ScanQR, QRString: "SAMPLE-NOT-PAYABLE"}
	case gateway.VirtualAccount:
		return &gateway.NextAction{Type: gateway.BankTransfer, Bank: method.Bank, AccountNumber: "000000000000"}
	default:
		return &gateway.NextAction{Type: gateway.DeepLink, URL: "https://sandbox.invalid/pay"}
	}
}

// Lookup implements gateway.PaymentGateway.
func (p *provider) Lookup(_ context.Context, payment gateway.Payment) (gateway.Report, error) {
	return p.report(payment.Reference()), nil
}

// Cancel closes a payment that still waits.
func (p *provider) Cancel(ctx context.Context, payment gateway.Payment) (gateway.Report, error) {
	p.amend(payment.Reference(), func(r *gateway.Report) {
		if r.Status == gateway.Pending {
			r.Status, r.NextAction = gateway.Closed, nil
		}
	})
	return p.Lookup(ctx, payment)
}
