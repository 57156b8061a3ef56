package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestEachRoleSeesAndDoesOnlyItsOwnPart(t *testing.T) {
	t.Parallel()
	_, api := shop(t)
	owned := api.As("learner-1").Enroll(testkit.Order()).Paid(t)
	const ok, forbidden, hidden = http.StatusOK, http.StatusForbidden, http.StatusNotFound

	for role, want := range map[string]struct{ read, list, access, sell int }{
		"teacher": {hidden, forbidden, forbidden, forbidden},
		"service": {hidden, forbidden, ok, forbidden},
		"support": {ok, ok, ok, forbidden},
		"finance": {ok, ok, ok, forbidden},
		"admin":   {ok, ok, ok, ok},
	} {
		t.Run(role, func(t *testing.T) {
			user, ctx := api.As("user-1", role), t.Context()
			assert.Equal(t, want.read, user.Enrollment(owned.ID).Status)
			assert.Equal(t, want.read == ok, len(list(t, user, sekali.ListEnrollmentsParams{}).Data) == 1)
			assert.Equal(t, want.list, testkit.Read(user.ListEnrollments(ctx, &sekali.ListEnrollmentsParams{LearnerID: &owned.LearnerID})).Status)
			assert.Equal(t, want.sell, testkit.Read(user.PutCourse(ctx, testkit.CourseID, testkit.Terms())).Status)

			access := testkit.Read(user.GetAccess(ctx, testkit.CourseID, &sekali.GetAccessParams{LearnerID: &owned.LearnerID}))
			assert.Equal(t, want.access == ok, testkit.Expect[sekali.Access](t, access, want.access).Access)
			assert.False(t, hasAccess(t, user), "a role is no enrollment")
		})
	}
}

func TestAnotherLearnersEnrollmentLooksLikeNone(t *testing.T) {
	t.Parallel()
	_, api := shop(t)
	owner, stranger := api.As("learner-1"), api.As("learner-2")
	owned := owner.Enroll(testkit.Order()).Paid(t)

	assert.Equal(t, owned, testkit.OK[sekali.Enrollment](t, owner.Enrollment(owned.ID)))
	assert.Equal(t,
		stranger.Enrollment(sampleKey).Refused(t, http.StatusNotFound, "not_found").Detail,
		stranger.Enrollment(owned.ID).Refused(t, http.StatusNotFound, "not_found").Detail)
}

func TestOnlyAValidTokenEnrolls(t *testing.T) {
	t.Parallel()
	w, api := shop(t)
	later := w.Clock.Now().Add(time.Hour)
	otherSecret, otherIssuer, otherAudience := testkit.Tokens, testkit.Tokens, testkit.Tokens
	otherSecret.Secret += "x"
	otherIssuer.Issuer, otherAudience.Audience = "elsewhere", "another-api"

	for name, bearer := range map[string]string{
		"none":           "",
		"not a JWT":      "learner-1",
		"expired":        testkit.Tokens.Mint("learner-1", w.Clock.Now().Add(-time.Hour)),
		"no subject":     testkit.Tokens.Mint("", later),
		"other secret":   otherSecret.Mint("learner-1", later),
		"other issuer":   otherIssuer.Mint("learner-1", later),
		"other audience": otherAudience.Mint("learner-1", later),
	} {
		t.Run(name, func(t *testing.T) {
			problem := api.WithToken(bearer).Enroll(testkit.Order()).Refused(t, http.StatusUnauthorized, "unauthenticated")
			assert.Equal(t, sekali.RetrySameKey, problem.Retry)
		})
	}
	assert.Empty(t, w.Records())
}

func TestRateLimitStopsOneUserAndKeepsTheKey(t *testing.T) {
	t.Parallel()
	_, api := shop(t, testkit.Setting("SEKALI_RATE_LIMIT", "1"))
	eager, order := api.As("learner-1"), testkit.Order()

	replies := testkit.Race(32, func(int) testkit.Reply { return eager.Enroll(order) })

	limited := slices.IndexFunc(replies, func(r testkit.Reply) bool { return r.Status == http.StatusTooManyRequests })
	require.NotEqual(t, -1, limited, "nothing was limited")
	assert.Equal(t, sekali.RetrySameKey, replies[limited].Refused(t, http.StatusTooManyRequests, "rate_limited").Retry)
	api.As("learner-2").Enroll(testkit.Order()).Paid(t)
}
