package operations

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const keyIndex = "unique_learner_idempotency"

func TestShutdownLetsAChargeFinish(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	stop, stopped := api.Serve(t)
	user := api.As("learner-1")
	hold := w.Provider.HoldNext(testkit.BeforeCharge)
	call := testkit.Go(func() testkit.Reply { return user.Enroll(testkit.Order()) })
	testkit.Await(t, hold.Reached())

	stop()
	require.Eventually(t, func() bool {
		return testkit.Read(user.GetHealth(t.Context())).Status != http.StatusOK
	}, time.Minute, 10*time.Millisecond, "new requests are still taken")
	require.Empty(t, stopped, "it stopped with a charge in flight")
	hold.Release()

	require.NoError(t, testkit.Await(t, stopped))
	w.RequirePaidOnce(t)
	testkit.Await(t, call).Paid(t)
}

func TestServingInstanceRecoversByItselfAndFinishesBeforeItStops(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	w.Provider.LoseNext(testkit.BeforeCharge)
	api.As("learner-1").Enroll(testkit.Order()).Pending(t)
	w.Clock.Advance(testkit.Lease)
	hold := w.Provider.HoldNext(testkit.BeforeCharge)

	stop, stopped := api.Serve(t)
	testkit.Await(t, hold.Reached())
	stop()
	hold.Release()

	require.NoError(t, testkit.Await(t, stopped))
	w.RequirePaidOnce(t)
}

func TestStartIsRefusedWithoutTheUniqueIndex(t *testing.T) {
	t.Parallel()
	w, _ := testkit.StartSelling(t)
	indexes := w.DB.Collection("enrollments").Indexes()
	replaceIndex := func(unique bool) {
		_, err := indexes.CreateOne(t.Context(), mongo.IndexModel{
			Keys:    bson.D{{Key: "learner_id", Value: 1}, {Key: "idempotency_key", Value: 1}},
			Options: options.Index().SetName(keyIndex).SetUnique(unique),
		})
		require.NoError(t, err)
	}

	require.NoError(t, indexes.DropOne(t.Context(), keyIndex))
	_, err := w.TryStart()
	require.ErrorContains(t, err, keyIndex)
	require.ErrorContains(t, err, "createIndex")

	replaceIndex(false)
	_, err = w.TryStart()
	require.ErrorContains(t, err, keyIndex)

	require.NoError(t, indexes.DropOne(t.Context(), keyIndex))
	replaceIndex(true)
	w.Start()
}

func TestStartIsRefusedWithoutTheIndexThatFindsARetry(t *testing.T) {
	t.Parallel()
	w, _ := testkit.StartSelling(t)
	require.NoError(t, w.DB.Collection("enrollments").Indexes().DropOne(t.Context(), "by_provider_reference"))
	_, err := w.TryStart()
	require.ErrorContains(t, err, `createIndex({"payment.known_as": 1}, {name: "by_provider_reference"})`)
}

func TestStartIsRefusedOnAStandaloneServer(t *testing.T) {
	t.Parallel()
	_, err := testkit.New(t).TryStart(testkit.Standalone)

	require.ErrorContains(t, err, "standalone")
	require.ErrorContains(t, err, "--replSet")
}

func TestInstancesThatStartTogetherAllMigrate(t *testing.T) {
	t.Parallel()
	w := testkit.Unmigrated(t)

	require.NoError(t, errors.Join(testkit.Race(6, func(int) error {
		_, err := w.TryStart()
		return err
	})...))

	assert.Len(t, w.Documents("migrations"), len(app.Schema))
}

func TestMigrateDownKeepsTheGuardOverStoredDataUnlessForced(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	ctx, db, first := t.Context(), api.App.DB, app.Schema[:1]
	down := func(force bool) error {
		_, err := first.Down(ctx, db, force)
		return err
	}
	require.NoError(t, down(false), "nothing is stored yet")
	require.Error(t, first.Verify(ctx, db))
	require.NoError(t, first.Up(ctx, db))
	order := testkit.Order()
	enrollment := api.As("learner-1").Enroll(order).Paid(t)

	require.ErrorContains(t, down(false), "--force")
	require.NoError(t, first.Verify(ctx, db))
	require.NoError(t, down(true))
	require.ErrorContains(t, first.Verify(ctx, db), keyIndex)

	assert.Equal(t, enrollment, w.Start().As("learner-1").Enroll(order).Paid(t))
	w.RequirePaidOnce(t)
}

func TestShardingIsRefusedOnAReplicaSetWithNothingChanged(t *testing.T) {
	t.Parallel()
	w := testkit.Unmigrated(t)

	err := app.Shard(t.Context(), &mongodb.DB{Database: w.DB})

	require.ErrorContains(t, err, "set SEKALI_MONGODB_URI to the mongos")
	assert.Empty(t, w.Documents("migrations"))
}
