package sheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// WriteMaxRows is what a sheet of a workbook holds, its header included.
	WriteMaxRows = 1 << 20
	// writeMaxCellBytes is Excel's limit in characters, of which none is under a byte.
	writeMaxCellBytes = 32767
	// writeUnixDay is 1 January 1970 as a spreadsheet counts days.
	writeUnixDay = 25569
)

// writeCoded matches what XML cannot hold, and the underscore of text that reads
// like the code for such a character.
var writeCoded = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|_x[[:xdigit:]]{4}`)

// writerXLSX compresses each row as it comes. Excelize's stream writer sends nothing
// until the last row, and meanwhile needs a temporary file or all of them in memory.
type writerXLSX struct {
	out     *bufio.Writer
	archive *zip.Writer
	sheet   io.Writer
	cells   bytes.Buffer
	// row counts from 1, and column from 0.
	row, column int
	err         error
}

// TypeXLSX is a workbook's media type.
const TypeXLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

// NewXLSX returns a Writer of a workbook with one sheet, whose first row is a header.
// The file holds no time of its own, so the same cells give the same bytes.
func NewXLSX(out io.Writer) Writer {
	w := &writerXLSX{out: bufio.NewWriterSize(out, writeBufferBytes), row: 1}
	w.archive = zip.NewWriter(w.out)
	for _, part := range writeParts {
		w.begin(part.path, writeProlog+part.xml)
	}
	w.begin(writeSheetPath, writeSheetStart)
	return w
}

func (w *writerXLSX) begin(path, text string) {
	if w.err == nil {
		// The date is the first that the format has: its zero is no date at all.
		w.sheet, w.err = w.archive.CreateHeader(&zip.FileHeader{Name: path, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
	}
	w.send(text)
}

func (w *writerXLSX) send(text string) {
	if w.err == nil {
		_, w.err = io.WriteString(w.sheet, text)
	}
}

// Text needs no mark: a cell is a formula only if the file says that it is.
func (w *writerXLSX) Text(s string) {
	if s == "" {
		w.column++
		return
	}
	if len(s) > writeMaxCellBytes {
		w.err = cmp.Or(w.err, fmt.Errorf("row %d has text of over %d bytes, which a cell cannot hold", w.row, writeMaxCellBytes))
	}
	if writeCoded.MatchString(s) {
		s = writeCoded.ReplaceAllStringFunc(s, func(match string) string {
			characters := []rune(match)
			return fmt.Sprintf("_x%04X_%s", characters[0], string(characters[1:]))
		})
	}
	w.open(writeAsText)
	w.cells.WriteString(`<is><t xml:space="preserve">`)
	// A Buffer never fails.
	_ = xml.EscapeText(&w.cells, []byte(s))
	w.cells.WriteString(`</t></is></c>`)
}

func (w *writerXLSX) Number(n int64) { w.value(writeAsWhole, strconv.FormatInt(n, 10)) }

func (w *writerXLSX) Hundredths(n int64) {
	number, attributes := writeHundredths(n, "."), writeAsWhole
	if strings.Contains(number, ".") {
		attributes = writeAsDecimal
	}
	w.value(attributes, number)
}

func (w *writerXLSX) Time(t time.Time) {
	_, offset := t.Zone()
	days := writeUnixDay + float64(t.Unix()+int64(offset))/(24*time.Hour).Seconds()
	w.value(writeAsTime, strconv.FormatFloat(days, 'f', -1, 64))
}

func (w *writerXLSX) Bool(b bool) {
	digit := "0"
	if b {
		digit = "1"
	}
	w.value(writeAsBool, digit)
}

func (w *writerXLSX) value(attributes, number string) {
	w.open(attributes)
	w.cells.WriteString(`<v>` + number + `</v></c>`)
}

// open starts the next cell.
func (w *writerXLSX) open(attributes string) {
	w.cells.WriteString(`<c r="` + writeColumnName(w.column) + strconv.Itoa(w.row) + `"` + attributes + `>`)
	w.column++
}

// writeColumnName runs from A to Z, and on from AA.
func writeColumnName(column int) string {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if column < len(letters) {
		return letters[column : column+1]
	}
	return writeColumnName(column/len(letters)-1) + writeColumnName(column%len(letters))
}

func (w *writerXLSX) EndRow() error {
	if w.row > WriteMaxRows {
		w.err = cmp.Or(w.err, fmt.Errorf("a sheet holds only %d rows", WriteMaxRows))
	}
	w.send(`<row r="` + strconv.Itoa(w.row) + `">` + w.cells.String() + `</row>`)
	w.cells.Reset()
	w.row, w.column = w.row+1, 0
	return w.err
}

func (w *writerXLSX) Close() error {
	if w.send(writeSheetEnd); w.err != nil {
		return w.err
	}
	if err := w.archive.Close(); err != nil {
		return err
	}
	return w.out.Flush()
}

// Abandon leaves the archive without its directory, so it does not open.
func (w *writerXLSX) Abandon(string) {}
