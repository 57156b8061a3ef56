package testkit

import (
	"context"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
)

// Record is a stored enrollment. The kit reads documents by itself, so that the
// code under test is not its own witness.
type Record struct {
	LearnerID string          `bson:"learner_id"`
	Key       idempotency.Key `bson:"idempotency_key"`
	CourseID  string          `bson:"course_id"`
	Amount    money.Money     `bson:",inline"`
	Status    string          `bson:"payment_status"`
}

// Records lists the stored enrollments.
func (w *World) Records() []Record { return readAll[Record](w, "enrollments") }

// Documents lists a collection as it is stored.
func (w *World) Documents(collection string) []bson.Raw { return readAll[bson.Raw](w, collection) }

func readAll[T any](w *World, collection string) (documents []T) {
	// The test's own context has ended by the time of the balance check.
	ctx := context.Background()
	cursor, err := w.DB.Collection(collection).Find(ctx, bson.M{})
	require.NoError(w.t, err)
	require.NoError(w.t, cursor.All(ctx, &documents))
	return documents
}

// checkBalance fails the test unless each sum that the provider took is one paid
// enrollment and the reverse, and each course counts exactly the seats held.
func (w *World) checkBalance() {
	paid, seats := map[string][]money.Money{}, map[string]int64{}
	for _, record := range w.Records() {
		if record.Status == "paid" && record.Amount.Cents > 0 {
			reference := gateway.Payment{LearnerID: record.LearnerID, Key: record.Key}.Reference()
			paid[reference] = append(paid[reference], record.Amount)
		}
		if record.Status == "paid" || record.Status == "pending" {
			seats[record.CourseID]++
		}
	}
	if !w.sandboxed {
		assert.Equal(w.t, w.Provider.Collected(), paid, "the provider's journal and the paid enrollments differ")
	}
	type course struct {
		ID    string `bson:"_id"`
		Seats *int64 `bson:"seats"`
		Taken int64  `bson:"seats_taken"`
	}
	for _, c := range readAll[course](w, "courses") {
		assert.Equal(w.t, seats[c.ID], c.Taken, "seats taken in %s", c.ID)
		if c.Seats != nil {
			assert.LessOrEqual(w.t, c.Taken, *c.Seats, "%s is oversold", c.ID)
		}
	}
}
