package support

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/reconcile"
)

// storeStubs stores records that have only what a list goes by, until the final check.
func storeStubs(t *testing.T, w *testkit.World, collection string, stubs ...bson.M) {
	var ids []any
	for _, stub := range stubs {
		// These are what a unique index may need.
		stub["learner_id"], stub["key"], ids = stub["_id"], stub["_id"], append(ids, stub["_id"])
	}
	_, err := w.DB.Collection(collection).InsertMany(t.Context(), stubs)
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := w.DB.Collection(collection).DeleteMany(context.Background(), bson.M{"_id": bson.M{"$in": ids}})
		require.NoError(t, err)
	})
}

func TestEachQueueHasItsOldestFirstAndCountsTheRest(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	api, ctx := w.Start().App, t.Context()
	ago := func(hours int) time.Time { return w.Clock.Now().Add(-time.Duration(hours) * time.Hour) }
	storeStubs(t, w, enrollment.Collection,
		bson.M{"_id": "a", "flags": history.Flags{{Reason: payment.AmountMismatch, At: ago(2)}}},
		bson.M{"_id": "b", "flags": history.Flags{{Reason: payment.RefundDue, At: ago(1)}, {Reason: payment.Unresolved, At: ago(4)}}},
		bson.M{"_id": "c", "flags": history.Flags{{Reason: payment.RefundDue, At: ago(3)}}},
		bson.M{"_id": "d", "flags": history.Flags{}})
	storeStubs(t, w, outbox.Collection,
		bson.M{"_id": "a", "needs_attention": true, "attempted_at": ago(1)},
		bson.M{"_id": "b", "needs_attention": true, "attempted_at": ago(2)},
		bson.M{"_id": "c", "needs_attention": false, "attempted_at": ago(3)})
	storeStubs(t, w, reconcile.DifferencesCollection,
		bson.M{"_id": "a", "status": reconcile.Closed}, bson.M{"_id": "b", "status": reconcile.Open}, bson.M{"_id": "c", "status": reconcile.Open})

	enrollments, total, err := api.Enrollments.Flagged(ctx, 2)
	require.NoError(t, err)
	assert.Equal(t, []any{"b", "c", int64(3)}, []any{enrollments[0].ID, enrollments[1].ID, total})
	messages, total, err := api.Outbox.Flagged(ctx, mongodb.MaxQueueHead)
	require.NoError(t, err)
	assert.Equal(t, []any{"b", "a", int64(2)}, []any{messages[0].ID, messages[1].ID, total})
	differences, total, err := api.Reconciliations.Flagged(ctx, 1)
	require.NoError(t, err)
	assert.Equal(t, []any{"b", 1, int64(2)}, []any{differences[0].ID, len(differences), total})
	for _, limit := range []int{0, mongodb.MaxQueueHead + 1} {
		_, _, err = api.Enrollments.Flagged(ctx, limit)
		assert.ErrorContains(t, err, "The limit must be")
	}
}

func TestMessagesAreListedByChannelAndStatus(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	api := w.Start().App
	storeStubs(t, w, outbox.Collection,
		bson.M{"_id": "a", "channel": outbox.ChannelEvent, "status": outbox.Delivered},
		bson.M{"_id": "b", "channel": outbox.ChannelWhatsApp, "status": outbox.Delivered},
		bson.M{"_id": "c", "channel": outbox.ChannelWhatsApp, "status": outbox.Read})

	for filter, want := range map[outbox.Filter]string{
		{Channel: outbox.ChannelEvent, Status: outbox.Delivered}: "a", {Channel: outbox.ChannelWhatsApp, Status: outbox.Delivered}: "b",
		{Channel: outbox.ChannelEvent, Status: outbox.Read}: "", {Status: outbox.Read}: "c",
	} {
		page, err := api.Outbox.List(t.Context(), filter, mongodb.PageRequest{})
		require.NoError(t, err)
		var got string
		for _, m := range page.Items {
			got += m.ID
		}
		assert.Equal(t, want, got, filter)
	}
}

func TestACrowdedPeriodListsWhatWasMadeAfterItToo(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	sales, ctx := api.App.Enrollments, t.Context()
	daysAgo := func(days int) time.Time { return w.Clock.Now().AddDate(0, 0, -days) }
	period, within := calendar.Period{From: daysAgo(10), Until: daysAgo(5)}, daysAgo(7)
	stub := func(made time.Time, n int, created, paid time.Time) bson.M {
		return bson.M{"_id": fmt.Sprintf("%s-%06d", mongodb.FirstIDAt(made), n), "created_at": created, "paid_at": paid}
	}
	var crowd []bson.M
	for n := range enrollment.MaxSifted {
		crowd = append(crowd, stub(within, n, within, within))
	}
	justAfter := period.Until.Add(time.Minute)
	skewed, unmarked := stub(justAfter, 0, justAfter, justAfter.Add(-2*time.Minute)), stub(daysAgo(3), 0, within, within)
	unmarked["payment"] = bson.M{"gateway": payment.Imported, "known_as": bson.A{payment.ImportedName("1")}}
	storeStubs(t, w, enrollment.Collection, append(crowd, skewed, unmarked, stub(daysAgo(4), 0, daysAgo(4), daysAgo(4)))...)
	require.NoError(t, enrollment.MarkBackdated(ctx, api.App.DB))
	offline, _, err := sales.RecordOffline(ctx, enrollment.OfflineRequest{
		Caller: idempotency.Caller{Owner: "finance-1", Key: testkit.SampleKey}, Pair: enrollment.Pair{LearnerID: "learner-1", CourseID: testkit.CourseID},
		AmountCents: testkit.Price, Reference: "BCA-1", PaidAt: within.Format(time.RFC3339),
	})
	require.NoError(t, err)
	require.NoError(t, api.App.DB.Transact(ctx, func(ctx context.Context) error {
		past := enrollment.Past{LearnerID: "learner-2", OrderID: "2", Amount: money.Rupiah(0), PaidAt: within, Gives: []enrollment.Entitlement{{CourseID: testkit.CourseID, Access: true}}}
		seats, err := sales.Import(ctx, []enrollment.Past{past}, "admin-1", "import-1")
		if err != nil {
			return err
		}
		return api.App.Courses.CountSeats(ctx, nil, seats)
	}))
	imported, err := sales.List(ctx, enrollment.Filter{LearnerID: "learner-2"}, mongodb.PageRequest{})
	require.NoError(t, err)
	requireFirst := func(limit int, want ...any) {
		var got []any
		for request := (mongodb.PageRequest{Limit: limit}); len(got) < len(want); {
			page, err := sales.List(ctx, enrollment.Filter{Period: period}, request)
			require.NoError(t, err)
			require.Len(t, page.Items, limit)
			for _, e := range page.Items {
				got = append(got, e.ID)
			}
			request.Cursor = page.NextCursor
		}
		require.Equal(t, want, got)
	}

	for _, limit := range []int{2, 3} {
		requireFirst(limit, imported.Items[0].ID, offline.ID, unmarked["_id"], skewed["_id"], crowd[len(crowd)-1]["_id"], crowd[len(crowd)-2]["_id"])
	}

	onAnotherClock := stub(daysAgo(4).Add(-time.Hour), 0, within, within)
	storeStubs(t, w, enrollment.Collection, onAnotherClock)
	requireFirst(4, imported.Items[0].ID, offline.ID, unmarked["_id"], onAnotherClock["_id"])

	assert.Empty(t, w.Scans())
	// Deleting the crowd would take as long as storing it did.
	require.NoError(t, w.DB.Drop(ctx))
}
