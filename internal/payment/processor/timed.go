package processor

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/metrics"
	"github.com/sekali-dev/sekali/internal/tracing"
)

// timedGateway counts and traces a gateway's calls and their errors.
type timedGateway struct {
	gateway.PaymentGateway
	charge, lookup, cancel, refund operation
}

type operation struct {
	name  string
	timer metrics.CallTimer
}

func timed(g gateway.PaymentGateway, m *metrics.Metrics) *timedGateway {
	named := func(name string) operation { return operation{name + " " + g.Name(), m.AddCall(g.Name(), name)} }
	return &timedGateway{g, named("charge"), named("lookup"), named("cancel"), named("refund")}
}

// timedCall is filled in place, since it is on the stack of every request that waits
// for a provider.
type timedCall struct {
	of    *operation
	began time.Time
	span  trace.Span
}

func (c *timedCall) start(ctx context.Context, of *operation) context.Context {
	c.of, c.began = of, time.Now()
	if tracing.Sampled(ctx) {
		ctx, c.span = tracing.Start(ctx, of.name)
	}
	return ctx
}

func (c *timedCall) stop(err *error) {
	c.of.timer.Stop(c.began, err)
	tracing.End(c.span, *err)
}

func (g *timedGateway) Charge(ctx context.Context, p gateway.Payment) (_ gateway.Report, err error) {
	var call timedCall
	defer call.stop(&err)
	return g.PaymentGateway.Charge(call.start(ctx, &g.charge), p)
}

func (g *timedGateway) Lookup(ctx context.Context, p gateway.Payment) (_ gateway.Report, err error) {
	var call timedCall
	defer call.stop(&err)
	return g.PaymentGateway.Lookup(call.start(ctx, &g.lookup), p)
}

func (g *timedGateway) Cancel(ctx context.Context, p gateway.Payment) (_ gateway.Report, err error) {
	var call timedCall
	defer call.stop(&err)
	return g.PaymentGateway.Cancel(call.start(ctx, &g.cancel), p)
}

func (g *timedGateway) Refund(ctx context.Context, p gateway.Payment, r gateway.Refund) (_ gateway.RefundReport, err error) {
	var call timedCall
	defer call.stop(&err)
	return g.PaymentGateway.Refund(call.start(ctx, &g.refund), p, r)
}
