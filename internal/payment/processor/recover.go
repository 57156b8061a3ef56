package processor

import (
	"context"
	"fmt"
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/metrics"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// holderWait is how long a request waits for the lease holder, such as its twin,
// before it answers with the sale as it stands.
const holderWait = 5 * time.Second

// Recheck asks the provider now, instead of at the worker's next look.
func (p *Processor[S]) Recheck(ctx context.Context, sale S) (S, error) {
	sale, err := p.recoverNow(ctx, sale, func(r Record) bool { return !r.AtProvider() })
	if err != nil {
		return sale, fault.New(fault.Unavailable, "The payment provider could not be asked. Try again shortly.").About(sale.PaymentRecord().ID)
	}
	return sale, nil
}

// recoverNow recovers a payment for a request that needs an answer, unless that
// answer is already there. While another holds the lease it waits, by polling the
// database, because the holder may be another instance. A holder that finishes
// without the answer leaves the lease free for this request.
//
// It logs its error and leaves the rest to the worker, so a caller may ignore it.
func (p *Processor[S]) recoverNow(ctx context.Context, sale S, answered func(Record) bool) (_ S, err error) {
	if answered(sale.PaymentRecord()) {
		return sale, nil
	}
	defer func() { p.leaveToWorker(ctx, sale, err) }()
	wait, cancel := context.WithTimeout(ctx, holderWait)
	defer cancel()
	// A lease, once taken, is used and handed back even if the client hangs up.
	detached := context.WithoutCancel(ctx)
	for attempt := 0; !answered(sale.PaymentRecord()); attempt++ {
		if !sale.CurrentLease().Held(p.cfg.Now()) {
			if latest, claimed, err := p.claimAndRecover(detached, sale); claimed || err != nil {
				return latest, err
			}
		}
		if mongodb.Backoff(wait, attempt) != nil {
			break
		}
		if sale, err = p.store.Reload(detached, sale); err != nil {
			return sale, err
		}
	}
	return sale, nil
}

func (p *Processor[S]) claimAndRecover(ctx context.Context, sale S) (latest S, claimed bool, err error) {
	slot := p.slotAt(sale.PaymentRecord().Charge.Gateway)
	if err := slot.Acquire(); err != nil {
		return sale, false, err
	}
	defer slot.Close()
	if latest, claimed, err = p.saleLeases.Claim(ctx, sale.Filter()); !claimed {
		return sale, false, err
	}
	latest, err = p.saleLeases.Run(ctx, latest, p.recovery(metrics.ByRequest))
	return latest, true, err
}

// recovery is the job that recovers a payment and counts what came of it.
func (p *Processor[S]) recovery(trigger string) lease.Job[S] {
	return func(ctx context.Context, hold *lease.Hold[S]) error {
		before := hold.Record.PaymentRecord()
		err := p.job((*holder[S]).recover)(ctx, hold)
		outcome := metrics.RecoveryUnchanged
		switch after := hold.Record.PaymentRecord(); {
		case err != nil:
			outcome = metrics.RecoveryFailed
		case after.Status != before.Status, len(after.Movements) > len(before.Movements), before.HasPendingRefund() && !after.HasPendingRefund():
			outcome = metrics.RecoverySettled
		}
		p.cfg.Metrics.Recovery(trigger, outcome)
		return err
	}
}

// recover asks the provider what happened, and only then decides what to do.
func (h *holder[S]) recover(ctx context.Context) error {
	report, err := h.ask(ctx, h.provider.Lookup)
	if err != nil {
		return fmt.Errorf("look up payment: %w", err)
	}
	if err := h.settle(ctx, report); err != nil {
		return err
	}
	switch r := h.payment(); {
	case r.LeftOpen:
		return h.cancel(ctx)
	case !r.AwaitsMoney() && report.RefundsUnread && r.HasUnansweredRefund():
		// One made in the dashboard may have left nothing to refund.
		return fmt.Errorf("look up refunds: %w", report.Incomplete)
	case !r.AwaitsMoney():
		return h.sendRefunds(ctx)
	case r.Charge.CancelledBy != "", !h.cfg.Now().Before(r.ExpiresAt):
		return h.cancel(ctx)
	case report.Status == gateway.Prepared, !r.Charge.Accepted && h.provider.Deduplicates(forGateway(h.hold.Record)):
		return h.resend(ctx)
	}
	return nil
}
