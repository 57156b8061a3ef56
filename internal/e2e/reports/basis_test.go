package reports

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/money"
)

const asRecorded = "&basis=recorded"

// rewriteRows changes every row of the journal.
func rewriteRows(s *shop.Shop, update bson.M) {
	s.T.Helper()
	result, err := s.DB.Collection(journal.Collection).UpdateMany(s.T.Context(), bson.M{}, update)
	require.NoError(s.T, err)
	require.NotZero(s.T, result.ModifiedCount)
}

func TestAPaymentLearnedOfLateLeavesTheRecordedMonthAsItWas(t *testing.T) {
	shop.On(t, shop.Indonesian, func(t *testing.T, s *shop.Shop) {
		january := newYear(s)
		february := january.AddDate(0, 1, 0)
		jumpTo(s, february.Add(-time.Minute))
		early, late := s.Learner.Enroll(shop.Card()).Paid(t), s.Open()
		s.Pay(late, sim.Payment{})
		jumpTo(s, february)
		closed := monthOf(january) + asRecorded
		file, book := export(s, closed), exportWorkbook(s, closed)
		next := s.Learner.Enroll(shop.Card()).Paid(t)

		jumpTo(s, february.Add(time.Minute))
		s.Notify()
		rewriteRows(s, bson.M{"$set": journal.Listing{ListedIn: "a-run", Fee: new(money.Rupiah(1_750))}})

		assert.Equal(t, string(file), string(export(s, closed)))
		assert.Equal(t, book, exportWorkbook(s, closed))
		assert.Equal(t, []string{early.ID}, column(readReport(s, closed), "enrollment_id"))
		for _, basis := range []string{"", "&basis=occurred"} {
			assert.Equal(t, []string{early.ID, late.ID}, column(readReport(s, monthOf(january)+basis), "enrollment_id"))
		}
		rows := readReport(s, monthOf(february)+asRecorded)
		require.Equal(t, []string{next.ID, late.ID}, column(rows, "enrollment_id"))
		assert.Equal(t, february.Add(-time.Minute).Format(time.DateTime), rows[1]["time"])
		assert.Equal(t, february.Add(time.Minute).Format(time.DateTime), rows[1]["recorded_at"])
		for _, query := range []string{monthOf(january), closed, monthOf(february), monthOf(february) + asRecorded} {
			requireSummaryOfFile(s, query)
		}
	})
}

func TestADiscountKnownOnlyLaterIsLeftOutOfTheRecordedMonth(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		january := newYear(s)
		jumpTo(s, january)
		order := discounted(s, shop.Card())
		s.Learner.Enroll(order).Paid(t)
		order.IdempotencyKey = new(testkit.NewKey())
		s.API.As("learner-2").Enroll(order).Paid(t)
		// So a row stands whose sum was first taken for a mismatch, and then accepted.
		rewriteRows(s, bson.M{"$set": bson.M{"provisional": true}, "$unset": bson.M{"discount_cents": ""}})

		assert.Equal(t, 2*shop.Part, requireSummaryOfFile(s, monthOf(january)).Currencies[0].Total.DiscountsCents)
		assert.Zero(t, requireSummaryOfFile(s, monthOf(january)+asRecorded).Currencies[0].Total.DiscountsCents)
	})
}

func TestChannelSaysHowAPageWasPaid(t *testing.T) {
	shop.On(t, shop.Indonesian, func(t *testing.T, s *shop.Shop) {
		january := newYear(s)
		jumpTo(s, january)
		s.Pay(s.Learner.Enroll(testkit.Order()).Pending(t), sim.Payment{Channel: "bca_va"})
		s.Notify()
		s.Learner.Enroll(shop.Card()).Paid(t)
		assert.Equal(t, []string{"bca_va", "card"}, column(readReport(s, ""), "channel"))
		requireSummaryOfFile(s, monthOf(january))
	})
}

func TestAMisspeltBasisIsRefused(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		for _, path := range []string{reportPath, workbookPath, summaryPath} {
			s.Finance.Send(http.MethodGet, path+"?"+monthOf(busyMonth)+"&basis=recorded_at", "").Invalid(t, "basis")
		}
	})
}
