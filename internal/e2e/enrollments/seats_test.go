package enrollments

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// The crowd has the machine to itself, so that no request meets a time limit
// because of another test.
func TestCrowdGetsExactlyTheSeatsThatExist(t *testing.T) {
	w, api := testkit.StartSelling(t)
	api.Sell(testkit.CourseID, testkit.TermsWithSeats(100))
	instances := []*testkit.Instance{api, w.Start()}

	seated := 0
	for _, reply := range testkit.Race(320, func(i int) testkit.Reply { return instances[i%2].As(testkit.Learner(i)).Enroll(testkit.Order()) }) {
		if reply.Status == http.StatusCreated {
			seated++
		} else {
			reply.Refused(t, http.StatusConflict, "course_full")
		}
	}

	assert.Equal(t, 100, seated)
	assert.Equal(t, 100, w.Provider.Charges())
	assert.Len(t, w.Records(), 100)
	assert.Zero(t, api.SeatsLeft(t))
}

func TestTwinIsNeverRefusedBecauseOfItsOwnEnrollment(t *testing.T) {
	t.Parallel()
	once := testkit.Terms()
	once.Repurchase = new(sekali.CourseRequestRepurchaseOnce)
	for name, terms := range map[string]sekali.CourseRequest{"last seat": testkit.TermsWithSeats(1), "repurchase once": once} {
		t.Run(name, func(t *testing.T) {
			w := testkit.New(t)
			api := w.Start()
			users := []testkit.User{api.As("learner-1"), w.Start().As("learner-1")}

			const rounds = 5
			for range rounds {
				order := testkit.Order()
				order.CourseID = "course-" + *order.IdempotencyKey
				api.Sell(order.CourseID, terms)
				testkit.RequireOneEnrollment(t, testkit.Race(8, func(i int) testkit.Reply { return users[i%2].Enroll(order) }))
			}
			assert.Equal(t, rounds, w.Provider.Charges())
		})
	}
}

func TestCourseSoldOnceIsBoughtOnceUnderARace(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	terms := testkit.Terms()
	terms.Repurchase = new(sekali.CourseRequestRepurchaseOnce)
	api.Sell(testkit.CourseID, terms)
	users := []testkit.User{api.As("learner-1"), w.Start().As("learner-1")}

	named := map[string]bool{}
	for _, reply := range testkit.Race(16, func(i int) testkit.Reply { return users[i%2].Enroll(testkit.Order()) }) {
		if reply.Status == http.StatusCreated {
			named[reply.Paid(t).ID] = true
			continue
		}
		problem := reply.Refused(t, http.StatusConflict, "already_enrolled")
		require.NotNil(t, problem.EnrollmentID)
		named[*problem.EnrollmentID] = true
	}

	assert.Len(t, named, 1)
	w.RequirePaidOnce(t)
	api.As("learner-2").Enroll(testkit.Order()).Paid(t)
}

func TestAppThatLostItsKeyIsPointedAtTheLiveEnrollment(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	terms := testkit.Terms()
	terms.Repurchase = new(sekali.CourseRequestRepurchaseOnce)
	api.Sell(testkit.CourseID, terms)
	user := api.As("learner-1")
	live := user.Enroll(testkit.QRISOrder()).Pending(t)

	w.Clock.Advance(testkit.Lease)
	problem := user.Enroll(testkit.QRISOrder()).Refused(t, http.StatusConflict, "already_enrolled")
	assert.Equal(t, &live.ID, problem.EnrollmentID)
	assert.Equal(t, live, testkit.OK[sekali.Enrollment](t, user.Enrollment(live.ID)))

	api.WorkAfter(w.PastDeadline(live))
	user.Enroll(testkit.Order()).Paid(t)
}

func TestSeatsCannotBeCutBelowThoseTaken(t *testing.T) {
	t.Parallel()
	_, api := testkit.StartSelling(t)
	api.As("learner-1").Enroll(testkit.Order()).Paid(t)

	testkit.Read(api.As("admin-1", "admin").PutCourse(t.Context(), testkit.CourseID, testkit.TermsWithSeats(0))).Invalid(t, "seats")
	api.Sell(testkit.CourseID, testkit.TermsWithSeats(3))
	assert.Equal(t, 2, api.SeatsLeft(t))
}
