package enrollments

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
)

func TestDeclineSpendsTheKeyAndFreesTheSeat(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	api.Sell(testkit.CourseID, testkit.TermsWithSeats(1))
	user := api.As("learner-1")

	for token, code := range map[string]string{sandbox.TokenDeclined: "payment_declined", sandbox.TokenInsufficientFunds: "insufficient_funds"} {
		order := testkit.CardOrder(token)
		first := user.Enroll(order).Refused(t, http.StatusPaymentRequired, code)
		assert.Equal(t, sekali.RetryNewKey, first.Retry)
		require.NotNil(t, first.EnrollmentID)
		assert.Equal(t, sekali.PaymentStatusFailed, user.StatusOf(t, *first.EnrollmentID))

		order.PaymentMethod.Token = new("tok_good")
		retry := user.Enroll(order)
		assert.Equal(t, first.EnrollmentID, retry.Refused(t, http.StatusPaymentRequired, code).EnrollmentID)
		assert.True(t, retry.Replayed())
	}

	assert.Equal(t, 2, w.Provider.Charges())
	assert.False(t, user.HasAccess(t))
	user.Enroll(testkit.Order()).Paid(t)
}

func TestFreeCourseTakesASeatAndCallsNoProvider(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	terms, order := testkit.TermsWithSeats(2), testkit.Order()
	terms.PriceCents, order.AmountCents = 0, 0
	api.Sell(testkit.CourseID, terms)
	user := api.As("learner-1")

	assert.Equal(t, user.Enroll(order).Paid(t), user.Enroll(order).Paid(t))
	api.WorkAfter(testkit.Lease)

	assert.Zero(t, w.Provider.Charges())
	assert.Equal(t, 1, api.SeatsLeft(t))
	assert.True(t, user.HasAccess(t))
}

func TestPollingGrantsAccessToAPayerWhoLeft(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	user, order := api.As("learner-1"), testkit.QRISOrder()
	pending := user.Enroll(order).Pending(t)
	require.NotNil(t, pending.NextAction)
	assert.Equal(t, pending, user.Enroll(order).Pending(t))
	assert.False(t, user.HasAccess(t))

	w.Provider.PayPending()
	api.WorkAfter(testkit.Lease)

	assert.True(t, user.HasAccess(t))
	assert.Nil(t, user.Enroll(order).Paid(t).NextAction)
	w.RequirePaidOnce(t)
}

func TestExpiryGivesTheSeatBack(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	api.Sell(testkit.CourseID, testkit.TermsWithSeats(1))
	idler, rival, order := api.As("learner-1"), api.As("learner-2"), testkit.Order()
	pending := idler.Enroll(testkit.QRISOrder()).Pending(t)

	api.WorkAfter(pending.ExpiresAt.Sub(w.Clock.Now()) - time.Second)
	rival.Enroll(order).Refused(t, http.StatusConflict, "course_full")

	api.WorkAfter(w.PastDeadline(pending))
	assert.Equal(t, sekali.PaymentStatusExpired, idler.StatusOf(t, pending.ID))
	rival.Enroll(order).Paid(t)

	w.Provider.PayPending()
	assert.Len(t, w.Provider.Collected(), 1, "the expired payment was left open at the provider")
}

func TestExpiryAsksTheProviderFirst(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	pending := api.As("learner-1").Enroll(testkit.QRISOrder()).Pending(t)

	w.Provider.PayPending()
	api.WorkAfter(w.PastDeadline(pending))

	w.RequirePaidOnce(t)
}

func TestSandboxTokensDoWhatTheySay(t *testing.T) {
	t.Parallel()
	_, api := testkit.StartSelling(t, testkit.Sandbox)
	user := api.As("learner-1")

	user.Enroll(testkit.Order()).Paid(t)
	user.Enroll(testkit.CardOrder("tok_visa")).Paid(t)
	user.Enroll(testkit.CardOrder("tok_declined")).Refused(t, http.StatusPaymentRequired, "payment_declined")
	user.Enroll(testkit.CardOrder("tok_insufficient_funds")).Refused(t, http.StatusPaymentRequired, "insufficient_funds")

	lost := user.Enroll(testkit.CardOrder("tok_lost_reply")).Pending(t)
	api.WorkAfter(testkit.Lease)
	assert.Equal(t, sekali.PaymentStatusPaid, user.StatusOf(t, lost.ID))

	slow := testkit.CardOrder("tok_slow")
	testkit.RequireOneEnrollment(t, testkit.Race(2, func(int) testkit.Reply { return user.Enroll(slow) }))
	user.Enroll(slow).Paid(t)
}

func TestCardTokenIsNeitherShownNorLoggedNorKept(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	user := api.As("learner-1")
	const secret = "tok_4f9c2a7e"
	mispriced, misplaced := testkit.CardOrder(secret), testkit.CardOrder(secret)
	mispriced.AmountCents, misplaced.PaymentMethod.Type = 100, sekali.PaymentMethodTypeQris

	replies := []testkit.Reply{
		user.Enroll(testkit.CardOrder(secret)),
		user.Enroll(testkit.CardOrder(sandbox.TokenDeclined)),
		user.Enroll(mispriced),
		user.Enroll(misplaced),
		user.Send(http.MethodPost, "/api/enrollments", `{"payment_method": {"type": "card", "token": "`+secret+`\x"}}`),
	}
	w.Provider.LoseNext(testkit.BeforeCharge)
	unknown := user.Enroll(testkit.CardOrder(secret))
	replies = append(replies, unknown, testkit.Read(user.ListEnrollments(t.Context(), nil)))
	api.WorkAfter(w.PastDeadline(unknown.Pending(t)))

	for _, reply := range replies {
		require.NotEmpty(t, reply.Body)
		assert.NotContains(t, string(reply.Body), "tok_")
	}
	require.Contains(t, w.Log(), replies[0].Header.Get("X-Request-Id"))
	assert.NotContains(t, w.Log(), "tok_")
	documents := w.Documents("enrollments")
	require.Len(t, documents, 3)
	for _, document := range documents {
		assert.NotContains(t, document.String(), "tok_")
	}
}
