package sheet

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// writeAndOpen returns the cells of a workbook of one row, as another library reads them.
func writeAndOpen(t *testing.T, raw bool, cells func(Writer)) []string {
	var file bytes.Buffer
	w := NewXLSX(&file)
	cells(w)
	require.NoError(t, w.EndRow())
	require.NoError(t, w.Close())
	book, err := excelize.OpenReader(&file)
	require.NoError(t, err)
	rows, err := book.GetRows(book.GetSheetName(0), excelize.Options{RawCellValue: raw})
	require.NoError(t, err)
	require.Len(t, rows, 1)
	return rows[0]
}

func TestWriteKeepsAWorkbooksTextAsItIs(t *testing.T) {
	texts := []string{"=1+1", "'quoted", "", "007", "12345678901234567890", " a\tb\r\nc ", `<c t="b">&amp;`, "日本語 🎓", "bell\a\uffff", "_x0041_", "_x0041_x0042_", "_x0041\a"}
	// The columns run on past Z.
	texts = append(texts, strings.Fields(strings.Repeat("a b c ", 20))...)

	assert.Equal(t, texts, writeAndOpen(t, false, func(w Writer) {
		for _, text := range texts {
			w.Text(text)
		}
	}))
}

func TestWriteGivesAWorkbookRealNumbersAndDates(t *testing.T) {
	cells := func(w Writer) {
		w.Number(1_000_000_000_000)
		w.Hundredths(-25_000_000)
		w.Hundredths(1250)
		w.Time(time.Date(2027, time.January, 1, 6, 0, 0, 999e6, time.FixedZone("WIB", 7*60*60)))
		w.Bool(true)
		w.Bool(false)
	}
	assert.Equal(t, []string{"1000000000000", "-250000", "12.50", "2027-01-01 06:00:00", "TRUE", "FALSE"}, writeAndOpen(t, false, cells))
	assert.Equal(t, "46388.25", writeAndOpen(t, true, cells)[3])
}

func TestWriteNeverCompletesAWorkbookBeyondASheetsLimits(t *testing.T) {
	long := NewXLSX(io.Discard)
	long.Text(strings.Repeat("x", writeMaxCellBytes+1))
	assert.ErrorContains(t, long.Close(), "cannot hold")

	tall := NewXLSX(io.Discard).(*writerXLSX)
	tall.row = WriteMaxRows
	require.NoError(t, tall.EndRow())
	require.ErrorContains(t, tall.EndRow(), "holds only")
	assert.Error(t, tall.Close())
}
