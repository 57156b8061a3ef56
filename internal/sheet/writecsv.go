package sheet

import (
	"bufio"
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"time"
)

// Format fits a CSV file to the spreadsheet that will open it.
type Format struct {
	// Semicolons separate the cells, for locales whose decimal mark is the comma.
	Semicolons bool
	// BOM starts the file with the mark by which Excel knows UTF-8.
	BOM bool
}

// writeMarked matches what a spreadsheet would run as a formula, or turn into a number
// or a date and so lose digits of. Text that starts with an apostrophe is matched
// too, so that dropping one leading apostrophe always gives the original back.
var writeMarked = regexp.MustCompile(`^(?:['\t\r\n]|[\s\pZ]*[=+\-@＝＋－＠]|[ (.,]*\d[\d .,:/-]*(?:[eE][+-]?\d+)?[ %)]*$)`)

type writerCSV struct {
	csv         *csv.Writer
	decimalMark string
	row         []string
}

// NewCSV returns a Writer of CSV.
func NewCSV(w io.Writer, format Format) Writer {
	// The CSV writer adopts this buffer, which keeps its first error for later calls.
	buffer := bufio.NewWriterSize(w, writeBufferBytes)
	if format.BOM {
		_, _ = buffer.WriteString("\ufeff")
	}
	file := &writerCSV{csv: csv.NewWriter(buffer), decimalMark: "."}
	if format.Semicolons {
		file.csv.Comma, file.decimalMark = ';', ","
	}
	return file
}

// Text puts an apostrophe before what would be misread. Quoting does not prevent that.
func (w *writerCSV) Text(s string) {
	if writeMarked.MatchString(s) {
		s = "'" + s
	}
	w.add(s)
}

func (w *writerCSV) Number(n int64)     { w.add(strconv.FormatInt(n, 10)) }
func (w *writerCSV) Hundredths(n int64) { w.add(writeHundredths(n, w.decimalMark)) }
func (w *writerCSV) Time(t time.Time)   { w.add(t.Format(time.DateTime)) }
func (w *writerCSV) Bool(b bool)        { w.add(strconv.FormatBool(b)) }
func (w *writerCSV) add(cell string)    { w.row = append(w.row, cell) }

func (w *writerCSV) EndRow() error {
	err := w.csv.Write(w.row)
	w.row = w.row[:0]
	return err
}

func (w *writerCSV) Close() error {
	w.csv.Flush()
	return w.csv.Error()
}

// Abandon ends the file with a line of one cell, which a person sees and a strict
// parser refuses.
func (w *writerCSV) Abandon(reason string) {
	_ = w.csv.Write([]string{reason})
	_ = w.Close()
}
