package processor

import (
	"context"
	"time"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/metrics"
)

// timedGateway counts a gateway's calls and their errors.
type timedGateway struct {
	gateway.PaymentGateway
	charge, lookup, cancel, refund metrics.CallTimer
}

func timed(g gateway.PaymentGateway, m *metrics.Metrics) *timedGateway {
	timer := func(operation string) metrics.CallTimer { return m.AddCall(g.Name(), operation) }
	return &timedGateway{g, timer("charge"), timer("lookup"), timer("cancel"), timer("refund")}
}

func (g *timedGateway) Charge(ctx context.Context, p gateway.Payment) (_ gateway.Report, err error) {
	defer g.charge.Stop(time.Now(), &err)
	return g.PaymentGateway.Charge(ctx, p)
}

func (g *timedGateway) Lookup(ctx context.Context, p gateway.Payment) (_ gateway.Report, err error) {
	defer g.lookup.Stop(time.Now(), &err)
	return g.PaymentGateway.Lookup(ctx, p)
}

func (g *timedGateway) Cancel(ctx context.Context, p gateway.Payment) (_ gateway.Report, err error) {
	defer g.cancel.Stop(time.Now(), &err)
	return g.PaymentGateway.Cancel(ctx, p)
}

func (g *timedGateway) Refund(ctx context.Context, p gateway.Payment, r gateway.Refund) (_ gateway.RefundReport, err error) {
	defer g.refund.Stop(time.Now(), &err)
	return g.PaymentGateway.Refund(ctx, p, r)
}
