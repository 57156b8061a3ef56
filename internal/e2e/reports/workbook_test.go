package reports

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/report"
)

const workbookPath = "/api/reports/movements.xlsx"

func exportWorkbook(s *shop.Shop, query string) []byte {
	s.T.Helper()
	reply := s.Finance.Send(http.MethodGet, workbookPath+"?"+query, "")
	require.Equal(s.T, http.StatusOK, reply.Status, reply)
	assert.Equal(s.T, `attachment; filename="movements.xlsx"`, reply.Header.Get("Content-Disposition"))
	return reply.Body
}

func TestWorkbookShowsWhatTheCSVFileHasWithoutItsMarks(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		s.API.Sell(testkit.CourseID, sekali.CourseRequest{Title: `=1+1 <b> & "日本語"`, PriceCents: shop.Price})
		e := s.API.As("108234567890123456789").Enroll(shop.Card()).Paid(t)
		s.Refund(e, sekali.RefundRequest{AmountCents: new(shop.Part), Manual: new(true), Reason: new("+62 812")})
		fillMonth(t, s.World, 200)

		book, err := excelize.OpenReader(bytes.NewReader(exportWorkbook(s, "")))
		require.NoError(t, err)
		shown, err := book.GetRows(book.GetSheetName(0))
		require.NoError(t, err)

		rows := readReport(s, "")
		require.Len(t, shown, 1+len(rows))
		require.Len(t, shown[0], len(rows[0]))
		for i, row := range rows {
			row["refund_manual"] = strings.ToUpper(row["refund_manual"])
			for j, name := range shown[0] {
				require.Equal(t, strings.TrimPrefix(row[name], "'"), shown[1+i][j], "%s of row %d", name, i)
			}
		}
		// The last row is the refund. A cell of no type is a number.
		for column, want := range map[string]excelize.CellType{
			"A": excelize.CellTypeUnset, "C": excelize.CellTypeUnset, "E": excelize.CellTypeUnset, "L": excelize.CellTypeUnset, "R": excelize.CellTypeUnset,
			"G": excelize.CellTypeInlineString, "H": excelize.CellTypeInlineString, "P": excelize.CellTypeInlineString, "Q": excelize.CellTypeBool,
		} {
			got, err := book.GetCellType(book.GetSheetName(0), column+"203")
			require.NoError(t, err)
			assert.Equal(t, want, got, column)
		}
		s.Finance.Send(http.MethodGet, workbookPath+"?separator=comma", "").Invalid(t, "separator")
	})
}

func TestWorkbookThatFailsIsNeverWhole(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		fill(t, s.World, severalBatches)
		exceededTimeLimit := bson.M{"errorCode": 50}

		s.API.FailCommand("aggregate", 1, exceededTimeLimit, func() { s.Finance.Send(http.MethodGet, workbookPath, "").Unavailable(t) })
		s.API.FailCommand("getMore", 1, exceededTimeLimit, func() {
			assert.Error(t, s.Finance.Send(http.MethodGet, workbookPath, "").Err)
		})

		assert.Contains(t, s.Log(), `"level":"ERROR","msg":"report cut short"`)
	})
}

// The limit is tried here because a test cannot afford so many rows.
func BenchmarkFullWorkbook(b *testing.B) {
	w := testkit.New(b)
	api := w.Start()
	fillMonth(b, w, report.MaxWorkbookRows)
	for b.Loop() {
		var growth int64
		pieces, before := 0, liveHeap()
		body, done := streamFrom(b, api, workbookPath, tap{beforeWrite: func() {
			if pieces++; pieces%200 == 0 {
				growth = max(growth, liveHeap()-before)
			}
		}})
		size, err := io.Copy(io.Discard, body)
		require.NoError(b, err)
		testkit.Await(b, done)
		b.ReportMetric(float64(size)/1e6, "MB-file")
		b.ReportMetric(float64(growth)/1e6, "MB-heap-growth")
	}
	fill(b, w, 1)
	api.As("finance-1", "finance").Send(http.MethodGet, workbookPath, "").Invalid(b, "to")
}
