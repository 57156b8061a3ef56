package processor

import (
	"context"
	"errors"
	"fmt"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/payment"
)

// ReserveRefund adds a refund to a record that the caller is about to save. It
// refuses one that the provider is known not to make.
func (p *Processor[S]) ReserveRefund(r *Record, description string, order payment.RefundOrder, at history.Stamp) error {
	if err := r.ReserveRefund(order, at); err != nil || order.Manual {
		return err
	}
	r.Wake(at.Time)
	provider, err := p.provider(r.Charge.Gateway)
	if err != nil {
		return err
	}
	return provider.CheckRefund(r.ForGateway(description), r.GatewayRefund(*r.RefundByID(order.ID)))
}

// AwaitRefund has a committed refund sent, unless the provider has answered for it.
func (p *Processor[S]) AwaitRefund(ctx context.Context, sale S, id string) S {
	sale, _ = p.recoverNow(ctx, sale, func(r Record) bool { return !r.RefundByID(id).Unanswered() })
	return sale
}

// sendRefunds sends the refunds that the provider, just asked, did not list.
func (h *holder[S]) sendRefunds(ctx context.Context) error {
	var errs []error
	for _, r := range h.payment().Refunds {
		if r.Unanswered() && (r.SentBy == "" || h.provider.DeduplicatesRefund(h.cfg.Now().Sub(r.SentAt))) {
			errs = append(errs, h.sendRefund(ctx, r.ID))
		}
	}
	return errors.Join(errs...)
}

func (h *holder[S]) sendRefund(ctx context.Context, id string) error {
	err := h.change(ctx, func(r *Record) {
		// Even a resend writes, so that it learns of staff who have resolved the refund.
		r.Lease.Sending = true
		r.MarkRefundSent(id, h.hold.Holder, h.stamp(history.System))
	})
	if err != nil {
		return err
	}
	call, cancel, err := h.hold.Call(h.provider.budget.Watch(ctx))
	if err != nil {
		return err
	}
	defer cancel()
	refund := *h.payment().RefundByID(id)
	if !refund.Unanswered() {
		return nil
	}
	report, err := h.provider.Refund(call, forGateway(h.hold.Record), h.payment().GatewayRefund(refund))
	if h.logFaults(ctx, h.payment(), gateway.Report{Setup: report.Setup}, err); err != nil {
		return fmt.Errorf("refund %s: %w", id, err)
	}
	if report.ID == "" && !report.NeverPossible && refund.SentBy != h.hold.Holder {
		// The first send may be what left nothing to refund.
		return fmt.Errorf("refund %s: the provider turned the resend away, which says nothing of the first send", id)
	}
	report.Reference = refund.Reference
	return h.update(ctx, func(r *Record, holding bool) {
		// A refusal from a former holder is stale: its successor may have resent.
		if report.ID != "" || holding {
			r.ApplyRefund(report, h.stamp(history.Provider))
		}
	})
}
