package imports

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/importer"
)

var wib = time.FixedZone("WIB", 7*3600)

func TestOnePurchaseIsTheSameHoweverItWasSaved(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		m.imports("", header+"000123,0042,go-101,1250000,2025-04-30 09:30:00\n", 1, 0)
		require.Equal(t, "0042", m.order("000123").LearnerID)

		book := excelize.NewFile()
		require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]any{"Order ID", "Learner ID", "Course ID", "Amount", "Paid At"}))
		require.NoError(t, book.SetSheetRow("Sheet1", "A2", &[]any{"000123", 42, "go-101", 1250000, time.Date(2025, 4, 30, 9, 30, 0, 0, time.UTC)}))
		padded, err := book.NewStyle(&excelize.Style{CustomNumFmt: new("0000")})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sheet1", "B2", "B2", padded))
		workbook, err := book.WriteToBuffer()
		require.NoError(t, err)

		for _, file := range []string{
			workbook.String(),
			"\ufeffPenjualan\r\n\r\nPaid At;Amount;Note;Course ID;Learner ID;Order ID\r\n30/04/2025 09.30;Rp1.250.000,00;x; go-101 ;0042;000123\r\n;;;;;\r\n",
			"order_id,learner_id,course_id,amount,paid_at,email,currency\n" + `000123,0042,go-101,1250000.00,2025-04-30T02:30:00.000000Z,NULL,idr`,
			header + `"=""000123""","=""0042""",go-101,"1,250,000",4/30/2025 9:30 AM`,
			header + "'000123,'0042,go-101,1250000,1745980200",
			header + `000123.0,0042.00,go-101,1250000,"Wed, 30 Apr 2025 09:30:00 +0700"`,
		} {
			m.imports("", file, 0, 1)
		}
	})
}

func TestAmountsInOtherCurrencies(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		m.imports("", "order_id,learner_id,course_id,amount,paid_at,currency\nA,a,go-101,19.99,2025-01-01,usd\nB,b,go-101,\"2,500\",2025-01-01,JPY\nC,c,go-101,5,2025-01-01,\n", 3, 0)
		for order, want := range map[string]string{"A": "1999 USD", "B": "2500 JPY", "C": "500 IDR"} {
			e := m.order(order)
			assert.Equal(t, want, fmt.Sprint(e.AmountCents, " ", e.Currency))
		}
	})
}

func TestADateIsNeverGuessed(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		file := func(prefix string, dates ...string) string {
			rows := header
			for i, date := range dates {
				rows += fmt.Sprintf("%s%d,learner-1,go-101,1,%s\n", prefix, i, date)
			}
			return rows
		}
		const ambiguous = "2 paid_at: This date is ambiguous: it may be 3 April 2025 or 4 March 2025"
		m.requireErrors(m.fails("", file("a", "03/04/2025", "2025-04-25", "25 April 2025", "Apr 25 2025", "04/04/2025")), ambiguous)
		m.requireErrors(m.fails("", file("a", "03/04/2025", "25/04/2025", "04/25/2025")), ambiguous)
		m.requireErrors(m.fails("?date_order=mdy", file("a", "03/04/2025", "25/04/2025")), "3 paid_at: This is no date in the order mdy")
		m.post("?date_order=ymd", file("a", "03/04/2025")).Invalid(t, "date_order")

		april, march := time.Date(2025, 4, 3, 0, 0, 0, 0, wib), time.Date(2025, 3, 4, 0, 0, 0, 0, wib)
		for prefix, c := range map[string]struct {
			query, other string
			want         time.Time
		}{
			"a": {"?date_order=dmy", "01/02/2025", april}, "b": {"?date_order=MDY", "01/02/2025", march},
			"c": {"", "25/04/2025", april}, "d": {"", "4/25/25", march},
		} {
			m.imports(c.query, file(prefix, "03/04/2025", c.other), 2, 0)
			assert.WithinDuration(t, c.want, *m.order(prefix + "0").PaidAt, 0, prefix)
		}
	})
}

func TestEveryBadCellIsNamedAndNothingIsStored(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		errs := m.fails("", `order_id,learner_id,course_id,amount,paid_at,email,currency
good,a,go-101,1,2025-01-01,,
,NULL,go-102,free,31/02/2025,a.example.com,
1.23457E+17,key:platform,a@example.com,-5,,,
C,`+strings.Repeat("x", 256)+`,go-101,244299.50,2025-01-01,,
D,a,go-101,1,2025-01-01,,RUPIAHS
E,a,go-101,Rp250.000,2025-01-01,,USD
F,a,go-101,1,2099-01-01,,
G,a,go-101,49.990,2025-01-01,,USD
`)
		m.requireErrors(errs,
			"3 order_id: The id is missing", "3 learner_id: The id is missing", "3 amount: This is not an amount", "3 paid_at: This is not a date",
			"3 email: This is not an email", `3 course_id: There is no course "go-102"`,
			"4 order_id: Excel has rounded", `4 learner_id: An id that begins with "key:"`, "4 amount: The amount is negative", "4 paid_at: The date is missing",
			"4 course_id: This is no course's id", "5 learner_id: An id is one line", "5 amount: The amount has a fraction",
			"6 currency: This is not an ISO 4217 code", "7 amount: The amount is in rupiah", "8 paid_at: 1 January 2099 is in the future",
			"9 amount: In USD this may have three decimals")
		assert.NotContains(t, fmt.Sprint(m.Documents("imports")), "example.com")
		assert.Empty(t, m.Documents("imported_orders"))
	})
}

func TestAnIDThatAToolMadeUpIsRefusedUnlessMarkedAsText(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		m.requireErrors(m.fails("", header+"A,0,go-101,1,20250430\nB,#N/A,go-101,1,20250430\nNaN,None,go-101,1,20250430\n1.234,c,go-101,1,20250430\n"),
			"2 learner_id: Shops write 0 for a guest", "3 learner_id: The id is missing", "4 order_id: The id is missing", "4 learner_id: The id is missing",
			"5 order_id: This id seems to be a number")

		m.imports("", header+"'1.234,'0,go-101,1,20250430\n#1001,a,go-101,1,20250430\n", 2, 0)
		assert.Equal(t, "0", m.order("1.234").LearnerID)
		assert.WithinDuration(t, time.Date(2025, 4, 30, 0, 0, 0, 0, wib), *m.order("#1001").PaidAt, 0)
	})
}

func TestAFileThatExcelHalfConvertedIsRefused(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		workbook := func(rows ...[]any) string {
			book := excelize.NewFile()
			require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]any{"amount", "paid_at", "order_id", "learner_id", "course_id"}))
			for i, row := range rows {
				require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+2), new(append(row, fmt.Sprint("A", i), "a", testkit.CourseID))))
			}
			file, err := book.WriteToBuffer()
			require.NoError(t, err)
			return file.String()
		}
		converted, skipped := []any{250, time.Date(2025, 3, 4, 0, 0, 0, 0, time.UTC)}, []any{"1.250.000", "25/04/2025"}

		m.requireErrors(m.fails("?date_order=dmy", workbook(converted, skipped)), "2 paid_at: Excel seems to have swapped", "2 amount: Excel seems to have cut")

		// Excel would not have left the last row so.
		m.imports("", workbook(converted, skipped, []any{"250.000", time.Date(2025, 3, 13, 0, 0, 0, 0, time.UTC)}), 3, 0)
	})
}

func TestTheFirstErrorsAreListedAndAllAreCounted(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		// The first row's error is found last.
		file := strings.Replace(purchases("a", 150, "unknown"), "unknown,250000,2025", "go-101,250000,2099", 1)
		job := m.end(m.start("", file))

		require.Len(t, job.Errors, importer.MaxErrors)
		assert.Equal(t, []int{2, 101}, []int{job.Errors[0].Row, job.Errors[99].Row})
		assert.Equal(t, []any{int64(150), "The file has 150 errors. Nothing was stored."}, []any{job.ErrorCount, *job.Failure})
	})
}

func TestAFileThatIsNoTableOfPurchasesIsRefusedAtOnce(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		var courses []string
		for i := range importer.MaxCourses + 1 {
			courses = append(courses, fmt.Sprint("course-", i))
		}
		m.post("", "").Invalid(t, "file")
		m.post("", "%PDF-1.7").Invalid(t, "file")
		m.post("", "order_id,learner_id,course_id,amount\n").Invalid(t, "paid_at")
		m.post("", purchases("a", len(courses), courses...)).Invalid(t, "course_id")
		m.post("?dry_run=maybe", header).Invalid(t, "dry_run")
		// More rows than a writer holds come before the fault.
		m.post("", purchases("a", 20_001, testkit.CourseID)+"a,b,c,d,e,f\n").Invalid(t, "file")

		assert.Empty(t, m.Documents("job_input"))
		assert.Empty(t, testkit.OK[sekali.ImportList](t, m.admin.Send(http.MethodGet, "/api/imports", "")).Data)
		m.imports("", header, 0, 0)
	})
}
