package upgrade

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// seatsTaken is all that format 1 knows of a course's seats.
func seatsTaken(t *testing.T, w *testkit.World) int64 {
	return stored(t, w, course.Collection, testkit.CourseID).Lookup("seats_taken").AsInt64()
}

func hasFormat1Indexes(t *testing.T, w *testkit.World) (has []bool) {
	indexes, err := w.DB.Collection(enrollment.Collection).Indexes().ListSpecifications(t.Context())
	require.NoError(t, err)
	names := map[string]bool{}
	for _, index := range indexes {
		names[index.Name] = true
	}
	return []bool{names["by_learner"], names["by_movement"], names["due"]}
}

func TestFormat1CanTrustSeatsTakenUntilTheUpgradeIsFinishedAndAfterThatIsUndone(t *testing.T) {
	t.Parallel()
	w := testkit.Unmigrated(t)
	db := &mongodb.DB{Database: w.DB}
	require.NoError(t, app.Schema[:4].Up(t.Context(), db))
	for _, index := range enrollment.Format1Indexes {
		require.NoError(t, index.Create(t.Context(), db))
	}
	api := w.Start(testkit.Fragile)
	api.Sell(testkit.CourseID, testkit.Terms())
	buy := func() testkit.Reply { return api.As("learner-1").Enroll(testkit.Order()) }

	buy().Paid(t)
	assert.EqualValues(t, 1, seatsTaken(t, w))
	assert.NotContains(t, hasFormat1Indexes(t, w), false)

	for range 2 {
		require.NoError(t, app.FinishUpgrade(t.Context(), db))
	}
	buy().Paid(t)
	assert.NotContains(t, api.Trace(func() { buy().Paid(t) }), "after update courses")
	assert.EqualValues(t, 1, seatsTaken(t, w))
	assert.NotContains(t, hasFormat1Indexes(t, w), true)

	// One sale is under way, and means to use a tally.
	paused, resume := api.PauseAt("before update "+course.TalliesCollection, 0)
	inFlight := testkit.Go(buy)
	testkit.Await(t, paused)
	require.NoError(t, course.StopTallies(t.Context(), db))
	resume()
	testkit.Await(t, inFlight).Paid(t)
	require.NoError(t, app.UnfinishUpgrade(t.Context(), db))
	buy().Paid(t)
	assert.EqualValues(t, 5, seatsTaken(t, w))
	assert.NotContains(t, hasFormat1Indexes(t, w), false)
}

func TestTheWorkerFoldsTheTalliesAndEndsAPinThatWasLeft(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	for i := range 20 {
		api.As(testkit.Learner(i)).Enroll(testkit.Order()).Paid(t)
	}
	require.Zero(t, seatsTaken(t, w))
	_, err := w.DB.Collection(course.Collection).UpdateByID(t.Context(), testkit.CourseID, bson.M{"$set": bson.M{"pin": "00000000-0000", "fenced": true}})
	require.NoError(t, err)

	api.Work()
	api.As("latecomer").Enroll(testkit.Order()).Paid(t)

	assert.EqualValues(t, 20, seatsTaken(t, w))
}
