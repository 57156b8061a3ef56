package enrollments

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestCursorsVisitEachEnrollmentOnceWhileMoreArrive(t *testing.T) {
	t.Parallel()
	_, api := testkit.StartSelling(t)
	user := api.As("learner-1")
	var newestFirst []sekali.Enrollment
	for range 6 {
		newestFirst = append([]sekali.Enrollment{user.Enroll(testkit.Order()).Paid(t)}, newestFirst...)
	}

	var seen []sekali.Enrollment
	params := sekali.ListEnrollmentsParams{Limit: new(2)}
	for range 3 {
		page := user.List(t, params)
		seen, params.Cursor = append(seen, page.Data...), page.NextCursor
		user.Enroll(testkit.Order()).Paid(t)
	}

	assert.Equal(t, newestFirst, seen)
	assert.Nil(t, params.Cursor)
}

func TestBadListParameterIsRefusedByName(t *testing.T) {
	t.Parallel()
	_, api := testkit.StartSelling(t)
	for _, query := range []string{"limit=0", "limit=101", "limit=ten", "cursor=%21%21", "idempotency_key=order-1"} {
		field, _, _ := strings.Cut(query, "=")
		api.As("learner-1").Send(http.MethodGet, "/api/enrollments?"+query, "").Invalid(t, field)
	}
}

func TestEnrollmentIsFoundByItsKeyAfterALostReply(t *testing.T) {
	t.Parallel()
	_, api := testkit.StartSelling(t)
	user := api.As("learner-1")
	mine := user.Enroll(testkit.Order()).Paid(t)
	user.Enroll(testkit.Order()).Paid(t)
	byKey := sekali.ListEnrollmentsParams{IdempotencyKey: new(strings.ToUpper(mine.IdempotencyKey))}

	assert.Equal(t, []sekali.Enrollment{mine}, user.List(t, byKey).Data)
	stranger := testkit.Read(api.As("learner-2").ListEnrollments(t.Context(), &byKey))
	assert.JSONEq(t, `{"data": [], "next_cursor": null}`, string(stranger.Body))
}

func TestCatalogueIsOpenToAnyoneAndQuotesThePrice(t *testing.T) {
	t.Parallel()
	_, api := testkit.StartSelling(t)
	api.Sell("sql-101", testkit.TermsWithSeats(5))
	page := func(cursor *string) sekali.CourseList {
		params := sekali.ListCoursesParams{Limit: new(1), Cursor: cursor}
		courses := testkit.OK[sekali.CourseList](t, testkit.Read(api.WithToken("").ListCourses(t.Context(), &params)))
		require.Len(t, courses.Data, 1)
		return courses
	}

	first := page(nil)
	assert.Equal(t, sekali.Course{
		ID: testkit.CourseID, Title: testkit.Terms().Title, PriceCents: testkit.Price, Currency: "IDR",
		AmountDisplay: "Rp250.000", OnSale: true, Repurchase: sekali.CourseRepurchaseAllowed,
		CurrentPriceCents: testkit.Price, CurrentPriceDisplay: "Rp250.000", Includes: []string{}, Prices: []sekali.Price{}, Listed: true,
	}, first.Data[0])
	second := page(first.NextCursor)
	assert.Equal(t, new(int64(5)), second.Data[0].SeatsLeft)
	assert.Nil(t, second.NextCursor)

	user := api.As("learner-1")
	quote := testkit.OK[sekali.Quote](t, testkit.Read(user.GetQuote(t.Context(), testkit.CourseID, nil)))
	assert.EqualValues(t, testkit.Price, quote.AmountCents)
	testkit.Read(user.GetCourse(t.Context(), "no-such-course")).Refused(t, http.StatusNotFound, "not_found")
}
