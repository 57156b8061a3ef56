package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/metrics"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/payment/processor"
)

const enrollRoute = "/api/enrollments"

// addSeries starts a route's series. Only its handler knows whether a route takes
// a key, so every POST by a user is ready for one.
func (s *server) addSeries(r route) {
	s.Metrics.AddRoute(r.method, r.path)
	if r.method == http.MethodPost && r.who != anyone {
		s.Metrics.AddKeyedRoute(r.path)
	}
}

func (s *server) countRequest(c echo.Context, took time.Duration) {
	method, status := c.Request().Method, metrics.StatusClass(c.Response().Status)
	if method == http.MethodHead {
		method = http.MethodGet
	}
	if c.Response().Status >= http.StatusInternalServerError && hungUp(c) {
		status = metrics.Abandoned
	}
	s.Metrics.Request(method, c.Path(), status, took)
}

// countKey leaves out a request that failed on our side, which may not have got
// as far as learning whether its key was new.
func (s *server) countKey(pattern string, replayed bool, err error) {
	switch code := fault.CodeOf(err); {
	case code == fault.IdempotencyKeyReused:
		s.Metrics.Key(pattern, metrics.KeyMismatch)
	case code == fault.RequestInProgress:
		s.Metrics.Key(pattern, metrics.KeyInProgress)
	case replayed:
		s.Metrics.Key(pattern, metrics.KeyReplayed)
	case err == nil || code != "" && code != fault.Unavailable:
		s.Metrics.Key(pattern, metrics.KeyNew)
	}
}

// countEnrollments counts the keys of enroll, which needs no Guard. Its twins get
// no 409: one that finds the charge still unanswered is the one in progress.
func (s *server) countEnrollments(enroll EnrollFunc) EnrollFunc {
	return func(ctx context.Context, r enrollment.Request) (*enrollment.Enrollment, bool, error) {
		e, replayed, err := enroll(ctx, r)
		if err == nil && replayed && e.Status == payment.Pending && !e.Charge.Accepted {
			s.Metrics.Key(enrollRoute, metrics.KeyInProgress)
		} else {
			s.countKey(enrollRoute, replayed, err)
		}
		return e, replayed, err
	}
}

func (s *server) countWebhook(provider string, arrival processor.Arrival, err error) {
	switch {
	case fault.CodeOf(err) != "":
		s.Metrics.Webhook(provider, metrics.WebhookRejected)
	case err != nil:
		s.Metrics.Webhook(provider, metrics.WebhookFailed)
	case arrival == processor.Foreign:
		s.Metrics.Webhook(provider, metrics.WebhookForeign)
	case arrival == processor.Duplicate:
		s.Metrics.Webhook(provider, metrics.WebhookDuplicate)
	default:
		s.Metrics.Webhook(provider, metrics.WebhookNew)
	}
}
