package sheet_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/sheet"
)

const (
	order = iota
	amount
	paidAt
)

var (
	columns = []sheet.Column{{Name: "Order ID"}, {Name: "Amount"}, {Name: "Time", Optional: true}}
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

func ignoreRow(sheet.Row) error { return nil }

func assertRefused(t *testing.T, err error, code fault.Code, field, message string) {
	t.Helper()
	refusal, ok := errors.AsType[*fault.Error](err)
	require.True(t, ok, "want a refusal with %q, got %v", message, err)
	assert.Equal(t, code, refusal.Code)
	assert.Contains(t, refusal.Message, message)
	if field != "" {
		assert.Contains(t, refusal.Fields, field)
	}
}

func TestOtherKindsOfFileAreToldWhatToSend(t *testing.T) {
	for file, message := range map[string]string{
		"":                                   "The file is empty",
		"\ufeff\r\n \r\n":                    "Send a CSV or XLSX file",
		"%PDF-1.7":                           "is a PDF",
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1":   "old .xls workbook, or has a password",
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHD": "not a CSV or XLSX file",
		"PK\x03\x04 cut short":               "damaged",
	} {
		_, err := read(file)
		assertRefused(t, err, fault.ValidationFailed, "file", message)
	}
}

func TestACellsRefusalKeepsItsPartsApart(t *testing.T) {
	long := strings.Repeat("é", 70)
	err := sheet.Read(strings.NewReader("order id,amount\n\n"+long+",1\n"), columns, func(row sheet.Row) error {
		assert.True(t, row.Has(amount))
		assert.False(t, row.Has(paidAt))
		assert.Empty(t, row.Text(paidAt))
		return row.Refuse(order, "No order has it in %s.", "April")
	})
	clipped := strings.Repeat("é", 60) + "…"
	assert.Equal(t, &sheet.CellError{Row: 3, Column: "Order ID", Value: clipped, Message: "No order has it in April."}, err)
	assertRefused(t, err, fault.ValidationFailed, "Order ID", `Row 3, column "Order ID", value "`+clipped+`": No order has it in April.`)
}

func TestAnIDThatExcelRoundedIsRefused(t *testing.T) {
	id := func(file []byte) (id string, err error) {
		err = sheet.Read(bytes.NewReader(file), columns, func(row sheet.Row) error {
			id, err = row.ID(order)
			return err
		})
		return id, err
	}
	for _, file := range [][]byte{[]byte("Order ID;Amount\n1,23457E+17;1"), bookOf(headerXML + rowXML("123456789012345000", "1"))} {
		_, err := id(file)
		assertRefused(t, err, fault.ValidationFailed, "Order ID", "digits are lost")
	}
	whole, err := id(bookOf(headerXML + rowXML("1.23456789012345E+14", "1")))
	require.NoError(t, err)
	assert.Equal(t, "123456789012345", whole)
}

func TestAFailedUploadIsNeverTakenForTheEndOfTheFile(t *testing.T) {
	rows := "Order ID,Amount\n" + strings.Repeat("A,250000\n", 50_000)
	for _, start := range []string{"", rows[:30], rows[:len(rows)-4], rows + `"open`, "PK\x03\x04 and so on"} {
		file := io.MultiReader(strings.NewReader(start), iotest.ErrReader(io.ErrUnexpectedEOF))
		err := sheet.Read(file, columns, func(row sheet.Row) error {
			require.Equal(t, "250000", row.Text(amount))
			return nil
		})
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
		assert.Empty(t, fault.CodeOf(err))
	}
}

func TestVisitsErrorsAndPanicsAreItsOwn(t *testing.T) {
	for _, file := range [][]byte{[]byte("Order ID,Amount\nA,1"), bookOf(headerXML + rowXML("1", "1"))} {
		assert.Equal(t, assert.AnError, sheet.Read(bytes.NewReader(file), columns, func(sheet.Row) error { return assert.AnError }))
		assert.PanicsWithValue(t, "bug", func() {
			_ = sheet.Read(bytes.NewReader(file), columns, func(sheet.Row) error { panic("bug") })
		})
	}
}
