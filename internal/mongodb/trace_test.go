package mongodb

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
)

func TestEachSampledCallerLeadsToTheBatchsWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		recorder := tracetest.NewSpanRecorder()
		tracer := sdk.NewTracerProvider(sdk.WithSpanProcessor(recorder)).Tracer("test")
		gate := make(chan struct{})
		var work trace.SpanContext
		b := NewBatcher(maxBatch, func(ctx context.Context, batch []int) ([]int, error) {
			<-gate
			work = trace.SpanContextFromContext(ctx)
			return batch, nil
		})
		first, _ := tracer.Start(t.Context(), "first")
		second, _ := tracer.Start(t.Context(), "second")
		// One caller keeps the Batcher busy, and the next batch is led by one that is not sampled.
		for _, ctx := range []context.Context{t.Context(), t.Context(), first, second} {
			go func() { _, _ = b.Do(ctx, 0) }()
			synctest.Wait()
		}
		close(gate)
		synctest.Wait()

		spans := recorder.Ended()
		require.Len(t, spans, 2)
		assert.Equal(t, trace.SpanContextFromContext(first), spans[0].Parent())
		assert.Equal(t, work, spans[0].SpanContext())
		assert.Equal(t, trace.SpanContextFromContext(second), spans[1].Parent())
		assert.Equal(t, []sdk.Link{{SpanContext: work}}, spans[1].Links())
	})
}

func TestABatchOfUntracedCallersAllocatesNothingForTraces(t *testing.T) {
	var b Batcher[int, int]
	ctx := t.Context()
	batch := []*call[int, int]{{ctx: ctx}, {ctx: ctx}}
	assert.Zero(t, testing.AllocsPerRun(10, func() { b.startSpans(ctx, batch) }))
}
