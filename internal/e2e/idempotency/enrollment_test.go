package idempotency_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// trials is how often each mistake of a client is tried.
const trials = 20

func TestOneKeyTwiceGivesOneEnrollment(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	user, order := api.As("learner-1"), testkit.Order()

	first := user.Enroll(order)
	now := w.Clock.Now().UTC()
	enrollment := first.Paid(t)
	assert.False(t, first.Replayed())
	assert.Equal(t, "/api/enrollments/"+enrollment.ID, first.Header.Get("Location"))
	assert.Equal(t, sekali.Enrollment{
		ID: enrollment.ID, LearnerID: "learner-1", CourseID: testkit.CourseID, IdempotencyKey: *order.IdempotencyKey,
		AmountCents: testkit.Price, Currency: "IDR", AmountDisplay: "Rp250.000",
		PaymentStatus: sekali.PaymentStatusPaid, PaymentMethod: sekali.ChosenMethod{Type: "hosted"},
		Provider: new("sandbox"), ProviderReference: new(w.Records()[0].Reference()), Refunds: []sekali.Refund{},
		Access: true, CreatedAt: now, PaidAt: &now,
	}, enrollment)

	api.WorkAfter(30 * 24 * time.Hour)
	second := user.Enroll(order)
	assert.Equal(t, enrollment, second.Paid(t))
	assert.True(t, second.Replayed())
	w.RequirePaidOnce(t)
}

func TestTwoKeysGiveTwoEnrollments(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	user := api.As("learner-1")

	assert.NotEqual(t, user.Enroll(testkit.Order()).Paid(t).ID, user.Enroll(testkit.Order()).Paid(t).ID)
	assert.Len(t, w.Provider.Collected(), 2)
}

func TestLearnersWhoShareAKeyEachPay(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	// Ids are case-sensitive, so these are two people.
	ids := []string{"learner-a", "learner-A"}

	for range trials {
		order := testkit.Order()
		for i, reply := range testkit.Race(2, func(i int) testkit.Reply { return api.As(ids[i]).Enroll(order) }) {
			require.Equal(t, ids[i], reply.Paid(t).LearnerID)
			require.False(t, reply.Replayed())
		}
	}
	assert.Len(t, w.Provider.Collected(), 2*trials)
}

func TestKeyResentInUpperCaseIsAReplay(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	user := api.As("learner-1")

	for range trials {
		order := testkit.Order()
		first := user.Enroll(order).Paid(t)
		order.IdempotencyKey = new(strings.ToUpper(*order.IdempotencyKey))
		require.Equal(t, first, user.Enroll(order).Paid(t))
	}
	assert.Equal(t, trials, w.Provider.Charges())
}

func TestKeyReusedForAnotherIntentIsRefused(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	api.Sell("rust-101", testkit.Terms())
	user := api.As("learner-1")

	for range trials {
		order := testkit.Order()
		first := user.Enroll(order).Paid(t)
		otherCourse, otherAmount, otherMethod := order, order, order
		otherCourse.CourseID = "rust-101"
		otherAmount.AmountCents += 100
		otherMethod.PaymentMethod = testkit.QRISOrder().PaymentMethod

		for _, other := range []sekali.EnrollmentRequest{otherCourse, otherAmount, otherMethod} {
			problem := user.Enroll(other).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
			require.Equal(t, &first.ID, problem.EnrollmentID)
			require.NotEqual(t, sekali.RetryNewKey, problem.Retry, "money has moved under this key")
		}
	}
	assert.Equal(t, trials, w.Provider.Charges())
}

func TestRetryThatOnlyLooksDifferentIsAReplay(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	order := testkit.CardOrder("tok_first")
	first := api.As("learner-1").Enroll(order).Paid(t)

	w.Clock.Advance(time.Minute)
	refreshed := api.As("learner-1")
	reordered := fmt.Sprintf(`{"payment_method": {"token": "tok_second", "type": "card"},
		"idempotency_key": %q, "amount_cents": %d, "course_id": %q}`, *order.IdempotencyKey, testkit.Price, testkit.CourseID)
	retry := refreshed.Send(http.MethodPost, "/api/enrollments", reordered)

	assert.Equal(t, first, retry.Paid(t))
	assert.True(t, retry.Replayed())
	w.RequirePaidOnce(t)
}

func TestRetryOutlivesAChangeOfTerms(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	user, order := api.As("learner-1"), testkit.Order()
	first := user.Enroll(order).Paid(t)

	terms := testkit.TermsWithSeats(1)
	terms.PriceCents, terms.OnSale, terms.Repurchase = 2*testkit.Price, new(false), new(sekali.CourseRequestRepurchaseOnce)
	api.Sell(testkit.CourseID, terms)

	assert.Equal(t, first, user.Enroll(order).Paid(t))
	w.RequirePaidOnce(t)
}

func TestRefusalLeavesTheKeyUnspent(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	user, order := api.As("learner-1"), testkit.Order()
	blank, unknown, cheap, offSale := order, order, order, testkit.Terms()
	blank.CourseID, unknown.CourseID, cheap.AmountCents, offSale.OnSale = "", "no-such-course", 100, new(false)

	user.Enroll(blank).Invalid(t, "course_id")
	user.Enroll(unknown).Invalid(t, "course_id")
	user.Enroll(cheap).Refused(t, http.StatusUnprocessableEntity, "price_mismatch")
	api.Sell(testkit.CourseID, offSale)
	user.Enroll(order).Refused(t, http.StatusConflict, "course_not_on_sale")
	api.Sell(testkit.CourseID, testkit.TermsWithSeats(0))
	user.Enroll(order).Refused(t, http.StatusConflict, "course_full")
	require.Empty(t, w.Records())

	api.Sell(testkit.CourseID, testkit.TermsWithSeats(1))
	assert.False(t, user.Enroll(order).Replayed())
	w.RequirePaidOnce(t)
}

func TestKeyMayTravelInTheHeader(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	user, order := api.As("learner-1"), testkit.Order()
	key, keyless := *order.IdempotencyKey, order
	keyless.IdempotencyKey = nil

	user.Enroll(keyless).Invalid(t, "idempotency_key")
	user.Enroll(testkit.Order(), testkit.Header("Idempotency-Key", key)).Invalid(t, "idempotency_key")

	first := user.Enroll(keyless, testkit.Header("Idempotency-Key", key)).Paid(t)
	assert.Equal(t, first, user.Enroll(keyless, testkit.Header("Idempotency-Key", `"`+key+`"`)).Paid(t))
	assert.Equal(t, first, user.Enroll(order, testkit.Header("Idempotency-Key", strings.ToUpper(key))).Paid(t))
	assert.Equal(t, first, user.Enroll(order).Paid(t))
	w.RequirePaidOnce(t)
}

func TestConcurrentTwinsOnTwoInstancesAreChargedOnce(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	users, order := []testkit.User{api.As("learner-1"), w.Start().As("learner-1")}, testkit.Order()

	testkit.RequireOneEnrollment(t, testkit.Race(64, func(i int) testkit.Reply { return users[i%2].Enroll(order) }))
	w.RequirePaidOnce(t)
}

func TestTwinOfASlowChargeIsToldToWait(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	user, twin, order := api.As("learner-1"), w.Start().As("learner-1"), testkit.Order()
	hold := w.Provider.HoldNext(testkit.BeforeCharge)
	first := testkit.Go(func() testkit.Reply { return user.Enroll(order) })
	testkit.Await(t, hold.Reached())

	api.WorkAfter(testkit.Lease - time.Second)
	pending := twin.Enroll(order).Pending(t)
	require.Zero(t, w.Provider.Charges(), "somebody charged without the lease")
	hold.Release()

	assert.Equal(t, pending.ID, testkit.Await(t, first).Paid(t).ID)
	assert.Equal(t, pending.ID, twin.Enroll(order).Paid(t).ID)
	w.RequirePaidOnce(t)
}

func TestChargeOutlivesAClientThatHangsUp(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	served := make(chan context.Context, 1)
	user, order := api.As("learner-1"), testkit.Order()
	front := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		served <- request.Context()
		api.App.Handler.ServeHTTP(out, request)
	}))
	defer front.Close()
	api.URL = front.URL

	hold := w.Provider.HoldNext(testkit.BeforeCharge)
	ctx, disconnect := context.WithCancel(t.Context())
	defer disconnect()
	call := testkit.Go(func() testkit.Reply { return testkit.Read(api.As("learner-1").EnrollLearner(ctx, nil, order)) })
	testkit.Await(t, hold.Reached())
	disconnect()
	require.ErrorIs(t, testkit.Await(t, call).Err, context.Canceled)
	// The charge goes on only once the server knows that nobody is listening.
	testkit.Await(t, testkit.Await(t, served).Done())
	hold.Release()
	front.Close()

	w.RequirePaidOnce(t)
	assert.True(t, user.Enroll(order).Replayed())
}

// If this fails, stored keys no longer replay, or providers no longer know
// stored payments. Mend the code: the values were worked out apart from it.
func TestStoredFingerprintAndProviderReferenceNeverChange(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	order := testkit.CardOrder("tok_visa")
	order.IdempotencyKey = new(strings.ToUpper(testkit.SampleKey))
	api.As("learner-1").Enroll(order).Paid(t)

	stored := w.Documents("enrollments")[0]
	assert.Equal(t, testkit.SampleKey, stored.Lookup("idempotency_key").StringValue())
	assert.Equal(t, "209ae581f6684cb63d417e180d70a2e10dc43745eb24cfcc77be827d1f2c6a2b", stored.Lookup("fingerprint").StringValue())
	assert.Contains(t, w.Provider.Collected(), "8c0f277b-6d96-5a2d-905a-a4cfcea7eeb5")
}
