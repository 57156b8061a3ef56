package rest

import (
	"net/http"
	"strconv"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/sekali-dev/sekali/internal/tracing"
)

// sendTraced leaves out the path, which names an order, and tells the other side nothing
// of the trace. The span ends with the reply's headers.
func sendTraced(transport http.RoundTripper, request *http.Request) (*http.Response, error) {
	_, span := tracing.Start(request.Context(), request.Method, trace.WithSpanKind(trace.SpanKindClient),
		trace.WithAttributes(attribute.String("http.request.method", request.Method), attribute.String("server.address", request.URL.Hostname())))
	response, err := transport.RoundTrip(request)
	if err == nil {
		span.SetAttributes(attribute.Int("http.response.status_code", response.StatusCode))
		if response.StatusCode >= http.StatusBadRequest {
			tracing.Fail(span, strconv.Itoa(response.StatusCode))
		}
	}
	tracing.End(span, err)
	return response, err
}
