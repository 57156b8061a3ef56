package reports

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim/stripesim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/report"
)

const summaryPath = "/api/reports/summary"

func askSummary(by testkit.User, query string) testkit.Reply {
	return by.Send(http.MethodGet, summaryPath+"?"+query, "")
}

func summarize(s *shop.Shop, query string) sekali.Summary {
	s.T.Helper()
	return testkit.OK[sekali.Summary](s.T, askSummary(s.Finance, query))
}

// requireSummaryOfFile adds the file up as finance would, and requires that the summary
// has those lines, in order, and no other but for fees.
func requireSummaryOfFile(s *shop.Shop, query string) sekali.Summary {
	s.T.Helper()
	// Each is the net, the discounts, the refunds, the reversals, the returns and the rows.
	want, got := map[string][6]int64{}, map[string][6]int64{}
	for _, row := range readReport(s, query) {
		cents, _ := strconv.ParseInt(row["amount_cents"], 10, 64)
		discount, _ := strconv.ParseInt(row["discount_cents"], 10, 64)
		day := row[map[bool]string{true: "recorded_at", false: "time"}[strings.Contains(query, asRecorded)]][:len(time.DateOnly)]
		of := map[string]int64{row["kind"]: cents}
		for _, line := range []string{"total ", "day " + day, "course " + row["course_id"], "provider " + row["provider"], "channel " + row["channel"]} {
			sums := want[row["currency"]+line]
			for i, n := range []int64{cents, discount, -of["refund"], -of["reversal"], of["refund_returned"] + of["reversal_returned"], 1} {
				sums[i] += n
			}
			want[row["currency"]+line] = sums
		}
	}

	summary := summarize(s, query)
	for _, c := range summary.Currencies {
		for list, lines := range map[string][]sekali.SummaryLine{"total": {c.Total}, "day": c.ByDay, "course": c.ByCourse, "provider": c.ByProvider, "channel": c.ByChannel} {
			var names []string
			var fees, without int64
			for _, l := range lines {
				name := cmp.Or(map[string]*string{"day": l.Day, "course": l.CourseID, "provider": l.Provider, "channel": l.Channel}[list], new(""))
				require.Equal(s.T, l.NetCents, l.SalesCents-l.DiscountsCents-l.RefundsCents-l.ReversalsCents+l.ReturnedCents)
				if l.Movements > 0 {
					got[c.Currency+list+" "+*name] = [6]int64{l.NetCents, l.DiscountsCents, l.RefundsCents, l.ReversalsCents, l.ReturnedCents, l.Movements}
				}
				names, fees, without = append(names, *name), fees+l.FeesCents, without+l.MovementsWithoutFee
			}
			require.True(s.T, slices.IsSorted(names), names)
			require.Equal(s.T, [2]int64{c.Total.FeesCents, c.Total.MovementsWithoutFee}, [2]int64{fees, without}, list)
		}
	}
	require.Equal(s.T, want, got)
	return summary
}

func TestSummaryAccountsForEveryKindOfMovement(t *testing.T) {
	shop.On(t, []string{shop.Stripe}, func(t *testing.T, s *shop.Shop) {
		stripe, january := s.Simulator.Provider.(*stripesim.Simulator), newYear(s)
		jumpTo(s, january)
		s.Learner.Enroll(discounted(s, shop.Card())).Paid(t)
		refunded, disputed, byHand := s.Buy(), s.Buy(), s.Buy()
		s.Refund(refunded, shop.Amount(shop.Part))
		s.Refund(byHand, sekali.RefundRequest{AmountCents: new(shop.Part), Manual: new(true), Reason: new("By bank")})
		for _, act := range []func() error{
			func() error { return stripe.Reverse(testkit.Reference(disputed)) },
			func() error { return stripe.WinDispute(testkit.Reference(disputed)) },
			func() error { return stripe.ReturnRefunds(testkit.Reference(refunded)) },
		} {
			require.NoError(t, act())
			s.Notify()
		}
		mend(s, "learner-1", "credits", shop.Price)
		s.Learner.Enroll(balanceOrder()).Paid(t)

		summary := requireSummaryOfFile(s, monthOf(january))

		require.Len(t, summary.Currencies, 1)
		assert.Equal(t, sekali.SummaryLine{
			SalesCents: 5 * shop.Price, DiscountsCents: shop.Part, RefundsCents: 2 * shop.Part, ReversalsCents: shop.Price,
			ReturnedCents: shop.Price + shop.Part, NetCents: 5*shop.Price - 2*shop.Part,
			// No statement lists the wallet's payment or the manual refund.
			Movements: 10, MovementsWithoutFee: 8,
		}, summary.Currencies[0].Total)
		assert.Equal(t, "occurred", summary.Basis)
		assert.WithinDuration(t, january, summary.From, 0)
		assert.WithinDuration(t, january.AddDate(0, 1, 0).Add(-time.Second), summary.To, 0)
	})
}

func TestSummaryOfABusyMonthAgreesWithItsFile(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		fillMonth(t, s.World, 5000)
		for _, period := range []string{monthOf(busyMonth), "from=2025-01-09T16:59:30Z&to=2025-01-11T03:00:00%2B07:00", "from=2025-01-31&to=2025-01-31"} {
			assert.Len(t, requireSummaryOfFile(s, period).Currencies, 2)
			assert.Equal(t, "recorded", requireSummaryOfFile(s, period+asRecorded).Basis)
		}
		assert.Empty(t, summarize(s, "from=2024-01-01&to=2024-12-31").Currencies)
	})
}

func TestSummarysDaysFollowAZoneThatMovesItsClocks(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		s.Finance = s.Another(testkit.Setting("SEKALI_TIME_ZONE", "America/Santiago")).As("finance-1", "finance")
		// Midnight was skipped on the 8th.
		store(t, s.World, 71, func(i int, row *journal.Row) { row.At = time.Date(2024, time.September, 7, 4+i, 0, 0, 0, time.UTC) })

		var hours []int64
		for _, day := range requireSummaryOfFile(s, "from=2024-09-07&to=2024-09-09").Currencies[0].ByDay {
			hours = append(hours, day.Movements)
		}

		assert.Equal(t, []int64{24, 23, 24}, hours)
	})
}

func TestFeesCountInTheirOwnCurrency(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		fees := []*money.Money{new(money.Rupiah(9_000)), new(money.Rupiah(-2_000)), new(money.Rupiah(0)), {Cents: 85, Currency: "USD"}, nil}
		store(t, s.World, len(fees), func(i int, row *journal.Row) {
			row.Amount, row.Fee = money.Money{Cents: 1900, Currency: "USD"}, fees[i]
		})

		currencies := requireSummaryOfFile(s, monthOf(busyMonth)).Currencies

		require.Len(t, currencies, 2)
		assert.Equal(t, []sekali.SummaryLine{{Provider: new(shop.Midtrans), FeesCents: money.Rupiah(7_000).Cents}}, currencies[0].ByProvider)
		assert.Equal(t, sekali.SummaryLine{SalesCents: 9500, NetCents: 9500, FeesCents: 85, Movements: 5, MovementsWithoutFee: 1}, currencies[1].Total)
	})
}

func TestWalletsCloseEachMonthAtTheSumOfTheBalances(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		january := newYear(s)
		february := january.AddDate(0, 1, 0)
		balances := func() int64 { return walletOf(s, "learner-1").BalanceCents + walletOf(s, "learner-2").BalanceCents }
		jumpTo(s, january.Add(-time.Second))
		mend(s, "learner-1", "credits", 4*shop.Price)
		s.Learner.Enroll(balanceOrder()).Paid(t)
		opening := balances()

		jumpTo(s, january)
		mend(s, "learner-2", "credits", 2*shop.Price)
		mend(s, "learner-2", "debits", 3*shop.Part)
		created(s, s.Learner, "/api/transfers", fmt.Sprintf(`{"recipient_account":%q,"amount_cents":%d}`, walletOf(s, "learner-2").Account, shop.Part))
		s.API.As("learner-3").Enroll(balanceOrder()).Refused(t, http.StatusPaymentRequired, "insufficient_funds")
		e := s.Learner.Enroll(balanceOrder()).Paid(t)
		jumpTo(s, february.Add(-time.Second))
		s.Refund(e, shop.Amount(shop.Part))
		s.Refund(e, sekali.RefundRequest{AmountCents: new(shop.Part), Manual: new(true), Reason: new("By bank")})
		closing := balances()

		jumpTo(s, february)
		mend(s, "learner-1", "debits", shop.Part)

		for _, basis := range []string{"", asRecorded} {
			assert.Equal(t, sekali.WalletSummary{
				OpeningCents: opening, CreditedCents: 2 * shop.Price, DebitedCents: 3 * shop.Part, SpentCents: shop.Price, RefundedCents: shop.Part, ClosingCents: closing,
			}, summarize(s, monthOf(january)+basis).Wallets)
		}
		assert.Equal(t, sekali.WalletSummary{OpeningCents: closing, DebitedCents: shop.Part, ClosingCents: balances()}, summarize(s, monthOf(february)).Wallets)
		s.RequireCleanAudit()
	})
}

func TestSummaryRefusesWhatIsBeyondItsLimits(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		store(t, s.World, report.MaxSummaryLines, func(i int, row *journal.Row) { row.CourseID = fmt.Sprint("course-", i) })

		for query, field := range map[string]string{"to=2025-01-31": "from", "from=2025-01-01": "to", "from=2023-01-01&to=2024-01-02": "to", monthOf(busyMonth): "to"} {
			askSummary(s.Finance, query).Invalid(t, field)
		}
	})
}

// It is not parallel, because it changes the server.
func TestADayWhoseGroupsOutgrowTheDatabasesMemoryIsRefused(t *testing.T) {
	w := testkit.New(t)
	finance := w.Start().As("finance-1", "finance")
	store(t, w, 5000, func(i int, row *journal.Row) { row.CourseID = fmt.Sprint("course-", i) })
	w.WithoutDisk(200_000)

	problem := askSummary(finance, monthOf(busyMonth)).Refused(t, http.StatusUnprocessableEntity, "validation_failed")

	assert.Contains(t, problem.Detail, "2025-01-01")
}

func TestSummaryOutlivesTheServersLimitButNotAFailedRead(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		fillMonth(t, s.World, 100)
		s.API.FailCommand("aggregate", 1, bson.M{"errorCode": 50}, func() { askSummary(s.Finance, monthOf(busyMonth)).Unavailable(t) })

		body, _ := streamFrom(t, s.API, summaryPath+"?"+monthOf(busyMonth), tap{})

		reply, err := io.ReadAll(body)
		require.NoError(t, err)
		assert.Contains(t, string(reply), "closing_cents")
	})
}
