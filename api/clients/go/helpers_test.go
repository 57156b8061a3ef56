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
