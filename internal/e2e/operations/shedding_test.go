package operations

import (
	"net/http"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// shed is how Atlas turns an operation away under load.
var shed = bson.M{"errorCode": 462, "errorLabels": bson.A{"SystemOverloadedError", "RetryableError"}}

func TestADatabaseThatShedsLoadGives503AndKeepsTheKey(t *testing.T) {
	t.Parallel()
	// The driver tries a few times by itself.
	const times = 100
	for _, command := range []string{"update", "insert"} {
		t.Run(command, func(t *testing.T) {
			w, api := testkit.StartSelling(t)
			user, order := api.As("learner-1"), testkit.Order()
			api.FailCommand(command, times, shed, func() { user.Enroll(order).Unavailable(t) })
			user.Enroll(order).Paid(t)
			w.RequirePaidOnce(t)
		})
	}
	t.Run("find", func(t *testing.T) {
		_, api := testkit.StartSelling(t)
		api.FailCommand("find", times, shed, func() {
			api.As("learner-1").Send(http.MethodGet, "/api/enrollments", "").Unavailable(t)
		})
	})
}

func TestACommitThatIsShedIsTriedAgainAndHoldsUpNoSale(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	api.FailCommand("commitTransaction", 7, shed, func() { api.As("learner-1").Enroll(testkit.Order()).Paid(t) })
	w.RequirePaidOnce(t)
}
