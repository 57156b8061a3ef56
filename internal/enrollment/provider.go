package enrollment

import (
	"fmt"

	"golang.org/x/sync/semaphore"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/metrics"
)

// MaxProviderCalls is how many requests may wait on one provider at once, on one
// instance. The workers have their own, much smaller, bound.
const MaxProviderCalls = 512

// provider is a gateway and its share of the instance. Each has its own, so one
// that stalls stops no payment through another.
type provider struct {
	gateway.PaymentGateway
	lines *semaphore.Weighted
}

func newProviders(m *metrics.Metrics, gateways ...gateway.PaymentGateway) map[string]provider {
	providers := map[string]provider{}
	for _, g := range gateways {
		providers[g.Name()] = provider{m.AddGateway(g), semaphore.NewWeighted(MaxProviderCalls)}
	}
	return providers
}

// providerFor is the gateway that takes new payments by a method.
func (s *Service) providerFor(method gateway.Method) gateway.PaymentGateway {
	if method.Type == gateway.Balance {
		return s.cfg.Balance
	}
	return s.cfg.Gateways[0]
}

func (s *Service) gateway(name string) (gateway.PaymentGateway, error) {
	p, ok := s.providers[name]
	if !ok {
		return nil, fmt.Errorf("the gateway %q has payments but is no longer configured", name)
	}
	return p.PaymentGateway, nil
}

// takeLine reserves a request's calls to a provider, or refuses at once.
func (s *Service) takeLine(name string) (hangUp func(), err error) {
	p, ok := s.providers[name]
	if !ok {
		return func() {}, nil
	}
	if !p.lines.TryAcquire(1) {
		return nil, fault.New(fault.Unavailable, "The payment provider is slow and too many requests are waiting for it. Try again with the same key.")
	}
	return func() { p.lines.Release(1) }, nil
}

// takeLineFor comes before the insert, so that a refusal has stored nothing.
func (s *Service) takeLineFor(r Request) (hangUp func(), err error) {
	if r.AmountCents == 0 {
		return func() {}, nil
	}
	return s.takeLine(s.providerFor(r.Method).Name())
}
