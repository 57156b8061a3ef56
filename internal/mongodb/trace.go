package mongodb

import (
	"context"
	"errors"
	"path"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/sekali-dev/sekali/internal/tracing"
)

// Traced is the option of Connect that gives each command of a sampled trace a span.
// With it the driver copies every command, so leave it out when traces are off.
func Traced() *options.ClientOptions {
	var spans commandSpans
	return options.Client().SetMonitor(&event.CommandMonitor{
		Started: spans.start,
		Succeeded: func(_ context.Context, e *event.CommandSucceededEvent) {
			// A duplicate key is reported inside a reply that says ok.
			code, failed := e.Reply.Lookup("writeErrors", "0", "code").Int32OK()
			spans.end(e.RequestID, failed, code)
		},
		Failed: func(_ context.Context, e *event.CommandFailedEvent) {
			refusal, _ := errors.AsType[driver.Error](e.Failure)
			spans.end(e.RequestID, true, refusal.Code)
		},
	})
}

// commandSpans has the span of each command in flight, under the driver's id for it.
type commandSpans struct{ open sync.Map }

func (s *commandSpans) start(ctx context.Context, e *event.CommandStartedEvent) {
	if !tracing.Sampled(ctx) {
		return
	}
	name, field := e.CommandName, e.CommandName
	attributes := []attribute.KeyValue{attribute.String("db.system.name", "mongodb"), attribute.String("db.operation.name", name)}
	if name == "getMore" {
		field = "collection"
	}
	if collection, ok := e.Command.Lookup(field).StringValueOK(); ok {
		name += " " + collection
		attributes = append(attributes, attribute.String("db.collection.name", collection))
	}
	_, span := tracing.Start(ctx, name, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(attributes...))
	s.open.Store(e.RequestID, span)
}

// end takes MongoDB's code for a failure, or 0 if it gave none.
func (s *commandSpans) end(id int64, failed bool, code int32) {
	stored, _ := s.open.LoadAndDelete(id)
	span, traced := stored.(trace.Span)
	switch {
	case !traced:
		return
	case code != 0:
		tracing.Fail(span, strconv.Itoa(int(code)))
	case failed:
		tracing.Fail(span, "no_reply")
	}
	span.End()
}

// batchName calls a Batcher after its function, as in "batch enrollment.insertBatch".
func batchName(run any) string {
	words := strings.Split(path.Base(runtime.FuncForPC(reflect.ValueOf(run).Pointer()).Name()), ".")
	return "batch " + words[0] + "." + strings.TrimSuffix(words[len(words)-1], "-fm")
}

// startSpans gives each sampled caller a span for the batch. The commands go beneath the
// first, which it puts in ctx, and the others link to that one.
func (b *Batcher[Request, Result]) startSpans(ctx context.Context, batch []*call[Request, Result]) (_ context.Context, spans []trace.Span) {
	for _, c := range batch {
		if !tracing.Sampled(c.ctx) {
			continue
		}
		_, span := tracing.Start(c.ctx, b.name, trace.WithAttributes(attribute.Int("sekali.batch.size", len(batch))))
		if spans == nil {
			ctx = trace.ContextWithSpan(ctx, span)
		} else {
			span.AddLink(trace.LinkFromContext(ctx))
		}
		spans = append(spans, span)
	}
	return ctx, spans
}
