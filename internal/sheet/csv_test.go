package sheet_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/sheet"
)

func TestCSVAsPeopleSaveIt(t *testing.T) {
	for name, c := range map[string]struct{ file, want string }{
		"only a header":         {"Order ID,Amount", ""},
		"Excel's hint":          {"\ufeffsep=;\r\nOrder ID;Amount\r\nA;1,5\r\n", "2 A 150"},
		"CR endings":            {"Order ID,Amount\rA,1\r\rB,2", "2 A 100|4 B 200"},
		"tabs and empty cells":  {"\tOrder ID\tNote\tAmount\n\tA\t\t1\n", "2 A 100"},
		"a title with quotes":   {"Kelas \"Go\", April\n\"a\" b\nAmount of sales;3\nOrder ID;Amount\nA;1", "5 A 100"},
		"a wrapped header":      {"\"Order\r\nID\",Amount\nA,1", "2 A 100"},
		"a break within a cell": {"Order ID,Amount,Note\nA,1,\"x\r\n\r\ny\"\nB,2,", "2 A 100|3 B 200"},
		"spaces and marks":      {" ORDER-ID , amount\n\u200e007\u00a0, \"1,000\"", "2 007 100000"},
		"short rows":            {"Order ID,Amount,Time,Note\nA,1\nB,2,,x", "2 A 100|3 B 200"},
		"padded by Excel":       {"Order ID,Amount,,\nA,1,,\n,,,\nB,2", "2 A 100|4 B 200"},
		"a trailing separator":  {"Order ID,Amount\nA,1,\nB,2,", "2 A 100|3 B 200"},
		"pasted exports":        {"Order ID,Amount\nA,1\n\ufeffOrder ID,Amount\nB,2\nAmount,Note,Order ID\n3,,C", "2 A 100|4 B 200|6 C 300"},
		"other headers twice":   {"Note,Note,Order ID,Amount\n,,A,1", "2 A 100"},
	} {
		rows, err := read(c.file)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, strings.Join(rows, "|"), name)
	}
}

func TestCSVThatCannotBeTrustedIsRefused(t *testing.T) {
	const head = "Order ID,Amount,Status,Note\n"
	for name, c := range map[string]struct{ file, field, message string }{
		"a missing column":         {"Report, of, April, 2025\nOrder ID;Gross;Note\nA;1;", "Amount", `lacks the column "Amount". Row 2 has the headers "Order ID", "Gross", "Note".`},
		"two missing columns":      {"Report\nID;Gross\n", "Amount", `lacks the columns "Order ID", "Amount". Row 2 has the headers "ID", "Gross".`},
		"a header twice":           {"Order ID,Amount,AMOUNT\n", "Amount", `Row 1 has the header "Amount" twice`},
		"a header too far down":    {strings.Repeat("x\n", 100) + head, "Order ID", "lacks the columns"},
		"an empty amount":          {head + "A", "Amount", `Row 2, column "Amount": The amount is missing.`},
		"an unclosed quote":        {head + "A,1,,\n\nB,2,,\"x\nC,3,,\n", "file", "Row 4 has a stray or unclosed quote"},
		"a file cut within quotes": {head + `A,"250`, "file", "Row 2 has a stray or unclosed quote"},
		"a stray quote":            {head + "A,1,,5\" disk\n", "file", "Row 2 has a stray"},
		"two stray quotes":         {head + "A,1,,\"x\nB,2,,y\"\n", "file", "Row 2 has a quoted cell that seems to hold other rows"},
		"a shifted row":            {head + "A,250,000,paid,x\n", "file", "Row 2 has more cells"},
		"shifted into padding":     {"Order ID,Amount,\nA,1,500\n", "file", "Row 2 has more cells"},
		"shifted into an empty":    {head + "A,1,paid,\nB,250,500,paid,\n", "file", "Row 3 has more cells"},
		"the first row shifted":    {head + "A,7,1,paid,\nB,1,paid,\n", "file", "Row 2 has more cells"},
		"every row shifted":        {head + "A,250,500,paid,\nB,250,500,paid,\n", "file", "Row 2 has more cells"},
		"a decimal comma":          {head + "A,Rp250.000,50,paid,\n", "file", "Row 2 has more cells"},
		"a short row shifted":      {head + "A,250,000,paid\n", "Amount", "go on in the next cell"},
		"a long cell":              {head + strings.Repeat("x", 33<<10) + ",1", "Order ID", "longer than 32 KB"},
		"a long row":               {head + "A,1,,\"" + strings.Repeat("x\n", 300<<10), "file", "The row after row 1 is longer than 256 KB"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := read(c.file)
			assertRefused(t, err, fault.ValidationFailed, c.field, c.message)
		})
	}
}

// endless repeats a text, so that only a limit ends the reading.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at%len(e.text):])
	e.at += n
	return n, nil
}

func TestCSVLimits(t *testing.T) {
	for name, c := range map[string]struct {
		row, message string
		visits       int
	}{
		"rows":        {"A,1\n", "more than 500000 rows", sheet.MaxRows},
		"empty cells": {",\n", "rows", 0},
		"empty lines": {"\n", "rows", 0},
		"bytes":       {"A,1," + strings.Repeat("x", 1<<16-5) + "\n", "larger than 64 MB", 1023},
	} {
		t.Run(name, func(t *testing.T) {
			visits := 0
			file := io.MultiReader(strings.NewReader("Order ID,Amount,Note\n"), &endless{text: strings.Repeat(c.row, 100)})
			err := sheet.Read(file, columns, func(sheet.Row) error { visits++; return nil })
			assertRefused(t, err, fault.BodyTooLarge, "", c.message)
			assert.Equal(t, c.visits, visits)
		})
	}
}
