package httpapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/sekali-dev/sekali/internal/tracing"
)

var tracedMethods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodOptions}

// trace gives each request but a probe a span. Of all that the caller wrote it takes
// only traceparent: the path, the request id and tracestate may hold anything.
func (s *server) trace(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if isProbe(c.Path()) {
			return next(c)
		}
		request, method := c.Request(), "_OTHER"
		if slices.Contains(tracedMethods, request.Method) {
			method = request.Method
		}
		const parent = "traceparent"
		ctx := propagation.TraceContext{}.Extract(request.Context(), propagation.MapCarrier{parent: request.Header.Get(parent)})
		ctx, span := s.Tracer.Start(ctx, strings.TrimSpace(method+" "+c.Path()), trace.WithSpanKind(trace.SpanKindServer),
			trace.WithAttributes(attribute.String("http.request.method", method), attribute.String("http.route", c.Path())))
		defer span.End()
		c.SetRequest(request.WithContext(ctx))

		err := next(c)
		if err != nil {
			// The status is known only once the refusal is written.
			c.Error(err)
			code := string(refusalOf(err).Code)
			span.SetAttributes(attribute.String("sekali.problem.code", code))
			if c.Response().Status >= http.StatusInternalServerError {
				tracing.Fail(span, code)
			}
		}
		span.SetAttributes(attribute.Int("http.response.status_code", c.Response().Status))
		return err
	}
}
