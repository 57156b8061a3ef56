// Package tracing records where a request's or a job's time goes.
//
// Invariants:
//   - A span holds only names of ours, counts and codes: never an id, a path, a
//     body or an error's text, any of which may quote a person's data or a secret.
//   - Only a request or a claimed job starts a trace, so an idle poll leaves none.
//   - Outside a sampled trace, nothing here allocates.
package tracing

import (
	"cmp"
	"context"
	"errors"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/sekali-dev/sekali/internal/fault"
)

// Scope names the instrumentation in every span.
const Scope = "sekali"

// Sampled reports whether ctx is in a trace that is being recorded.
func Sampled(ctx context.Context) bool { return trace.SpanFromContext(ctx).IsRecording() }

// Start begins a span beneath that of ctx. Ask Sampled first, which saves making the options.
func Start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	return trace.SpanFromContext(ctx).TracerProvider().Tracer(Scope).Start(ctx, name, options...)
}

// End finishes a span, which may be nil. Of err it keeps only the kind.
func End(span trace.Span, err error) {
	if span == nil {
		return
	}
	if errors.Is(err, context.DeadlineExceeded) {
		Fail(span, "timeout")
	} else if err != nil {
		Fail(span, cmp.Or(string(fault.CodeOf(err)), "_OTHER"))
	}
	span.End()
}

// Fail marks a span as failed, in a way that kind names.
func Fail(span trace.Span, kind string) {
	span.SetStatus(codes.Error, "")
	span.SetAttributes(attribute.String("error.type", kind))
}

type tracerKey struct{}

// ForJobs has StartJob trace the jobs that run under ctx, unless tracer is nil.
func ForJobs(ctx context.Context, tracer trace.Tracer) context.Context {
	if tracer == nil {
		return ctx
	}
	return context.WithValue(ctx, tracerKey{}, tracer)
}

// StartJob begins a worker's trace. The span is nil if traces are off.
func StartJob(ctx context.Context, kind string) (context.Context, trace.Span) {
	tracer, on := ctx.Value(tracerKey{}).(trace.Tracer)
	if !on {
		return ctx, nil
	}
	return tracer.Start(ctx, "job "+kind)
}
