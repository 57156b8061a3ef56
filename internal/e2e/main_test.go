// Package e2e tests Sekali as its users meet it: over HTTP, on a replica set.
//
// Besides what it asserts, each test has its responses checked against
// openapi.yaml and ends with testkit's balance check.
package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// shop starts one instance that sells testkit.CourseID with no limit on seats.
func shop(t *testing.T, options ...testkit.Option) (*testkit.World, *testkit.Instance) {
	t.Helper()
	w := testkit.New(t)
	api := w.Start(options...)
	api.Sell(testkit.CourseID, testkit.Terms())
	return w, api
}

func withSeats(seats int64) sekali.CourseRequest {
	terms := testkit.Terms()
	terms.Seats = &seats
	return terms
}

func learner(i int) string { return fmt.Sprintf("learner-%d", i) }

func seatsLeft(t *testing.T, api *testkit.Instance) int {
	t.Helper()
	course := testkit.OK[sekali.Course](t, testkit.Read(api.WithToken("").GetCourse(t.Context(), testkit.CourseID)))
	require.NotNil(t, course.SeatsLeft)
	return int(*course.SeatsLeft)
}

func hasAccess(t *testing.T, user testkit.User) bool {
	t.Helper()
	return testkit.OK[sekali.Access](t, testkit.Read(user.GetAccess(t.Context(), testkit.CourseID, nil))).Access
}

func statusOf(t *testing.T, user testkit.User, id string) sekali.PaymentStatus {
	t.Helper()
	return testkit.OK[sekali.Enrollment](t, user.Enrollment(id)).PaymentStatus
}

// requirePaidOnce requires that the world holds one paid enrollment and that the
// provider was sent one charge.
func requirePaidOnce(t *testing.T, w *testkit.World) {
	t.Helper()
	records := w.Records()
	require.Len(t, records, 1)
	require.Equal(t, "paid", records[0].Status)
	require.Equal(t, 1, w.Provider.Charges())
}

// requireOneEnrollment requires that every twin was told of the same enrollment,
// and that exactly one of them was told that it is new.
func requireOneEnrollment(t *testing.T, twins []testkit.Reply) {
	t.Helper()
	ids, originals := map[string]bool{}, 0
	for _, reply := range twins {
		// A twin that has waited its time on a slow machine is rightly told 202.
		if reply.Status == http.StatusAccepted {
			ids[reply.Pending(t).ID] = true
		} else {
			ids[reply.Paid(t).ID] = true
		}
		if !reply.Replayed() {
			originals++
		}
	}
	require.Len(t, ids, 1)
	require.Equal(t, 1, originals)
}
