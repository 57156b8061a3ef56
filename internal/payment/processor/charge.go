package processor

import (
	"context"
	"errors"
	"fmt"

	"github.com/sekali-dev/sekali/internal/gateway"
)

// Prepare gives a payment that is about to be inserted its provider, and the lease
// under which Charge will send it. It refuses what the provider does not take.
func (p *Processor[S]) Prepare(r *Record, reference string) error {
	provider := p.providerFor(r.Charge.Method)
	if err := provider.Check(r.Charge.Method, r.Amount); err != nil {
		return err
	}
	r.Charge.Gateway, r.Charge.Reference = provider.Name(), reference
	r.Lease = p.saleLeases.New()
	return nil
}

// Charge calls the gateway for a sale that this request has just committed, with
// the sale's key. No other holder can have sent it, so there is no need to ask first.
func (p *Processor[S]) Charge(ctx context.Context, sale S) S {
	sale, err := p.saleLeases.Run(ctx, sale, p.job(func(h *holder[S], ctx context.Context) error { return h.charge(ctx, false) }))
	p.leaveToWorker(ctx, sale, err)
	return sale
}

// AwaitOutcome is for a repeated request. A payment that waits for its payer needs
// no call; an unknown outcome does.
func (p *Processor[S]) AwaitOutcome(ctx context.Context, sale S) S {
	sale, _ = p.recoverNow(ctx, sale, func(r Record) bool {
		return !r.AwaitsMoney() || r.Charge.Accepted && r.Lease.DueAt.After(p.cfg.Now())
	})
	return sale
}

// resend charges again what the provider, just asked, has not collected. The write
// comes first, so that it learns of anybody who has stopped the payment meanwhile.
func (h *holder[S]) resend(ctx context.Context) error {
	if err := h.change(ctx, func(r *Record) { r.Lease.Sending = true }); err != nil {
		return err
	}
	return h.charge(ctx, true)
}

// charge sends the payment and records the outcome.
func (h *holder[S]) charge(ctx context.Context, resend bool) error {
	report, err := h.ask(ctx, h.send)
	if err == nil && report.Status == gateway.Prepared {
		// The provider's id is stored before the call that moves money.
		if err := h.settle(ctx, report); err != nil {
			return err
		}
		report, err = h.ask(ctx, h.send)
	}
	switch {
	case errors.Is(err, errStopped) && h.payment().AwaitsMoney():
		return h.cancel(ctx)
	case errors.Is(err, errStopped):
		return nil
	case err != nil:
		return fmt.Errorf("charge: %w", err)
	case resend && report.Status == gateway.Declined && (report.ProviderID == "" || report.Setup != nil):
		// The first send may have spent the card's token and still be on its way.
		return errors.New("charge: the provider turned the resend away, which says nothing of the first send")
	}
	return h.settle(ctx, report, h.release)
}

var errStopped = errors.New("the payment was stopped before it was sent")

// send looks at the record last of all, because renewing a lease reads it again.
func (h *holder[S]) send(ctx context.Context, p gateway.Payment) (gateway.Report, error) {
	if !h.payment().Wanted() {
		return gateway.Report{}, errStopped
	}
	return h.provider.Charge(ctx, p)
}
