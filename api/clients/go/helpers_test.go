package sekali_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
)

func TestAwaitEnrollment(t *testing.T) {
	pending := answer(200, `{"payment_status": "pending"}`, "")
	once := sekali.RetryConfig{Attempts: 1}
	bubble(t, "outlasts an outage", func(t *testing.T) {
		client, s := play(t, once, pending, lose, refuse(429, "rate_limited", "60"), answer(200, `{"payment_status": "expired"}`, ""))
		enrollment, err := sekali.AwaitEnrollment(t.Context(), client, "1")
		require.NoError(t, err)
		require.Equal(t, sekali.PaymentStatusExpired, enrollment.PaymentStatus)
		require.Greater(t, s.times[3].Sub(s.times[2]), time.Minute)
	})
	bubble(t, "stops at a refusal", func(t *testing.T) {
		client, _ := play(t, once, pending, refuse(404, "not_found", ""))
		_, err := sekali.AwaitEnrollment(t.Context(), client, "1")
		var problem *sekali.ProblemError
		require.ErrorAs(t, err, &problem)
		require.Equal(t, "not_found", problem.Code)
	})
	bubble(t, "takes no other 200 for an outcome", func(t *testing.T) {
		client, _ := play(t, once, answer(200, `{}`, ""))
		_, err := sekali.AwaitEnrollment(t.Context(), client, "1")
		require.ErrorContains(t, err, "not an enrollment")
	})
	bubble(t, "does not wait for ever", func(t *testing.T) {
		client, s := play(t, once, pending)
		_, err := sekali.AwaitEnrollment(t.Context(), client, "1")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.Equal(t, 25*time.Hour, time.Since(s.times[0]))
	})
}

func TestPayAnotherWay(t *testing.T) {
	old := sekali.Enrollment{ID: "1", CourseID: "go", AmountCents: 100, VoucherCode: new("HEMAT50")}
	order := sekali.EnrollmentRequest{IdempotencyKey: new("key"), PaymentMethod: &sekali.PaymentMethod{Type: "qris"}}
	replaced := answer(409, `{"code": "already_replaced", "retry": "never", "enrollment_id": "2"}`, "")
	successor := answer(200, `{"id": "2", "payment_status": "cancelled", "replaced_by": "3"}`, "")
	bubble(t, "repeats the voucher, and the request until the old order is closed", func(t *testing.T) {
		client, s := play(t, sekali.RetryConfig{}, refuse(503, "unavailable", "1"), answer(202, `{"id": "2", "payment_status": "pending"}`, ""))
		enrollment, err := sekali.PayAnotherWay(t.Context(), client, old, order)
		require.NoError(t, err)
		require.Equal(t, "2", enrollment.ID)
		require.Equal(t, []string{s.bodies[0], s.bodies[0]}, s.bodies)
		require.JSONEq(t, `{"course_id": "go", "amount_cents": 100, "voucher_code": "HEMAT50", "replaces": "1",
			"idempotency_key": "key", "payment_method": {"type": "qris"}}`, s.bodies[0])
	})
	bubble(t, "follows the successors", func(t *testing.T) {
		client, _ := play(t, sekali.RetryConfig{}, replaced, successor, answer(200, `{"id": "3", "payment_status": "pending"}`, ""))
		enrollment, err := sekali.PayAnotherWay(t.Context(), client, old, order)
		require.NoError(t, err)
		require.Equal(t, "3", enrollment.ID)
	})
	bubble(t, "but not for ever", func(t *testing.T) {
		client, _ := play(t, sekali.RetryConfig{}, replaced, successor)
		_, err := sekali.PayAnotherWay(t.Context(), client, old, order)
		require.ErrorContains(t, err, "successors")
	})
	bubble(t, "returns any other refusal", func(t *testing.T) {
		client, _ := play(t, sekali.RetryConfig{}, answer(409, `{"code": "too_many_open_orders", "retry": "same_key", "enrollment_id": "9"}`, ""))
		_, err := sekali.PayAnotherWay(t.Context(), client, old, order)
		require.ErrorContains(t, err, "too_many_open_orders")
	})
	bubble(t, "sends nothing without an order to replace", func(t *testing.T) {
		client, s := play(t, sekali.RetryConfig{}, created)
		_, err := sekali.PayAnotherWay(t.Context(), client, sekali.Enrollment{}, order)
		require.Error(t, err)
		require.Empty(t, s.bodies)
	})
}

func TestOnlySekaliCanReleaseAKey(t *testing.T) {
	response := &http.Response{StatusCode: http.StatusPaymentRequired, Header: http.Header{"Retry-After": {"3"}}}
	for body, advice := range map[string]sekali.Retry{
		`{"code": "payment_declined", "retry": "new_key"}`: sekali.RetryNewKey,
		`{"code": "forbidden", "retry": "never"}`:          sekali.RetryNever,
		`{"code": "novel", "retry": "novel"}`:              sekali.RetrySameKey,
		`{"retry": "new_key"}`:                             sekali.RetrySameKey,
		`<h1>Blocked</h1>`:                                 sekali.RetrySameKey,
	} {
		problem := sekali.ReadProblem(response, []byte(body))
		require.Equal(t, advice, problem.Retry, body)
		require.Equal(t, 3*time.Second, problem.RetryAfter)
		require.ErrorContains(t, problem, "402")
	}
	require.Nil(t, sekali.ReadProblem(&http.Response{StatusCode: http.StatusAccepted}, nil))
}

func TestFormatAmount(t *testing.T) {
	for code, want := range map[string]string{"IDR": "Rp250.000", "idr": "Rp250.000", "USD": "$250,000.00", "JPY": "¥25,000,000"} {
		got, err := sekali.FormatAmount(25_000_000, code)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err := sekali.FormatAmount(100, "ZZZ")
	require.Error(t, err)
}
