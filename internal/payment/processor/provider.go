package processor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/sekali-dev/sekali/internal/gateway"
)

// provider is a gateway and its share of the instance. Each has its own, so one
// that stalls stops no payment through another.
type provider struct {
	gateway.PaymentGateway
	// notifier is nil if the provider sends no webhooks.
	notifier gateway.Notifier
	slots    *semaphore.Weighted
	budget   *gateway.Budget
}

func newProviders(cfg Config) map[string]provider {
	providers := map[string]provider{}
	for _, g := range append(slices.Clip(cfg.Gateways), cfg.Balance) {
		notifier, sendsWebhooks := g.(gateway.Notifier)
		cfg.Metrics.AddProvider(g.Name(), sendsWebhooks)
		budget := gateway.NewBudget(cfg.CallsPerSecond[g.Name()], cfg.Now)
		providers[g.Name()] = provider{timed(g, cfg.Metrics), notifier, semaphore.NewWeighted(MaxProviderCalls), budget}
	}
	return providers
}

// providerFor is the gateway that takes new payments by a method.
func (p *Processor[S]) providerFor(method gateway.Method) gateway.PaymentGateway {
	if method.Type == gateway.Balance {
		return p.cfg.Balance
	}
	return p.cfg.Gateways[0]
}

func (p *Processor[S]) provider(name string) (provider, error) {
	found, ok := p.providers[name]
	if !ok {
		return found, fmt.Errorf("the gateway %q has payments but is no longer configured", name)
	}
	return found, nil
}

// logFaults tells operators what went wrong in a call, where only they can mend it
// or where the caller goes on regardless.
func (p *Processor[S]) logFaults(ctx context.Context, r *Record, report gateway.Report, err error) {
	wrapped, _ := errors.AsType[*gateway.SetupFault](errors.Join(err, report.Incomplete))
	if setup := cmp.Or(report.Setup, wrapped); setup != nil {
		p.cfg.Metrics.SetupFault(r.Charge.Gateway)
		p.cfg.Logger.ErrorContext(ctx, "the provider refuses the account's set-up",
			"provider", r.Charge.Gateway, "code", setup.Code, "fix", setup.Fix, "enrollment_id", r.ID)
	} else if report.Incomplete != nil {
		p.cfg.Logger.WarnContext(ctx, "the provider's report is incomplete", "enrollment_id", r.ID, "error", report.Incomplete)
	}
}
