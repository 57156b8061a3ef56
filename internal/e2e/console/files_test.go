package console

import (
	"bytes"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/xenditsim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func workbookRows(p page) [][]string {
	t := p.b.t
	require.Contains(t, p.Header.Get("Content-Disposition"), `.xlsx"`)
	book, err := excelize.OpenReader(bytes.NewReader(p.Body))
	require.NoError(t, err)
	defer func() { assert.NoError(t, book.Close()) }()
	rows, err := book.GetRows(book.GetSheetName(0))
	require.NoError(t, err)
	return rows
}

func TestFilesGoUpAndComeDown(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Midtrans)
	e := o.unlistedSale()

	o.within("a statement, after a wrong file and none", func(t *testing.T) {
		start, typed := o.as("finance").open("/console/statements").click("Upload a Midtrans export"), o.statement()
		for _, file := range []string{"", "No.,Total\n" + strings.Repeat("1,250000\n", 200_000)} {
			wrong := maps.Clone(typed)
			wrong["file"] = file
			refused := start.submit(wrong).expect(http.StatusUnprocessableEntity)
			assert.NotEmpty(t, refused.wrong("file"), refused.text())
			assert.Equal(t, typed["to"], refused.form().values.Get("to"))
		}
		run := start.submit(typed).says("You can leave this page.")
		assert.Equal(t, "1", o.await(run).fact("Differences"))
		closed := run.reload().click("In the records, not in the statement").click("Close the difference").complete(withReason())
		closed.click("Done").says("No differences here.")
	})
	o.within("an import, after its dry runs", func(t *testing.T) {
		start, good := o.as("admin").open("/console/imports").click("Import a file"), "A-1,citra,go-101,\"Rp250.000\",03/04/2020\n"
		checked := o.await(start.submit(entries{"date_order": "dmy", "file": importHeader + good + "A-2,learner-d,go-999,250000,2020-01-31\nA-3,learner-e,go-101,a lot,2020-01-31\n"}))
		assert.Equal(t, "2", checked.says("Row 3 course_id", "Row 4 amount").fact("Errors"))
		checked = o.await(start.submit(entries{"date_order": "dmy", "file": importHeader + good})).says("nothing has been stored yet")
		require.False(t, o.hasAccess("citra"))

		press := checked.click("Import it now").form().fill(entries{"file": importHeader + good})
		assert.Equal(t, "1", o.await(press.submit()).says("The purchases are imported.").fact("New"))
		assert.Equal(t, "1", o.await(press.submit()).fact("Imported before"))
		require.Len(t, o.purchasesOf("citra"), 1)
		press.b.open(learnerURL("citra")).says("3 Apr 2020")
	})
	o.within("the month's movements", func(t *testing.T) {
		finance := o.as("finance")
		summary := finance.open("/console/summary")
		assert.Equal(t, "Rp250.000", summary.fact("Net"))
		csv := summary.click("Download CSV")
		assert.Equal(t, `attachment; filename="movements.csv"`, csv.Header.Get("Content-Disposition"))
		_, query, _ := strings.Cut(csv.url, "?")
		assert.Contains(t, string(csv.Body), e.ID)
		assert.Equal(t, o.call(http.MethodGet, "/api/reports/movements.csv?bom=true&"+query, "").Body, csv.Body)
		assert.Equal(t, o.call(http.MethodGet, "/api/reports/movements.csv?bom=true&separator=semicolon&"+query, "").Body, finance.with("Accept-Language", "id").open(csv.url).Body)
		assert.Contains(t, workbookRows(summary.click("Download for Excel"))[1], e.ID)

		refused := finance.get("/console/summary/movements.csv?from=never").expect(http.StatusUnprocessableEntity).says("That did not work")
		assert.Empty(t, refused.Header.Get("Content-Disposition"))
	})
	o.within("the codes of more vouchers than the API issues at once", func(t *testing.T) {
		issued := o.as("admin").open("/console/new/vouchers").complete(entries{"count": "1.001", "amount_off": "50.000", "max_uses": "1"})
		codes := map[string]bool{}
		for _, row := range workbookRows(issued.click("Download the codes"))[1:] {
			codes[row[0]] = true
			require.Equal(t, []string{"Rp50.000", "Usable", "0"}, row[1:])
		}
		assert.Len(t, codes, 1001)
	})
}

func TestAStatementIsPulledFromXendit(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Xendit)
	o.sale()
	o.Simulator.Shared().Books.Misstate(testkit.Reference(o.sale()), sim.Charge, shop.Part)
	o.Clock.Advance(xenditsim.ListLag)
	statements := o.as("finance").open("/console/statements").says("No statement has been checked yet.")
	assert.Empty(t, statements.click("Upload a Midtrans export").says("No such provider is set up").texts("form"))

	run := o.await(statements.click("Pull a statement").submit(o.period()))

	assert.Equal(t, []string{"1", "1"}, []string{run.fact("Matched"), run.fact("Differences")})
	difference := run.click("The amounts differ")
	assert.Equal(t, []string{"Rp50.000", "Rp250.000"}, []string{difference.fact("Payment"), difference.fact("In the records")})
}
