package testkit

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

// StartSelling starts one instance, in a new World, that sells CourseID with no
// limit on seats.
func StartSelling(t testing.TB, options ...Option) (*World, *Instance) {
	t.Helper()
	w := New(t)
	api := w.Start(options...)
	api.Sell(CourseID, Terms())
	return w, api
}

// SeatsLeft is what the catalogue shows for CourseID, which must have a limit.
func (in *Instance) SeatsLeft(t testing.TB) int {
	t.Helper()
	course := OK[sekali.Course](t, Read(in.WithToken("").GetCourse(t.Context(), CourseID)))
	require.NotNil(t, course.SeatsLeft)
	return int(*course.SeatsLeft)
}

// HasAccess says whether the user may open CourseID.
func (u User) HasAccess(t testing.TB) bool {
	t.Helper()
	return OK[sekali.Access](t, Read(u.GetAccess(t.Context(), CourseID, nil))).Access
}

// StatusOf reads an enrollment's payment status.
func (u User) StatusOf(t testing.TB, id string) sekali.PaymentStatus {
	t.Helper()
	return OK[sekali.Enrollment](t, u.Enrollment(id)).PaymentStatus
}

// List reads one page of the enrollments that the user may see.
func (u User) List(t testing.TB, params sekali.ListEnrollmentsParams) sekali.EnrollmentList {
	t.Helper()
	return OK[sekali.EnrollmentList](t, Read(u.ListEnrollments(t.Context(), &params)))
}

// Reference is the name by which a provider knows the enrollment's payment.
func Reference(e sekali.Enrollment) string {
	return gateway.Payment{LearnerID: e.LearnerID, Key: idempotency.Key(e.IdempotencyKey)}.Reference()
}

// PastDeadline is how long it takes for a pending enrollment to be well overdue.
func (w *World) PastDeadline(e sekali.Enrollment) time.Duration {
	return e.ExpiresAt.Sub(w.Clock.Now()) + time.Hour
}

// RequirePaidOnce requires that the World holds one paid enrollment and that the
// Provider was sent one charge.
func (w *World) RequirePaidOnce(t testing.TB) {
	t.Helper()
	records := w.Records()
	require.Len(t, records, 1)
	require.Equal(t, "paid", records[0].Status)
	require.Equal(t, 1, w.Provider.Charges())
}

// RequireOneEnrollment requires that every twin was told of the same enrollment,
// and that exactly one of them was told that it is new.
func RequireOneEnrollment(t testing.TB, twins []Reply) {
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
