package upgrade

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/dev/format1"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const reportPath = "/api/reports/movements.csv"

func export(s *shop.Shop) string { return string(s.Finance.Send(http.MethodGet, reportPath, "").Body) }

func rowsOf(t *testing.T, w *testkit.World) (rows []journal.Row) {
	require.NoError(t, journal.New(&mongodb.DB{Database: w.DB}).Read(t.Context(), journal.Selection{}, func(row journal.Row) error {
		rows = append(rows, row)
		return nil
	}))
	return rows
}

// asFormat1 leaves the records as if format 1 had recorded the movements from a position on.
func asFormat1(s *shop.Shop, id string, from int) {
	_, err := s.DB.Collection(enrollment.Collection).UpdateByID(s.T.Context(), id, bson.M{"$unset": bson.M{"movements.$[].journaled": ""}})
	require.NoError(s.T, err)
	_, err = s.DB.Collection(journal.Collection).DeleteMany(s.T.Context(), bson.M{"enrollment_id": id, "_id": bson.M{"$gte": journal.RowID(id, from)}})
	require.NoError(s.T, err)
}

// requireGoldenRows requires one row for each golden movement, dated by it.
func requireGoldenRows(t *testing.T, w *testkit.World, golden []bson.Raw) {
	var want, got []string
	for _, document := range golden {
		var e enrollment.Enrollment
		require.NoError(t, bson.Unmarshal(document, &e))
		for _, m := range e.Movements {
			want = append(want, fmt.Sprintln(e.ID, m.Kind, m.ID, m.Amount, m.At, m.At))
		}
	}
	for _, row := range rowsOf(t, w) {
		got = append(got, fmt.Sprintln(row.EnrollmentID, row.Kind, row.MovementID, row.Amount, row.At, row.RecordedAt))
	}
	require.NotEmpty(t, want)
	require.ElementsMatch(t, want, got)
}

func TestMigrationsThatRaceFillTheJournalOnceAndOnlyAddTheMark(t *testing.T) {
	t.Parallel()
	w := testkit.Unmigrated(t)
	db := &mongodb.DB{Database: w.DB}
	require.NoError(t, app.Schema[:4].Up(t.Context(), db))
	golden := storeGolden(t, w)

	require.NoError(t, errors.Join(testkit.Race(3, func(int) error { return app.Migrate(t.Context(), db) })...))

	requireGoldenRows(t, w, golden)
	for _, document := range golden {
		values := format1.Values(t, stored(t, w, enrollment.Collection, idOf(document)))
		maps.DeleteFunc(values, func(path, _ string) bool { return strings.HasSuffix(path, ".journaled") })
		assert.Equal(t, format1.Values(t, document), values)
	}
}

func TestAMigrationThatFailsAtAnyStepIsResumed(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	api := w.Start()
	golden := storeGolden(t, w)
	_, err := w.DB.Collection("migrations").DeleteOne(t.Context(), bson.M{"_id": 6})
	require.NoError(t, err)
	for _, command := range []string{"insert", "update"} {
		api.FailCommand(command, 1, bson.M{"errorCode": 50}, func() {
			require.Error(t, app.Migrate(t.Context(), api.App.DB), command)
		})
	}
	require.NotEmpty(t, rowsOf(t, w), "the second run stored its rows and not its marks")

	require.NoError(t, app.Migrate(t.Context(), api.App.DB))

	requireGoldenRows(t, w, golden)
	left, err := api.App.Enrollments.CatchUpJournal(t.Context())
	require.NoError(t, err)
	assert.Zero(t, left)
}

func TestARowSaysWhenItHappenedAndWhenWeLearnedOfIt(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		paid := s.Clock.Now()
		s.Pay(e, sim.Payment{})
		s.Clock.Advance(10 * time.Minute)

		s.Notify()

		rows := rowsOf(t, s.World)
		require.Len(t, rows, 1)
		assert.WithinDuration(t, paid, rows[0].At, 0)
		assert.WithinDuration(t, s.Clock.Now(), rows[0].RecordedAt, 0)
	})
}

func TestWhatFormat1RecordsDuringAnUpgradeIsDatedWhenFound(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		s.Refund(e, shop.Amount(shop.Part))
		before := rowsOf(t, s.World)
		asFormat1(s, e.ID, 1)
		// This release adds to the same enrollment before it has caught up.
		s.Refund(e, shop.Amount(shop.Part))
		s.RequireCleanAudit()

		s.API.WorkAfter(time.Minute)

		rows := rowsOf(t, s.World)
		require.Len(t, rows, 3)
		assert.Equal(t, before[0], rows[0], "a row that was there is left alone")
		assert.WithinDuration(t, s.Clock.Now(), rows[1].RecordedAt, 0)
		rows[1].RecordedAt = before[1].RecordedAt
		assert.Equal(t, before[1], rows[1])
		s.RequireCleanAudit()
	})
}

func TestAReportHasWhatFormat1RecordedAMomentAgo(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		e := s.Learner.Enroll(shop.Card()).Paid(t)
		s.Refund(e, sekali.RefundRequest{AmountCents: new(shop.Part), Manual: new(true), Reason: new("Sent by hand")})
		whole := export(s)
		require.Equal(t, 2, strings.Count(whole, e.ID))
		asFormat1(s, e.ID, 0)

		assert.Equal(t, whole, export(s))
	})
}

func TestADamagedEnrollmentStopsNoMigrationButNoReportHidesIt(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	api := w.Start()
	golden := storeGolden(t, w)
	set := func(document bson.Raw, field string, value any) {
		_, err := w.DB.Collection(enrollment.Collection).UpdateByID(t.Context(), idOf(document), bson.M{"$set": bson.M{field: value}})
		require.NoError(t, err)
	}
	status := func() int { return api.As("finance-1", "finance").Send(http.MethodGet, reportPath, "").Status }
	set(golden[0], "course_title", 7)
	set(golden[1], "history", "no row needs this")

	require.NoError(t, enrollment.FillJournal(t.Context(), api.App.DB))

	assert.True(t, slices.ContainsFunc(rowsOf(t, w), func(row journal.Row) bool { return row.EnrollmentID == idOf(golden[1]) }))
	assert.Equal(t, http.StatusInternalServerError, status())
	assert.Contains(t, w.Log(), idOf(golden[0]))
	set(golden[0], "course_title", "Mended")
	assert.Equal(t, http.StatusOK, status())
}

func TestAReportShowsADiscountAndAReasonThatCameAfterTheirRows(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		s.Refund(e, sekali.RefundRequest{AmountCents: new(shop.Part)})
		set := func(fields bson.M) {
			_, err := s.DB.Collection(enrollment.Collection).UpdateByID(t.Context(), e.ID, bson.M{"$set": fields})
			require.NoError(t, err)
		}
		paidWith := stored(t, s.World, enrollment.Collection, e.ID).Lookup("payment", "paid_with")
		// A payment taken for a mismatch, and a refund taken for the dashboard's.
		set(bson.M{"discount_cents": 777700, "payment.paid_with": "", "refunds.0.by": "provider"})
		asFormat1(s, e.ID, 0)
		require.NotContains(t, export(s), ",777700,")
		rows := rowsOf(t, s.World)

		set(bson.M{"payment.paid_with": paidWith, "refunds.0.by": "finance-1", "refunds.0.reason": "Class moved"})

		assert.Equal(t, 1, strings.Count(export(s), ",777700,"))
		assert.Contains(t, export(s), ",Class moved,")
		assert.Equal(t, rows, rowsOf(t, s.World), "no row was edited")
	})
}

func TestARowOfFormat1HasTheChannelThatItsLearnerNamed(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		for _, order := range []sekali.EnrollmentRequest{testkit.VirtualAccountOrder(), testkit.Order()} {
			e := s.Learner.Enroll(order).Pending(t)
			s.Pay(e, sim.Payment{})
			s.Notify()
			asFormat1(s, e.ID, 0)
			_, err := s.DB.Collection(enrollment.Collection).UpdateByID(t.Context(), e.ID, bson.M{"$unset": bson.M{"receipt_details": ""}})
			require.NoError(t, err)
		}

		s.API.Work()

		rows := rowsOf(t, s.World)
		assert.Equal(t, []string{"bca_va", ""}, []string{rows[0].Channel, rows[1].Channel})
	})
}
