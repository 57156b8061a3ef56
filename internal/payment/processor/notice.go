package processor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// statusLag is how long a provider's status may lag its event. A webhook whose
	// news may be unseen is followed up for this long, and after it staff are told
	// of any money that it announced in vain.
	statusLag = 8 * time.Minute
	// webhookPatience is how long a webhook that fails, or is not borne out, is retried.
	webhookPatience = 24 * time.Hour
)

// actOn settles what a webhook points to, under the webhook's lease. It needs no
// lease on the sale, because it only reads from the provider.
func (p *Processor[S]) actOn(ctx context.Context, hold *lease.Hold[webhook]) error {
	w := hold.Record
	sale, err := p.saleOf(ctx, w)
	if err != nil {
		return err
	}
	call, cancel, err := hold.Call(ctx)
	if err != nil {
		return err
	}
	defer cancel()
	before, panicked := sale.PaymentRecord(), true
	defer func() {
		// A webhook that always panics may be the only word of some money.
		if panicked {
			_ = p.flagIfUnconfirmed(ctx, sale, w, true)
		}
	}()
	report, failure := p.lookUpNotice(call, sale, w.Notice)
	if failure == nil {
		sale, failure = p.settleNotice(ctx, sale, w.Notice, report)
	}
	panicked = false
	p.leaveToWorker(ctx, sale, failure)
	settled, now := sale.PaymentRecord(), p.cfg.Now()
	if err := p.flagIfUnconfirmed(ctx, sale, w, failure != nil); err != nil {
		return err
	}

	age, confirmed := now.Sub(w.ReceivedAt), settled.BearsOut(w.Notice.Announces)
	applied := confirmed && len(settled.History) > len(before.History)
	// The news may be of the payment, and the event of its reversal.
	found := applied && !w.Notice.IsOutflow()
	switch {
	case (failure != nil || !confirmed) && age < webhookPatience:
		return hold.Release(ctx, now.Add(calendar.Spacing(age/2, p.cfg.Term/4, time.Hour)), nil)
	case !found && age < statusLag && before.CouldMiss(w.Notice):
		return hold.Release(ctx, now.Add(calendar.Spacing(3*age, p.cfg.Term, statusLag)), nil)
	}
	return hold.Release(ctx, time.Time{}, bson.M{"applied": applied, "delete_at": now.Add(webhookRetention)})
}

// flagIfUnconfirmed tells staff of a webhook that has had its time to be borne out.
func (p *Processor[S]) flagIfUnconfirmed(ctx context.Context, sale S, w webhook, lookupFailed bool) (err error) {
	at := p.stamp(history.System)
	age := at.Time.Sub(w.ReceivedAt)
	if !sale.PaymentRecord().BearsOut(w.Notice.Announces) && age >= statusLag || lookupFailed && age >= webhookPatience {
		err = p.store.UpdatePayment(ctx, &sale, func(r *Record) { r.FlagUnconfirmed(w.Notice, at) })
	}
	return err
}

func (p *Processor[S]) saleOf(ctx context.Context, w webhook) (S, error) {
	sale, found, err := mongodb.FindSurely[S](ctx, p.sales, bson.M{"_id": w.SaleID})
	if err == nil && !found {
		err = fmt.Errorf("enrollment %s is gone from the database", w.SaleID)
	}
	return sale, err
}

func (p *Processor[S]) lookUpNotice(ctx context.Context, sale S, notice gateway.Notice) (gateway.Report, error) {
	r := sale.PaymentRecord()
	provider, err := p.provider(r.Charge.Gateway)
	if err != nil {
		return gateway.Report{}, err
	}
	asked := forGateway(sale)
	asked.Notice = notice
	report, err := provider.Lookup(provider.budget.Watch(ctx), asked)
	if p.logFaults(ctx, &r, report, err); err != nil {
		return report, fmt.Errorf("look up payment: %w", err)
	}
	return report, nil
}

// settleUnleased records a report that was asked for without the sale's lease. Any
// events go into the history if it adds a movement.
func (p *Processor[S]) settleUnleased(ctx context.Context, sale S, report gateway.Report, causes ...history.Event) (S, error) {
	for _, receipt := range report.Receipts {
		if err := p.link(ctx, sale.PaymentRecord(), receipt); err != nil {
			return sale, fmt.Errorf("link payment: %w", err)
		}
	}
	err := p.store.UpdatePayment(ctx, &sale, func(r *Record) {
		at, moved := p.stamp(history.Provider), len(r.Movements)
		if r.Apply(report, at); r.HasPendingRefund() {
			r.Wake(at.Time.Add(p.cfg.Term))
		}
		if len(r.Movements) > moved {
			r.History = append(r.History, causes...)
		}
	})
	return sale, err
}

// settleNotice records the report, and fails if that may lack the notice's news.
// It returns the sale as last known, also with an error.
func (p *Processor[S]) settleNotice(ctx context.Context, sale S, notice gateway.Notice, report gateway.Report) (S, error) {
	sale, err := p.settleUnleased(ctx, sale, report)
	// What the failed call would have shown may be the very news, unless that is known.
	refundRead := slices.ContainsFunc(report.Refunds, func(r gateway.RefundReport) bool { return r.ID != "" && r.ID == notice.RefundID })
	newsMayBeMissing := notice.IsOutflow() && !refundRead && (notice.Announces.ID == "" || !sale.PaymentRecord().BearsOut(notice.Announces))
	switch {
	case err != nil:
	case report.Status == gateway.NotFound:
		err = errors.New("the provider does not yet show the payment that its webhook names")
	case report.Incomplete != nil && newsMayBeMissing:
		err = fmt.Errorf("look up payment: %w", report.Incomplete)
	}
	return sale, err
}
