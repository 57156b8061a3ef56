package report

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/sekali-dev/sekali/internal/money"
)

const (
	// Incomplete is the last line of a file whose export failed.
	Incomplete = "INCOMPLETE: the export failed here and rows are missing. Download the report again."

	byteOrderMark = "\ufeff"
	bufferBytes   = 32 << 10
)

// Format fits a file to the spreadsheet that will open it.
type Format struct {
	// Semicolons separate the cells, for locales whose decimal mark is the comma.
	Semicolons bool
	// BOM starts the file with the mark by which Excel knows UTF-8.
	BOM bool
}

// rupiah is empty for another currency. We never ask for a fraction of a rupiah,
// but one that a provider reports is not rounded away.
func (f Format) rupiah(m money.Money) string {
	if m.Currency != money.IDR {
		return ""
	}
	if m.Cents%money.CentsPerRupiah == 0 {
		return number(m.Cents / money.CentsPerRupiah)
	}
	sign, mark, cents := "", ".", m.Cents
	if cents < 0 {
		sign, cents = "-", -cents
	}
	if f.Semicolons {
		mark = ","
	}
	return fmt.Sprintf("%s%d%s%02d", sign, cents/money.CentsPerRupiah, mark, cents%money.CentsPerRupiah)
}

func number(n int64) string { return strconv.FormatInt(n, 10) }

// misread matches what a spreadsheet would run as a formula, or turn into a number
// or a date and so lose digits of. Text that starts with an apostrophe is matched
// too, so that dropping one leading apostrophe always gives the original back.
var misread = regexp.MustCompile(`^(?:['\t\r\n]|[\s\pZ]*[=+\-@＝＋－＠]|[ (.,]*\d[\d .,:/-]*(?:[eE][+-]?\d+)?[ %)]*$)`)

// text returns a cell that a spreadsheet leaves as text. Quoting does not do that.
func text(s string) string {
	if misread.MatchString(s) {
		return "'" + s
	}
	return s
}

// sheet is a CSV file being written.
type sheet struct{ csv *csv.Writer }

func newSheet(w io.Writer, format Format) sheet {
	// The CSV writer adopts this buffer, which keeps its first error for later calls.
	buffer := bufio.NewWriterSize(w, bufferBytes)
	if format.BOM {
		_, _ = buffer.WriteString(byteOrderMark)
	}
	s := sheet{csv.NewWriter(buffer)}
	if format.Semicolons {
		s.csv.Comma = ';'
	}
	return s
}

func (s sheet) write(cells []string) error { return s.csv.Write(cells) }

func (s sheet) flush() error {
	s.csv.Flush()
	return s.csv.Error()
}

// abandon ends the file with a line of one cell, which a person sees and a strict
// parser refuses. It has no effect if writing is what failed.
func (s sheet) abandon() {
	_ = s.write([]string{Incomplete})
	_ = s.flush()
}
