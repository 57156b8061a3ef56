package sheet_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sekali-dev/sekali/internal/sheet"
)

const (
	order = iota
	amount
	paidAt
)

var (
	columns = []sheet.Column{{Name: "Order ID"}, {Name: "Amount", Aliases: []string{"Jumlah", "Total"}}, {Name: "Time", Optional: true}}
	wib     = time.FixedZone("WIB", 7*3600)
)

// read describes each row as "number order cents", followed by its times.
func read[File string | []byte](file File) ([]string, error) {
	var rows []string
	err := sheet.Read(bytes.NewReader([]byte(file)), columns, func(row sheet.Row) error {
		cents, err := row.Cents(amount)
		if err != nil {
			return err
		}
		times, err := row.Times(paidAt, wib)
		rows = append(rows, strings.TrimSpace(fmt.Sprintf("%d %s %d %s", row.Number, row.Text(order), cents, show(times))))
		return err
	})
	return rows, err
}

func show(times []time.Time) string {
	var shown []string
	for _, t := range times {
		shown = append(shown, t.Format("2006-01-02 15:04:05.999"))
	}
	return strings.Join(shown, " or ")
}

func TestBothFormatsGiveTheSameRows(t *testing.T) {
	want := []string{"4 007 25000000 2025-04-30 14:30:00", "6 B 123400"}
	rows, err := read("\ufeffLaporan, April\r\n\r\nTIME;amount;order_id\r\n30/04/2025 14.30;Rp250.000,00;007\r\n;;\r\n;1.234;B\r\n")
	require.NoError(t, err)
	assert.Equal(t, want, rows)

	book := excelize.NewFile()
	for cell, row := range map[string][]any{
		"A1": {"Laporan, April"},
		"A3": {"TIME", "amount", "order_id"},
		"A4": {time.Date(2025, 4, 30, 14, 30, 0, 0, time.UTC), 250000, "007"},
		"A6": {nil, "1.234", "B"},
	} {
		require.NoError(t, book.SetSheetRow("Sheet1", cell, &row))
	}
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	rows, err = read(file.Bytes())
	require.NoError(t, err)
	assert.Equal(t, want, rows)
}
