package client_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

const day = 24 * time.Hour

// unpaidRenewal sells the course for 30 days, and opens an order to extend them.
func (n *network) unpaidRenewal(t *testing.T) (first, renewal sekali.Enrollment) {
	terms := testkit.Terms()
	terms.AccessDays = new(int64(30))
	n.instance.Sell(testkit.CourseID, terms)
	first = n.instance.As(learner).Enroll(testkit.Order()).Paid(t)
	order := testkit.QRISOrder()
	order.Renews = &first.ID
	return first, n.instance.As(learner).Enroll(order).Pending(t)
}

func (n *network) staff(t *testing.T, role string) *sekali.Client {
	client, err := sekali.NewClient(n.instance.URL, sekali.WithHTTPClient(n), sekali.WithRetries(sekali.RetryConfig{
		Token: func(context.Context, bool) (string, error) {
			return testkit.Tokens.Mint("staff-1", time.Now().Add(time.Hour), role), nil
		},
	}))
	require.NoError(t, err)
	return client
}

func TestARenewalPaidAnotherWayExtendsAccessOnce(t *testing.T) {
	n := connect(t)
	n.carry = loseFirst
	first, old := n.unpaidRenewal(t)
	paid, err := sekali.PayAnotherWay(t.Context(), n.client, old, testkit.Order())
	require.NoError(t, err)
	require.Equal(t, &first.ID, paid.Renews)
	require.Equal(t, 30*day, paid.AccessUntil.Sub(*first.AccessUntil))
	require.Equal(t, []int{201, 201}, n.statuses)
	require.Len(t, n.Provider.Collected(), 2)
}

func TestABundleBoughtMeanwhileIsNotTakenForTheRenewal(t *testing.T) {
	n := connect(t)
	n.carry = loseFirst
	first, old := n.unpaidRenewal(t)
	terms, order := testkit.Terms(), testkit.Order()
	terms.Includes, order.CourseID = &[]string{testkit.CourseID}, "bundle"
	n.instance.Sell(order.CourseID, terms)
	bundle := n.instance.As(learner).Enroll(order).Paid(t)

	order = testkit.Order()
	_, err := sekali.PayAnotherWay(t.Context(), n.client, old, order)
	var problem *sekali.ProblemError
	require.ErrorAs(t, err, &problem)
	require.Equal(t, "already_enrolled", problem.Code)
	require.Equal(t, &bundle.ID, problem.EnrollmentID)

	order.Renews = problem.EnrollmentID
	paid, err := sekali.PayAnotherWay(t.Context(), n.client, old, order)
	require.NoError(t, err)
	require.Equal(t, 60*day, paid.AccessUntil.Sub(*first.AccessUntil))
}

func TestPayingAnotherWayNeverAgreesToANewPrice(t *testing.T) {
	n := connect(t)
	n.carry = loseFirst
	terms, order := testkit.Terms(), testkit.QRISOrder()
	order.AmountCents = testkit.Price / 2
	terms.Prices = &[]sekali.PriceRequest{{PriceCents: order.AmountCents, Until: n.Clock.Now().Add(time.Minute).Format(time.RFC3339)}}
	n.instance.Sell(testkit.CourseID, terms)
	old := n.instance.As(learner).Enroll(order).Pending(t)
	n.Clock.Advance(2 * time.Minute)

	order = sekali.EnrollmentRequest{IdempotencyKey: new(sekali.NewKey())}
	_, err := sekali.PayAnotherWay(t.Context(), n.client, old, order)
	require.ErrorContains(t, err, "price_mismatch")

	order.AmountCents = testkit.OK[sekali.Course](t, testkit.Read(n.client.GetCourse(t.Context(), testkit.CourseID))).CurrentPriceCents
	paid, err := sekali.PayAnotherWay(t.Context(), n.client, old, order)
	require.NoError(t, err)
	require.EqualValues(t, testkit.Price, paid.AmountCents)
}

func TestALostReplyRecordsOneOfflinePayment(t *testing.T) {
	n := connect(t)
	n.carry = loseFirst
	reply := testkit.Read(n.staff(t, "finance").RecordOfflinePayment(t.Context(), testkit.CourseID,
		&sekali.RecordOfflinePaymentParams{IdempotencyKey: sekali.NewKey()},
		sekali.OfflinePaymentRequest{LearnerID: learner, AmountCents: 100, Reference: "BCA-0042"}))
	reply.Paid(t)
	require.True(t, reply.Replayed())
	require.Len(t, n.Records(), 1)
}

func TestAPatchOutlastsALostReply(t *testing.T) {
	n := connect(t)
	n.carry = loseFirst
	reply := testkit.Read(n.staff(t, "admin").PatchCourseWithApplicationMergePatchPlusJSONBody(t.Context(), testkit.CourseID, nil, sekali.CoursePatch{"listed": false}))
	require.False(t, testkit.OK[sekali.Course](t, reply).Listed)
	require.Equal(t, []int{http.StatusOK, http.StatusOK}, n.statuses)
}
