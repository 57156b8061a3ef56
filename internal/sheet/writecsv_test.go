package sheet

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// writeLine returns a CSV file of one row.
func writeLine(t *testing.T, format Format, cells func(Writer)) string {
	var file strings.Builder
	w := NewCSV(&file, format)
	cells(w)
	require.NoError(t, w.EndRow())
	require.NoError(t, w.Close())
	return file.String()
}

func TestWriteMarksOnlyTextThatASpreadsheetWouldMisread(t *testing.T) {
	cell := func(s string) string {
		row, err := csv.NewReader(strings.NewReader(writeLine(t, Format{}, func(w Writer) { w.Text(s); w.Number(1) }))).Read()
		require.NoError(t, err)
		return row[0]
	}
	for _, s := range []string{
		"=1+1", "+62812", "-5", "@home", "\tx", "\rx", "\nx", "  =1", "\u00a0=1", "＝1", "'quoted",
		"12345678901234567890", "007", "42", "12e5", "1.500", "1,5", ".5", "3-4", "12/12", "10:30", "50%", "(12)", "8808 1234 5678",
	} {
		assert.Equal(t, "'"+s, cell(s))
	}
	for _, s := range []string{"", "go-101", "3D design", "Café, \"crème\"", "a=b", "a\n=b", "pi_123", "6f1d2b9c-3a84-5e07-b5c1-92d7e4a0f863"} {
		assert.Equal(t, s, cell(s))
	}
}

func TestWriteKeepsHundredthsExact(t *testing.T) {
	amounts := func(w Writer) {
		for _, n := range []int64{-25_000_000, -5, 1250} {
			w.Hundredths(n)
		}
	}
	assert.Equal(t, "-250000,-0.05,12.50\n", writeLine(t, Format{}, amounts))
	assert.Equal(t, "-250000;-0,05;12,50\n", writeLine(t, Format{Semicolons: true}, amounts))
}
