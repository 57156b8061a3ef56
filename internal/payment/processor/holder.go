package processor

import (
	"context"
	"errors"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/lease"
)

// holder is the processor while it has the lease on one sale.
type holder[S Sale] struct {
	*Processor[S]
	hold     *lease.Hold[S]
	provider provider
}

// job does work as the holder, then hands the lease back whether or not that succeeded.
func (p *Processor[S]) job(work func(*holder[S], context.Context) error) lease.Job[S] {
	return func(ctx context.Context, hold *lease.Hold[S]) (err error) {
		h := &holder[S]{Processor: p, hold: hold}
		panicked := true
		defer func() {
			// A payment that always panics has no outcome either, and staff must see it.
			if panicked {
				_ = h.change(ctx, func(r *Record) { r.FlagIfOverdue(p.stamp(history.System), p.cfg.Term) })
			}
		}()
		if h.provider, err = p.provider(h.payment().Charge.Gateway); err == nil {
			err = work(h, ctx)
		}
		panicked = false
		if hold.Owns(h.payment().Lease) {
			err = errors.Join(err, h.change(ctx, h.release))
		}
		return err
	}
}

// payment is a copy of the record as last read or saved. It is made on the heap: inlined,
// it would double the stack of every request that waits for a provider.
//
//go:noinline
func (h *holder[S]) payment() *Record { return new(h.hold.Record.PaymentRecord()) }

// update saves an edit, which is told whether the lease is still this holder's.
func (h *holder[S]) update(ctx context.Context, edit func(r *Record, holding bool)) error {
	return h.store.UpdatePayment(ctx, &h.hold.Record, func(r *Record) { edit(r, h.hold.Owns(r.Lease)) })
}

// change saves an edit, unless the lease has passed to a successor.
func (h *holder[S]) change(ctx context.Context, edit func(*Record)) error {
	return h.update(ctx, func(r *Record, holding bool) {
		if holding {
			edit(r)
		}
	})
}

// release gives up the lease and says when the worker is next needed. It is an
// edit, so that it can share a write with the outcome.
func (h *holder[S]) release(r *Record) {
	at := h.stamp(history.System)
	r.FlagIfOverdue(at, h.cfg.Term)
	r.schedule(r.NextLook(at.Time, h.cfg.Term))
}

// ask makes one call about the payment.
func (h *holder[S]) ask(ctx context.Context, call func(context.Context, gateway.Payment) (gateway.Report, error)) (gateway.Report, error) {
	ctx, cancel, err := h.hold.Call(h.provider.budget.Watch(ctx))
	if err != nil {
		return gateway.Report{}, err
	}
	defer cancel()
	report, err := call(ctx, forGateway(h.hold.Record))
	h.logFaults(ctx, h.payment(), report, err)
	return report, err
}

// settle records a report that this holder was given, with any further edits in
// the same write. A former holder's report is stale and is dropped, unless it
// shows money: that is recorded whoever learns of it.
func (h *holder[S]) settle(ctx context.Context, report gateway.Report, then ...func(*Record)) error {
	return h.update(ctx, func(r *Record, holding bool) {
		if holding || report.MovesMoney() {
			r.Apply(report, h.stamp(history.Provider))
		}
		for _, edit := range then {
			if holding {
				edit(r)
			}
		}
	})
}
