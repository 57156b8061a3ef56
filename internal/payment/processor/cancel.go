package processor

import (
	"context"
	"fmt"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
)

// Cancel stops an unpaid payment. The wish is stored first and the provider is
// asked before the payment ends, so the result may still be pending, and the
// worker then carries on. One that has already ended unpaid is returned as it is.
func (p *Processor[S]) Cancel(ctx context.Context, sale S, by string) (S, error) {
	err := p.store.UpdatePayment(ctx, &sale, func(r *Record) {
		if at := p.stamp(by); r.RequestCancel(at) {
			r.Wake(at.Time)
		}
	})
	if err != nil {
		return sale, err
	}
	sale, _ = p.recoverNow(ctx, sale, func(r Record) bool { return !r.AwaitsMoney() })
	if r := sale.PaymentRecord(); len(r.Movements) > 0 || !r.PaidAt.IsZero() {
		return sale, fault.New(fault.NotCancellable, "This enrollment has been paid for, so it can only be refunded.").About(r.ID)
	}
	return sale, nil
}

// cancel stops the payment at the provider, and only then ends it here.
func (h *holder[S]) cancel(ctx context.Context) error {
	report, err := h.ask(ctx, h.provider.Cancel)
	if err != nil {
		return fmt.Errorf("cancel payment: %w", err)
	}
	return h.settle(ctx, report, func(r *Record) {
		if report.Status == gateway.NotFound {
			r.CloseNotFound(h.stamp(history.System), h.cfg.Term)
		}
	})
}
