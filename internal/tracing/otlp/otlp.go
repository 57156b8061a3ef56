// Package otlp sends traces to a collector over HTTP. It is apart from tracing so that
// the packages which record spans do not link the SDK.
//
// A collector that is slow or down costs spans, and never delays a request.
package otlp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/sekali-dev/sekali/internal/tracing"
)

// flushTimeout is how long the last spans may delay the exit.
const flushTimeout = 3 * time.Second

// Start returns a tracer, and stop, which sends the spans that are still queued. With no
// endpoint the tracer is nil.
func Start(ctx context.Context, endpoint string, logger *slog.Logger) (_ trace.Tracer, stop func(), _ error) {
	if endpoint == "" {
		return nil, func() {}, nil
	}
	warn := func(err error) { logger.Warn("tracing failed", "error", err) }
	otel.SetErrorHandler(otel.ErrorHandlerFunc(warn))
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "sekali")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, nil, errors.New("OTEL_RESOURCE_ATTRIBUTES must be name=value pairs, separated by commas")
	}
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(endpoint))
	if err != nil {
		return nil, nil, fmt.Errorf("check the OTEL_EXPORTER_OTLP_ settings: %w", err)
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))
	return provider.Tracer(tracing.Scope), func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			warn(err)
		}
	}, nil
}
