package testkit

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
)

// Reply is what came of a request. Getting one stops no test, so any goroutine
// may; the methods that take a testing.TB judge it.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// Err is why there was no response.
	Err error
}

// Read takes the results of any call of the generated client.
func Read(response *http.Response, err error) Reply {
	if err != nil {
		return Reply{Err: err}
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return Reply{Status: response.StatusCode, Header: response.Header, Body: body, Err: err}
}

func (r Reply) String() string { return fmt.Sprintf("%d %s (error: %v)", r.Status, r.Body, r.Err) }

// Replayed reports whether the server said that it had seen the key before.
func (r Reply) Replayed() bool { return r.Header.Get("X-Idempotency-Replay") == "true" }

// Expect requires the status, and returns the body as a T.
func Expect[T any](t testing.TB, reply Reply, status int) (body T) {
	t.Helper()
	require.NoError(t, reply.Err)
	require.Equal(t, status, reply.Status, reply)
	require.NoError(t, json.Unmarshal(reply.Body, &body))
	return body
}

// OK requires a 200, and returns the body as a T.
func OK[T any](t testing.TB, reply Reply) T {
	t.Helper()
	return Expect[T](t, reply, http.StatusOK)
}

// Paid requires a 201 with a paid enrollment.
func (r Reply) Paid(t testing.TB) sekali.Enrollment {
	t.Helper()
	enrollment := Expect[sekali.Enrollment](t, r, http.StatusCreated)
	require.Equal(t, sekali.PaymentStatusPaid, enrollment.PaymentStatus)
	return enrollment
}

// Pending requires a 202 with a pending enrollment, and where and when to ask again.
func (r Reply) Pending(t testing.TB) sekali.Enrollment {
	t.Helper()
	enrollment := Expect[sekali.Enrollment](t, r, http.StatusAccepted)
	require.Equal(t, sekali.PaymentStatusPending, enrollment.PaymentStatus)
	require.Equal(t, "/api/enrollments/"+enrollment.ID, r.Header.Get("Location"))
	require.NotEmpty(t, r.Header.Get("Retry-After"))
	return enrollment
}

// Refunded requires a 201 with a refund that succeeded.
func (r Reply) Refunded(t testing.TB) sekali.Refund {
	t.Helper()
	refund := Expect[sekali.Refund](t, r, http.StatusCreated)
	require.Equal(t, sekali.RefundStatusSucceeded, refund.Status)
	return refund
}

// RefundPending requires a 202 with a pending refund.
func (r Reply) RefundPending(t testing.TB) {
	t.Helper()
	require.Equal(t, sekali.RefundStatusPending, Expect[sekali.Refund](t, r, http.StatusAccepted).Status)
}

// Refused requires a problem with that status and code.
func (r Reply) Refused(t testing.TB, status int, code string) sekali.Problem {
	t.Helper()
	problem := Expect[sekali.Problem](t, r, status)
	require.Equal(t, code, problem.Code, r)
	return problem
}

// Invalid requires a 422 that blames the field.
func (r Reply) Invalid(t testing.TB, field string) {
	t.Helper()
	problem := r.Refused(t, http.StatusUnprocessableEntity, "validation_failed")
	require.NotNil(t, problem.Errors, r)
	require.Contains(t, *problem.Errors, field, r)
}

// Unavailable requires a 503 that tells the client when to retry, with the same key.
func (r Reply) Unavailable(t testing.TB) {
	t.Helper()
	require.Equal(t, sekali.RetrySameKey, r.Refused(t, http.StatusServiceUnavailable, "unavailable").Retry)
	require.NotEmpty(t, r.Header.Get("Retry-After"))
}
