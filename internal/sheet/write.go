package sheet

import (
	"fmt"
	"strconv"
	"time"
)

// writeBufferBytes is the size of the pieces in which a file is handed on.
const writeBufferBytes = 32 << 10

// Writer streams a table, a cell at a time. It hands nothing on until it has a
// full piece, and its memory does not grow with the table.
type Writer interface {
	// Text is never a formula, a number or a date to a spreadsheet.
	Text(s string)
	Number(n int64)
	// Hundredths writes n/100 exactly.
	Hundredths(n int64)
	// Time writes what a clock in t's zone shows, to the second.
	Time(t time.Time)
	Bool(b bool)
	// EndRow returns the first error so far.
	EndRow() error

	// Close completes the file.
	Close() error
	// Abandon ends the file so that nobody takes it for whole, with the reason if
	// the format has a place for one. It has no effect if writing is what failed.
	Abandon(reason string)
}

// writeHundredths leaves out a fraction of zero.
func writeHundredths(n int64, mark string) string {
	if n%100 == 0 {
		return strconv.FormatInt(n/100, 10)
	}
	sign := ""
	if n < 0 {
		sign, n = "-", -n
	}
	return fmt.Sprintf("%s%d%s%02d", sign, n/100, mark, n%100)
}
