package enrollments

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment/processor"
)

const beforeCommit = "before commitTransaction"

func orderOf(courseID string) sekali.EnrollmentRequest {
	order := testkit.Order()
	order.CourseID = courseID
	return order
}

func TestAFrozenInstanceBlocksNoUnlimitedCourse(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	once, timed, bundle := testkit.Terms(), testkit.Terms(), testkit.Terms()
	once.Repurchase, timed.AccessDays, bundle.Includes = new(sekali.CourseRequestRepurchaseOnce), new(int64(30)), &[]string{"once", "timed"}
	api.Sell("once", once)
	api.Sell("timed", timed)
	api.Sell("bundle", bundle)
	api.Sell("unsold-bundle", bundle)
	courses := []string{testkit.CourseID, "once", "timed", "bundle"}
	acts := map[string]func(*testkit.Instance){
		"an edit": func(in *testkit.Instance) {
			in.As("admin-1", "admin").Send(http.MethodPatch, "/api/courses/"+testkit.CourseID, `{"title": "Renamed"}`)
		},
		"a fold": func(in *testkit.Instance) { _, _ = in.App.Courses.Tidy(context.Background()) },
	}
	for _, id := range courses {
		api.As("first of " + id).Enroll(orderOf(id)).Paid(t)
		acts["a sale of "+id] = func(in *testkit.Instance) { in.As("frozen in " + id).Enroll(orderOf(id)) }
	}

	for name, act := range acts {
		frozen := w.Start(testkit.Fragile)
		paused, resume := frozen.PauseAt(beforeCommit, 0)
		done := testkit.Go(func() bool { act(frozen); return true })
		testkit.Await(t, paused)

		for _, id := range append(courses, "unsold-bundle") {
			api.As(name + " " + id).Enroll(orderOf(id)).Paid(t)
		}

		resume()
		testkit.Await(t, done)
	}
}

func TestAHeldRecordDelaysOnlyItsBuyersAndTheirRefusalNamesIt(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	once, bundle := testkit.Terms(), testkit.Terms()
	once.Repurchase, bundle.Includes = new(sekali.CourseRequestRepurchaseOnce), &[]string{"held"}
	api.Sell("held", testkit.TermsWithSeats(1000))
	api.Sell("free", testkit.TermsWithSeats(1000))
	api.Sell("once", once)
	api.Sell("bundle", bundle)
	with := func(code string) sekali.EnrollmentRequest {
		order := testkit.Order()
		order.VoucherCode, order.AmountCents = &code, testkit.Price/2
		return order
	}
	for _, code := range []string{"HELDCODE", "FREECODE"} {
		issued := api.As("admin-1", "admin").Send(http.MethodPost, "/api/vouchers",
			fmt.Sprintf(`{"code": %q, "percent_off": 50}`, code), testkit.Header("Idempotency-Key", testkit.NewKey()))
		require.Equal(t, http.StatusCreated, issued.Status, issued)
	}
	unlock := lock(t, w, func(ctx context.Context) (err error) {
		for collection, filter := range map[string]bson.M{"courses": {"_id": "held"}, "vouchers": {"code": "HELDCODE"}} {
			_, err := w.DB.Collection(collection).UpdateOne(ctx, filter, bson.M{"$inc": bson.M{"locks": 1}})
			require.NoError(t, err)
		}
		_, err = w.DB.Collection(enrollment.LocksCollection).InsertOne(ctx, bson.M{"_id": "held"})
		return err
	})

	// More of them wait than there are places for calls to the provider.
	var crowd sync.WaitGroup
	for i := range processor.MaxProviderCalls + 50 {
		crowd.Go(func() {
			_, _, err := api.App.Enrollments.EnrollLearner(t.Context(), enrollment.Request{
				LearnerID: testkit.Learner(i), Key: idempotency.Key(testkit.NewKey()), CourseID: "held",
				AmountCents: testkit.Price, Method: gateway.Method{Type: gateway.Card, Token: "tok_visa"},
			})
			assert.ErrorContains(t, mongodb.Busy(err), "course's seats")
		})
	}
	type waiter struct {
		cause, learner string
		order          sekali.EnrollmentRequest
		reply          <-chan testkit.Reply
	}
	waiters := []waiter{
		{cause: "course's seats", learner: "ana", order: orderOf("held")}, {cause: "course's seats", learner: "budi", order: orderOf("bundle")},
		{cause: "voucher", learner: "citra", order: with("HELDCODE")}, {cause: "learner's enrollments", learner: "held", order: orderOf("once")},
	}
	for i, each := range waiters {
		waiters[i].reply = testkit.Go(func() testkit.Reply { return api.As(each.learner).Enroll(each.order) })
	}
	gaveUp := testkit.Go(func() bool { crowd.Wait(); return true })

	// Others go on buying for as long as those wait.
	for round := 0; len(gaveUp) == 0; round++ {
		for _, order := range []sekali.EnrollmentRequest{testkit.Order(), orderOf("free"), with("FREECODE"), orderOf("once")} {
			api.As(fmt.Sprint("other-", round)).Enroll(order).Paid(t)
		}
		api.As("held").Enroll(testkit.Order()).Paid(t)
	}

	for _, each := range waiters {
		problem := testkit.Await(t, each.reply).Refused(t, http.StatusServiceUnavailable, "unavailable")
		assert.Contains(t, problem.Detail, "holding this "+each.cause)
	}
	unlock()
	for _, each := range waiters {
		api.As(each.learner).Enroll(each.order).Paid(t)
	}
}
