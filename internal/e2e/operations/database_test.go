package operations

import (
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// The ways in which MongoDB is made to fail a command.
var (
	writeConflict = bson.M{"errorCode": 112, "errorLabels": bson.A{"TransientTransactionError"}}
	noTransaction = bson.M{"errorCode": 251, "errorLabels": bson.A{"TransientTransactionError"}}
	notRun        = bson.M{"errorCode": 262, "errorLabels": bson.A{"UnknownTransactionCommitResult"}}
	dropped       = bson.M{"closeConnection": true}
	// With these two the command takes effect, but is not confirmed.
	unconfirmed    = bson.M{"writeConcernError": bson.M{"code": 64, "errmsg": "waiting for replication timed out"}}
	confirmTimeout = bson.M{"writeConcernError": bson.M{"code": 50, "errmsg": "operation exceeded time limit"}}
)

func TestInjectedErrorsEndInOneCharge(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, command string
		failure       bson.M
		times         int
	}{
		{"seat conflicts", "update", writeConflict, 3},
		{"insert conflicts", "insert", writeConflict, 3},
		{"insert loses its connection", "insert", dropped, 1},
		{"commit finds no transaction", "commitTransaction", noTransaction, 2},
		{"commit is unknown and did not happen", "commitTransaction", notRun, 3},
		{"commit is unknown and did happen", "commitTransaction", unconfirmed, 3},
		{"commit times out and did happen", "commitTransaction", confirmTimeout, 1},
		{"commit loses its connection", "commitTransaction", dropped, 2},
		{"outcome loses its connection", "update", dropped, 2},
		{"outcome is not confirmed", "update", unconfirmed, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			w, api := testkit.StartSelling(t)
			failure := maps.Clone(c.failure)
			// A sale's first update takes its seat, so the outcome's is told by its collection.
			if strings.HasPrefix(c.name, "outcome") {
				failure["namespace"] = w.DB.Name() + ".enrollments"
			}
			api.FailCommand(c.command, c.times, failure, func() {
				reply := api.As("learner-1").Enroll(testkit.Order())
				if reply.Status != http.StatusCreated && reply.Status != http.StatusAccepted {
					reply.Unavailable(t)
				}
			})

			w.Start().WorkAfter(testkit.Lease)

			w.RequirePaidOnce(t)
		})
	}
}

func TestACancellationThatIsNotConfirmedInTimeIsUnavailable(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		open := s.Open()

		s.API.FailCommand("update", 1, confirmTimeout, func() { s.Learner.Cancel(open.ID).Unavailable(t) })

		s.API.WorkAfter(testkit.Lease)
		testkit.OK[sekali.Enrollment](t, s.Learner.Cancel(open.ID))
		s.Expect(open, shop.Cancelled)
	})
}

func TestServiceResumesByItselfAfterAnOutage(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t, testkit.Fragile)
	user, order := api.As("learner-1"), testkit.Order()

	api.WithoutMongoDB(func() {
		readiness := testkit.Go(func() testkit.Reply { return testkit.Read(user.GetReadiness(t.Context())) })
		user.Enroll(order).Unavailable(t)
		testkit.Await(t, readiness).Unavailable(t)
		testkit.OK[sekali.Health](t, testkit.Read(user.GetHealth(t.Context())))
	})
	require.Zero(t, w.Provider.Charges())

	require.Eventually(t, func() bool {
		return testkit.Read(user.GetReadiness(t.Context())).Status == http.StatusOK
	}, time.Minute, 10*time.Millisecond)
	user.Enroll(order).Paid(t)
	w.RequirePaidOnce(t)
}

func TestOutageDuringAChargeNeverTellsTheClientToStartOver(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t, testkit.Fragile)
	hold := w.Provider.HoldNext(testkit.AfterCharge)
	call := testkit.Go(func() testkit.Reply { return api.As("learner-1").Enroll(testkit.Order()) })
	testkit.Await(t, hold.Reached())

	api.WithoutMongoDB(func() {
		hold.Release()
		if reply := testkit.Await(t, call); reply.Status != http.StatusAccepted {
			reply.Unavailable(t)
		}
	})
	assert.Equal(t, "pending", w.Records()[0].Status)

	w.Start().WorkAfter(testkit.Lease)
	w.RequirePaidOnce(t)
}
