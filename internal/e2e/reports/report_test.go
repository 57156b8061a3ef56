package reports

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

const reportPath = "/api/reports/movements.csv"

var wib = time.FixedZone("WIB", 7*60*60)

// reportRow is one row's cells by the names of their columns.
type reportRow map[string]string

func export(s *shop.Shop, query string) []byte {
	s.T.Helper()
	reply := s.Finance.Send(http.MethodGet, reportPath+"?"+query, "")
	require.NoError(s.T, reply.Err)
	require.Equal(s.T, http.StatusOK, reply.Status, reply)
	return reply.Body
}

func parseReport(s *shop.Shop, file []byte, separator rune) (rows []reportRow) {
	s.T.Helper()
	reader := csv.NewReader(bytes.NewReader(file))
	reader.Comma = separator
	lines, err := reader.ReadAll()
	require.NoError(s.T, err)
	require.NotEmpty(s.T, lines, "there is no header")
	for _, line := range lines[1:] {
		row := reportRow{}
		for i, name := range lines[0] {
			row[name] = line[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func readReport(s *shop.Shop, query string) []reportRow {
	s.T.Helper()
	return parseReport(s, export(s, query), ',')
}

func column(rows []reportRow, name string) (cells []string) {
	for _, row := range rows {
		cells = append(cells, row[name])
	}
	return cells
}

// jumpTo sets the clock, and signs everybody in again because tokens expire.
func jumpTo(s *shop.Shop, when time.Time) {
	s.Clock.Advance(when.Sub(s.Clock.Now()))
	s.Learner, s.Finance = s.API.As("learner-1"), s.API.As("finance-1", "finance")
}

// newYear is the start of a January in Jakarta that is over a month away.
func newYear(s *shop.Shop) time.Time {
	return time.Date(s.Clock.Now().AddDate(0, 2, 0).Year()+1, time.January, 1, 0, 0, 0, 0, wib)
}

func monthOf(first time.Time) string {
	return "from=" + first.Format(time.DateOnly) + "&to=" + first.AddDate(0, 1, -1).Format(time.DateOnly)
}

func TestAMonthsReportSumsToTheJournals(t *testing.T) {
	t.Parallel()
	world := testkit.New(t)
	var shops []*shop.Shop
	for _, name := range shop.All {
		s := &shop.Shop{World: world, T: t}
		s.Simulator = s.AddSimulator(name)
		s.API = s.Another()
		shops = append(shops, s)
	}
	books := shops[0]
	books.Sell(shop.Seats)
	january := newYear(books)
	february := january.AddDate(0, 1, 0)
	for _, s := range shops {
		jumpTo(s, january.AddDate(0, 0, -3))
		s.Learner.Enroll(shop.Card()).Paid(t)
	}
	for i, s := range shops {
		jumpTo(s, january.AddDate(0, 0, 10*i))
		partly, wholly, disputed := s.Buy(), s.Buy(), s.Buy()
		s.Refund(partly, shop.Amount(shop.Part))
		s.Refund(wholly, shop.Everything)
		if slices.Contains(shop.Reversing, s.Simulator.Name) {
			require.NoError(t, s.Simulator.Reverse(testkit.Reference(disputed)))
		}
		s.Notify()
		s.API.As("learner-2").Enroll(s.OpenOrder()).Pending(t)
	}
	for _, s := range shops {
		jumpTo(s, february)
		s.Learner.Enroll(shop.Card()).Paid(t)
	}

	rows := readReport(books, monthOf(january))

	var journalled, reported []string
	for _, s := range shops {
		for _, e := range s.Simulator.Shared().Journal.Entries() {
			if !e.At.Before(january) && e.At.Before(february) {
				journalled = append(journalled, fmt.Sprintln(e.At.In(wib).Format(time.DateTime), s.Simulator.Name, e.Reference, e.Kind, e.Signed(), e.Signed()/100))
			}
		}
	}
	var total int64
	for _, r := range rows {
		reference := strings.TrimPrefix(r["provider_reference"], "'")
		reported = append(reported, fmt.Sprintln(r["time"], r["provider"], reference, r["kind"], r["amount_cents"], r["amount_rupiah"]))
		cents, err := strconv.ParseInt(r["amount_cents"], 10, 64)
		require.NoError(t, err)
		total += cents
	}
	assert.ElementsMatch(t, journalled, reported)
	assert.Equal(t, 3*(shop.Price-shop.Part), total)
	assert.True(t, slices.IsSorted(column(rows, "time")))
	assert.Len(t, readReport(books, ""), len(rows)+2*len(shops))
}

func TestHalfPastMidnightInJakartaOnNewYearsDayIsInJanuary(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		january := newYear(s)
		jumpTo(s, january.Add(-time.Second))
		old := s.Learner.Enroll(shop.Card()).Paid(t)
		jumpTo(s, january.Add(30*time.Minute))
		e := s.Learner.Enroll(shop.Card()).Paid(t)

		for month, id := range map[string]string{monthOf(january.AddDate(0, -1, 0)): old.ID, monthOf(january): e.ID} {
			assert.Equal(t, []string{id}, column(readReport(s, month), "enrollment_id"))
			list := testkit.OK[sekali.EnrollmentList](t, s.Finance.Send(http.MethodGet, "/api/enrollments?"+month, ""))
			require.Len(t, list.Data, 1)
			assert.Equal(t, id, list.Data[0].ID)
		}
		assert.Equal(t, january.Format(time.DateOnly)+" 00:30:00", readReport(s, monthOf(january))[0]["time"])
	})
}

func TestAFebruaryRefundLeavesJanuarysReportUnchanged(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		january := newYear(s)
		february := january.AddDate(0, 1, 0)
		jumpTo(s, january)
		e := s.Buy()
		closed := export(s, monthOf(january))
		require.Len(t, parseReport(s, closed, ','), 1)
		assert.Empty(t, readReport(s, monthOf(february)))

		jumpTo(s, february)
		s.Refund(e, sekali.RefundRequest{Reason: new("Changed their mind")})
		s.Notify()

		assert.Equal(t, string(closed), string(export(s, monthOf(january))))
		assert.Equal(t, []reportRow{{
			"time": february.Format(time.DateTime), "kind": "refund", "amount_cents": "-25000000", "currency": "IDR", "amount_rupiah": "-250000",
			"course_id": testkit.CourseID, "course_title": "Go from scratch", "learner_id": "learner-1",
			"method": "card", "provider": s.Simulator.Name, "provider_reference": testkit.Reference(e), "discount_cents": "0", "voucher_code": "",
			"enrollment_id": e.ID, "movement_id": markedIfDigits((*s.Read(e).Movements)[1].ID), "refund_reason": "Changed their mind", "refund_manual": "false",
			"recorded_at": february.Format(time.DateTime), "channel": "card",
		}}, readReport(s, monthOf(february)))
	})
}

func markedIfDigits(id string) string {
	if strings.Trim(id, "0123456789") == "" {
		return "'" + id
	}
	return id
}

func TestReportKeepsTextAsTextAndAmountsAsNumbers(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		s.API.Sell(testkit.CourseID, sekali.CourseRequest{Title: "=1+1", PriceCents: shop.Price})
		e := s.API.As("108234567890123456789").Enroll(shop.Card()).Paid(t)
		for _, reason := range []string{"+62 812", "-50% promised", "@finance", "8808123456789012345"} {
			s.Refund(e, sekali.RefundRequest{AmountCents: new(shop.Part), Manual: new(true), Reason: &reason})
		}

		rows := readReport(s, "")

		assert.Equal(t, []string{"", "'+62 812", "'-50% promised", "'@finance", "'8808123456789012345"}, column(rows, "refund_reason"))
		assert.Equal(t, []string{"", "true", "true", "true", "true"}, column(rows, "refund_manual"))
		assert.Equal(t, []string{"250000", "-50000", "-50000", "-50000", "-50000"}, column(rows, "amount_rupiah"))
		assert.Equal(t, "'=1+1", rows[0]["course_title"])
		assert.Equal(t, "'108234567890123456789", rows[0]["learner_id"])
	})
}

func TestReportSuitsExcelWithIndonesianSettings(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		const title = `Café; "crème", 日本語`
		s.API.Sell(testkit.CourseID, sekali.CourseRequest{Title: title, PriceCents: shop.Price})
		s.Buy()

		file, marked := bytes.CutPrefix(export(s, "separator=semicolon&bom=true"), []byte{0xEF, 0xBB, 0xBF})

		assert.True(t, marked)
		rows := parseReport(s, file, ';')
		assert.Equal(t, []string{title}, column(rows, "course_title"))
		assert.Equal(t, rows, readReport(s, "separator=comma&bom=false"))
		for field, query := range map[string]string{"separator": "separator=tab", "bom": "bom=yes", "from": "from=January", "to": "from=2027-02-01&to=2027-01-31"} {
			s.Finance.Send(http.MethodGet, reportPath+"?"+query, "").Invalid(t, field)
		}
	})
}

// discounted issues a voucher that takes shop.Part off, and puts it on the order.
func discounted(s *shop.Shop, order sekali.EnrollmentRequest) sekali.EnrollmentRequest {
	created(s, s.API.As("admin-1", "admin"), "/api/vouchers", `{"code":"HEMAT20","percent_off":20}`)
	order.VoucherCode, order.AmountCents = new("HEMAT20"), shop.Price-shop.Part
	return order
}

// created posts a body under a new key.
func created(s *shop.Shop, by testkit.User, path, body string) {
	s.T.Helper()
	reply := by.Send(http.MethodPost, path, body, testkit.Header("Idempotency-Key", testkit.NewKey()))
	require.Equal(s.T, http.StatusCreated, reply.Status, reply)
}

func walletOf(s *shop.Shop, learner string) sekali.Wallet {
	s.T.Helper()
	return testkit.OK[sekali.Wallet](s.T, s.API.As(learner).Send(http.MethodGet, "/api/wallet", ""))
}

// mend has finance add "credits" or "debits" to a learner's wallet.
func mend(s *shop.Shop, learner, route string, cents int64) {
	s.T.Helper()
	created(s, s.Finance, "/api/wallets/"+walletOf(s, learner).Account+"/"+route, fmt.Sprintf(`{"amount_cents":%d,"reason":"By hand"}`, cents))
}

func balanceOrder() sekali.EnrollmentRequest {
	order := testkit.Order()
	order.PaymentMethod = &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeBalance}
	return order
}

func TestReportCountsADiscountOnce(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		e := s.Learner.Enroll(discounted(s, s.OpenOrder())).Pending(t)
		s.Pay(e, sim.Payment{})
		s.Notify()
		s.Pay(e, sim.Payment{Again: true})
		s.Notify()
		s.Refund(e, shop.Everything)

		rows := readReport(s, "")

		assert.Equal(t, []string{"payment", "payment", "refund"}, column(rows, "kind"))
		assert.Equal(t, []string{"5000000", "0", "0"}, column(rows, "discount_cents"))
		assert.Equal(t, "HEMAT20", rows[0]["voucher_code"])
	})
}

func TestReportHasPurchasesFromABalanceButNotItsCredits(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		mend(s, "learner-1", "credits", 2*shop.Price)
		s.Refund(s.Learner.Enroll(balanceOrder()).Paid(t), shop.Amount(shop.Part))

		rows := readReport(s, "")

		assert.Equal(t, []string{"250000", "-50000"}, column(rows, "amount_rupiah"))
		assert.Equal(t, []string{"balance", "balance"}, column(rows, "method"))
		assert.Equal(t, []string{"balance", "balance"}, column(rows, "provider"))
		assert.Equal(t, []string{"balance", "balance"}, column(rows, "channel"))
	})
}
