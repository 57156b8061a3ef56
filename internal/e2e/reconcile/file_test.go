package reconcile

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/job"
	"github.com/sekali-dev/sekali/internal/reconcile"
	"github.com/sekali-dev/sekali/internal/sheet"
)

// asWorkbook saves an export as Excel would, with its amounts and times as numbers.
func asWorkbook(t *testing.T, export string) string {
	rows, err := csv.NewReader(strings.NewReader(export)).ReadAll()
	require.NoError(t, err)
	book := excelize.NewFile()
	for i, row := range rows {
		cells := make([]any, len(row))
		for j, text := range row {
			if number, err := strconv.ParseFloat(text, 64); err == nil {
				cells[j] = number
			} else if at, err := time.Parse(time.DateTime, text); err == nil {
				cells[j] = at
			} else {
				cells[j] = text
			}
		}
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+3), &cells))
	}
	var file bytes.Buffer
	require.NoError(t, book.Write(&file))
	return file.String()
}

func TestAnExportGivesOneResultHoweverItWasSaved(t *testing.T) {
	on(t, shop.OnlyMidtrans, func(t *testing.T, b *books) {
		sales := b.sell(2)
		b.Refund(sales[0], shop.Amount(shop.Part))
		b.Refund(sales[0], shop.Amount(shop.Part))
		export := b.statement(b.first, b.today())
		header, rows, _ := strings.Cut(export, "\n")
		firstPayment := strings.SplitAfter(rows[strings.LastIndex(rows[:strings.Index(rows, "settlement")], "\n")+1:], "\n")[0]
		indonesian := strings.NewReplacer(",", ";", "250000.00", "Rp250.000,00", "50000.00", "50.000", "settlement", "Settlement", "partial_refund", "Partial Refund", "\n", "\r\n",
			b.first.In(wib).Format(time.DateOnly), b.first.In(wib).Format("02/01/2006"))
		references := []any{testkit.Reference(sales[0]), testkit.Reference(sales[1])}

		for name, file := range map[string]string{
			"as downloaded":      export,
			"as a workbook":      asWorkbook(t, export),
			"by Excel":           "\ufeffTransactions\r\n\r\n" + indonesian.Replace(export) + ";;;;;;;;;\r\n",
			"with a total":       export + ",,,Total,400000,,,,,\n",
			"overlapping":        export + header + "\n" + firstPayment,
			"with least columns": fmt.Sprintf("amount\ttransaction status\torder id\n250000\tsettlement\t%s\n250000\tcapture\t%s\n-50000\tsuccess\t%[1]s\n-50000\trefund\t%[1]s\n", references...),
		} {
			t.Log(name)
			run := b.upload(file)
			b.expect(run, counts{matched: 4})
			assert.Equal(t, 2*shop.Price-2*shop.Part, run.Totals[0].GrossCents)
		}

		own := fmt.Sprintf("No. Pesanan;Jumlah;Status;Biaya;Amount\n%s;250.000;partial_refund;4.440;1\n%s;250.000;settlement;4.440;1\n", references...)
		run := b.finish(b.start(b.path(b.first, b.today())+"&order_id_column=No.+Pesanan&amount_column=jumlah&status_column=Status&fee_column=Biaya", own))
		b.expect(run, counts{matched: 2})
		assert.EqualValues(t, 888_000, *run.Totals[0].FeesCents)
	})
}

func TestARefusedRequestNamesItsCauseAndStoresNothing(t *testing.T) {
	on(t, shop.OnlyMidtrans, func(t *testing.T, b *books) {
		const header, row = "Order ID,Amount,Transaction status,Transaction time\n", "WC-1,250000,settlement,2027-01-05 09:30:00\n"
		path := b.path(b.first, b.first)
		for _, c := range []struct{ path, file, field, says string }{
			{path, "", "file", "export"},
			{path, "Order ID,Transaction status\nWC-1,settlement\n", "Amount", "Amount"},
			{path + "&fee_column=Biaya", header + row, "Biaya", "Biaya"},
			{path, header + row + "WC-2,dua ratus,settlement,\n", "Amount", "Row 3"},
			{path, header + "WC-2,250000,berhasil,\n", "Transaction status", "Row 2"},
			{path, header + "WC-2,250000,settlement,kemarin\n", "Transaction time", "Row 2"},
			{path, header + ",250000,settlement,\n", "Order ID", "Row 2"},
			// By this row, some of the file has been stored.
			{path, header + strings.Repeat(row, 20_001) + "WC-2,,settlement,\n" + strings.Repeat(row, 20_000), "Amount", "Row 20003"},
			{"/api/reconciliations?from=2027-01-01&to=2027-01-31", header, "provider", "required"},
			{"/api/reconciliations?provider=midtrans&to=2027-01-31", header, "from", "required"},
			{"/api/reconciliations?provider=midtrans&from=2027-01-01", header, "to", "required"},
			{"/api/reconciliations?provider=midtrans&from=2025-01-01&to=2027-01-31", header, "to", "366"},
		} {
			reply := b.post(c.path, c.file)
			reply.Invalid(t, c.field)
			assert.Contains(t, string(reply.Body), c.says)
		}
		b.post(strings.Replace(path, "midtrans", "xendit", 1), "").Refused(t, http.StatusConflict, "not_configured")
		b.post(path, header+strings.Repeat("a,1,expire\n", sheet.MaxRows+1)).Refused(t, http.StatusRequestEntityTooLarge, "body_too_large")
		b.Finance.Send(http.MethodPost, path, header, testkit.Header("Content-Type", "multipart/form-data; boundary=x")).
			Refused(t, http.StatusUnsupportedMediaType, "unsupported_media_type")

		for _, collection := range []string{reconcile.RunsCollection, job.InputCollection} {
			stored, err := b.DB.Collection(collection).CountDocuments(t.Context(), bson.M{})
			require.NoError(t, err)
			assert.Zero(t, stored, collection)
		}
	})
}

func TestAListTakesNoFile(t *testing.T) {
	on(t, listing, func(t *testing.T, b *books) {
		b.post(b.path(b.first, b.first), "Order ID,Amount,Transaction status\n").Invalid(t, "file")
	})
}

func TestALongFileIsCountedOnceThoughItsRepairsMustWait(t *testing.T) {
	on(t, shop.OnlyMidtrans, func(t *testing.T, b *books) {
		for i := range 5 {
			b.paySnap(testkit.Learner(i), "qris")
		}
		ours := b.statement(b.first, b.first)
		file := bytes.NewBufferString(ours)
		for i := range 2500 {
			fmt.Fprintf(file, ",WC-%d,QRIS,Payment,75000,settlement,tx-%[1]d,,,\n", i)
		}
		// The repeats are thousands of rows from what they repeat.
		file.WriteString(ours)
		b.API = b.Another(testkit.Setting("SEKALI_MIDTRANS_CALLS_PER_SECOND", "1"))

		run := b.work(b.start(b.path(b.first, b.first), file.String()))

		require.EqualValues(t, 1, run.Repaired)
		assert.Less(t, run.Progress.Done, run.Progress.Total)
		b.expect(b.finish(run), counts{repaired: 5, foreign: 2500})
	})
}
