package reports

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/wallet"
)

// busyMonth is the first day of the 31 that fillMonth fills.
var busyMonth = time.Date(2025, time.January, 1, 0, 0, 0, 0, wib)

// store appends count rows, each drawn in turn. They have no enrollments, so they go
// before the final balance check.
func store(t testing.TB, w *testkit.World, count int, draw func(i int, row *journal.Row)) {
	const learner = "filler"
	rows := w.DB.Collection(journal.Collection)
	t.Cleanup(func() {
		_, err := rows.DeleteMany(context.Background(), bson.M{"learner_id": learner})
		require.NoError(t, err)
	})
	var batch []journal.Row
	for i := range count {
		id, movement := mongodb.NewID(), testkit.NewKey()
		row := journal.Row{
			ID: journal.RowID(id, 0), At: busyMonth, RecordedAt: busyMonth, Kind: string(payment.KindPayment), MovementID: movement, ReceiptID: movement,
			Amount: money.Rupiah(250_000), EnrollmentID: id, LearnerID: learner, CourseID: testkit.CourseID, CourseTitle: "Go from scratch",
			Method: "qris", Provider: shop.Midtrans, Reference: testkit.NewKey(),
		}
		draw(i, &row)
		if batch = append(batch, row); len(batch) == 5000 || i == count-1 {
			_, err := rows.InsertMany(t.Context(), batch)
			require.NoError(t, err)
			batch = nil
		}
	}
}

// fillMonth stores a month of 50 courses, sold through three providers. Most of its rows
// are reconciled, and each was recorded up to a minute after it happened.
func fillMonth(t testing.TB, w *testkit.World, count int) {
	ways := [][2]string{
		{shop.Midtrans, "qris"}, {shop.Midtrans, "gopay"}, {shop.Midtrans, "bca_va"}, {shop.Midtrans, "card"},
		{shop.Xendit, "qris"}, {shop.Xendit, "ovo"}, {shop.Xendit, "bni_va"}, {shop.Stripe, "card"},
	}
	others := []payment.MovementKind{payment.KindRefundReturned, payment.KindReversalReturned, payment.KindReversal, payment.KindRefund}
	random, run := rand.New(rand.NewPCG(1, 2)), mongodb.NewID()
	step := (busyMonth.AddDate(0, 1, 0).Sub(busyMonth) - time.Minute) / time.Duration(count)
	store(t, w, count, func(i int, row *journal.Row) {
		way := ways[random.IntN(len(ways))]
		row.At = busyMonth.Add(time.Duration(i) * step)
		row.RecordedAt = row.At.Add(time.Duration(random.IntN(60)) * time.Second)
		row.CourseID, row.Method, row.Provider, row.Channel = fmt.Sprint("course-", random.IntN(50)), "hosted", way[0], way[1]
		if row.Provider == shop.Stripe && random.IntN(2) == 0 {
			row.Amount = money.Money{Cents: 1900, Currency: "USD"}
		}
		switch dice := random.IntN(100); {
		case dice < 8:
			kind := others[min(dice, len(others)-1)]
			if row.Kind = string(kind); kind == payment.KindRefund || kind == payment.KindReversal {
				row.Amount = row.Amount.Negated()
			}
			if (payment.Movement{Kind: kind}).OfRefund() {
				row.Refund, row.Provisional = &journal.Refund{Reason: "Changed their mind", Manual: dice == 7}, dice == 6
			}
		case dice < 30:
			row.VoucherCode, row.DiscountCents = "HEMAT20", row.Amount.Cents/4
		case random.IntN(2000) == 0:
			row.Provisional = true
		}
		if manual := row.Refund != nil && row.Refund.Manual; !manual && random.IntN(20) > 0 {
			row.Listing = journal.Listing{ListedIn: run, Fee: new(money.Rupiah(1_750 + random.Int64N(3_000)))}
		}
	})
}

// fillLedger stores the business's side of that many credits and purchases, over the
// year that ends with busyMonth. Like store's rows, they go before the final check.
func fillLedger(t testing.TB, w *testkit.World, count int) {
	entries := w.DB.Collection(wallet.EntriesCollection)
	t.Cleanup(func() {
		_, err := entries.DeleteMany(context.Background(), bson.M{})
		require.NoError(t, err)
	})
	start, step := busyMonth.AddDate(0, -11, 0), 365*24*time.Hour/time.Duration(count)
	var all []wallet.Entry
	for i := range count {
		id := mongodb.NewID()
		e := wallet.Entry{ID: id, PostingID: id, Account: "business:credits", Kind: wallet.Credit, AmountCents: -shop.Price, CreatedAt: start.Add(time.Duration(i) * step)}
		if i%2 == 1 {
			e.Account, e.Kind, e.AmountCents = "business:purchases", wallet.Purchase, shop.Price
		}
		all = append(all, e)
	}
	_, err := entries.InsertMany(t.Context(), all)
	require.NoError(t, err)
}

func BenchmarkMillionRowSummary(b *testing.B) {
	const rows = 1_000_000
	w := testkit.New(b)
	finance := w.Start().As("finance-1", "finance")
	fillMonth(b, w, rows)
	fillLedger(b, w, rows/5)
	for _, basis := range []string{"occurred", "recorded"} {
		b.Run(basis, func(b *testing.B) {
			var slowest time.Duration
			for b.Loop() {
				start := time.Now()
				summary := testkit.OK[sekali.Summary](b, askSummary(finance, monthOf(busyMonth)+"&basis="+basis))
				slowest = max(slowest, time.Since(start))
				require.EqualValues(b, rows, summary.Currencies[0].Total.Movements+summary.Currencies[1].Total.Movements)
			}
			b.ReportMetric(slowest.Seconds(), "s-slowest")
		})
	}
}
