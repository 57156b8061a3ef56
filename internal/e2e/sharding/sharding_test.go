// Package sharding tests Sekali through mongos, on a cluster of two shards.
package sharding

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

func TestMain(m *testing.M) { testkit.MainSharded(m) }

// These are the other packages' own tests of the paths that sharding changes:
// transactions across shards, and writes that name no shard key.
func TestMoneyPathsHoldOnTwoShards(t *testing.T) {
	for dir, tests := range map[string][]string{
		"idempotency": {"TestConcurrentTwinsOnTwoInstancesAreChargedOnce"},
		"enrollments": {
			"TestTwinIsNeverRefusedBecauseOfItsOwnEnrollment",
			"TestCrowdGetsExactlyTheSeatsThatExist",
			"TestCourseSoldOnceIsBoughtOnceUnderARace",
			"TestExpiryGivesTheSeatBack",
		},
		"imports":   {"TestAnOrderIsImportedOnce", "TestTwinsOnTwoInstancesImportEachRowOnce"},
		"offers":    {"TestTwoBundlesRaceForALastSeat", "TestRivalSaleAndFirstSeatLimit", "TestRacingRenewalsExtendOnce", "TestTheAccessListHasPartsAndEnds", "TestOneReferenceUnderManyKeysIsRecordedOnce"},
		"reconcile": {"TestEachPlantedDifferenceIsFoundAndNoOther"},
		"recovery":  {"TestRetriesAndWorkersRacingToRecoverChargeOnce"},
		"refunds":   {"TestRacingRefundsNeverPassWhatWasPaid"},
		"upgrade":   {"TestWhatFormat1RecordsDuringAnUpgradeIsDatedWhenFound", "TestASaveKeepsWhatALaterReleaseAdded"},
		"vouchers":  {"TestLimitPerLearnerHoldsAcrossCoursesAndInstances"},
		"wallets": {
			"TestRacingTwinsMoveMoneyOnce",
			"TestOppositeTransfersAllFinishWithNoRetry",
			"TestACrowdOnTwoInstancesPaysOneWalletAndEachOtherOnce",
		},
	} {
		t.Run(dir, func(t *testing.T) { testkit.Rerun(t, "../"+dir, tests...) })
	}
}

func TestRecordsLandOnBothShardsAndShardingAgainChangesNothing(t *testing.T) {
	// So many random keys all hash to one shard about once in ten million runs.
	const learners = 24
	w := testkit.New(t)
	api := w.Start()
	timed := testkit.Terms()
	timed.AccessDays = new(int64(30))
	api.Sell(testkit.CourseID, timed)
	order := testkit.Order()
	order.PaymentMethod = &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeBalance}
	for i := range learners {
		user := api.As(fmt.Sprint("learner-", i))
		account := testkit.OK[sekali.Wallet](t, testkit.Read(user.GetWallet(t.Context()))).Account
		credit := testkit.Read(api.As(fmt.Sprint("finance-", i), "finance").CreditWallet(t.Context(), account,
			&sekali.CreditWalletParams{IdempotencyKey: uuid.NewString()}, sekali.CreditRequest{AmountCents: testkit.Price, Reason: "Top-up"}))
		require.Equal(t, http.StatusCreated, credit.Status, credit)
		user.Enroll(order).Paid(t)
	}

	require.NoError(t, app.Shard(t.Context(), &mongodb.DB{Database: w.DB}))

	for _, key := range app.ShardKeys {
		counts := countOnEachShard(t, w, key.Collection)
		assert.Len(t, counts, 2, key.Collection)
		if !slices.Contains([]string{"webhooks", "payment_links", "imported_orders", "outbox", "voucher_uses"}, key.Collection) {
			assert.NotContains(t, counts, 0, "a shard has none of %s", key.Collection)
		}
	}
	replay := w.Start().As("learner-1").Enroll(order)
	replay.Paid(t)
	assert.True(t, replay.Replayed())
}

func countOnEachShard(t *testing.T, w *testkit.World, collection string) (counts []int) {
	t.Helper()
	cursor, err := w.DB.Collection(collection).Aggregate(t.Context(), bson.A{bson.M{"$collStats": bson.M{"count": bson.M{}}}})
	require.NoError(t, err)
	var shards []struct {
		Count int `bson:"count"`
	}
	require.NoError(t, cursor.All(t.Context(), &shards))
	for _, shard := range shards {
		counts = append(counts, shard.Count)
	}
	return counts
}

func TestEveryIndexedCollectionIsShardedOrKnownToStaySmall(t *testing.T) {
	decided := []string{"courses", "course_history", "vouchers", "voucher_guesses", "reconciliations", "differences", "job_input", "staff_keys", "imports", "erasures", "redeliveries", "console_sessions"}
	for _, key := range app.ShardKeys {
		decided = append(decided, key.Collection)
	}
	for _, migration := range app.Schema {
		for _, index := range migration.Indexes {
			assert.Contains(t, decided, index.Collection)
		}
	}
}

// A release serves on a cluster before `sekali shard` is run again, and a transaction
// that spans shards cannot create the collection that plain refunds and grants write.
func TestMigratingAloneCreatesTheLearnersLocks(t *testing.T) {
	w := testkit.Unmigrated(t)
	require.NoError(t, app.Migrate(t.Context(), &mongodb.DB{Database: w.DB}))

	names, err := w.DB.ListCollectionNames(t.Context(), bson.M{})

	require.NoError(t, err)
	assert.Contains(t, names, "learner_locks")
}
