package sheet

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRowBytes bounds a row, and with it what an unclosed quote can gather. The
// header must also lie within that many bytes of the start.
const maxRowBytes = 256 << 10

// separatorLine is Excel's hint, which it does not show as a row.
var separatorLine = regexp.MustCompile(`^(?i)"?sep=([,;\t|])"?[,;\t ]*(?:\r\n|\r|\n)`)

func readCSV(file io.Reader, columns []Column, visit func(Row) error) error {
	text := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxRowBytes)
	start, err := text.Peek(maxRowBytes)
	if err != nil && err != io.EOF { //nolint:errorlint // An error that wraps io.EOF is a broken upload.
		return err
	}
	separators := ",;\t"
	if hint := separatorLine.FindSubmatch(start); hint != nil {
		separators, start = string(hint[1])+separators, start[len(hint[0]):]
		_, _ = text.Discard(len(hint[0])) // It was just peeked at.
	}

	// The separator is the one that yields the header. Counting them would be
	// misled by a title, or by decimal commas.
	var best header
	var separator rune
	for _, separator = range separators {
		// A row that fails under this separator only ends its turn.
		found, _ := findHeader(newRecords(bytes.NewReader(start), separator).nextLenient, columns)
		if best = closer(best, found); best.complete() {
			break
		}
	}
	if !best.complete() {
		if bytes.IndexByte(start, 0) >= 0 {
			return refuseFile("The file is not a CSV or XLSX file. Save it from Excel as .xlsx or as CSV UTF-8, and send that.")
		}
		return best.check(columns)
	}

	rows := newRecords(text, separator)
	t := table{columns: columns, shape: &shape{separator: string(separator)}}
	if t.header, err = findHeader(rows.nextLenient, columns); err != nil {
		return err
	}
	return t.read(rows.next, visit)
}

// records numbers a CSV file's rows as a spreadsheet does: an empty line is a
// row, and a line break within quotes is not.
type records struct {
	text     *lines
	csv      *csv.Reader
	row      int
	lastLine int
}

func newRecords(text io.Reader, separator rune) *records {
	r := &records{text: &lines{text: text}}
	r.csv = csv.NewReader(r.text)
	r.csv.Comma = separator
	r.csv.FieldsPerRecord = -1
	r.csv.ReuseRecord = true
	r.csv.TrimLeadingSpace = separator != '\t'
	return r
}

func (r *records) next() (int, []string, error) {
	row, cells, err := r.record()
	if _, ok := errors.AsType[*csv.ParseError](err); ok {
		err = refuseFile(`Row %d has a stray or unclosed quote ("). Remove it, or put the cell in quotes and double it.`, row)
	}
	return row, cells, err
}

// nextLenient is for the rows above the header, where a title may have any quotes.
func (r *records) nextLenient() (int, []string, error) {
	row, cells, err := r.record()
	if _, ok := errors.AsType[*csv.ParseError](err); ok {
		return row, []string{}, nil
	}
	return row, cells, err
}

func (r *records) record() (int, []string, error) {
	r.text.rowBytes = 0
	cells, err := r.csv.Read()
	var first, last int
	switch syntax, malformed := errors.AsType[*csv.ParseError](err); {
	case err == io.EOF:
		return 0, nil, nil
	case malformed && r.text.err == nil:
		first, last = syntax.StartLine, syntax.Line
	case errors.Is(r.text.err, errLongRow) && err != nil:
		return 0, nil, refuseFile(`The row after row %d is longer than %d KB, or has an unclosed quote (").`, r.row, maxRowBytes>>10)
	case err != nil:
		return 0, nil, r.text.err
	default:
		first, _ = r.csv.FieldPos(0)
		last, _ = r.csv.FieldPos(len(cells) - 1)
		last += strings.Count(cells[len(cells)-1], "\n")
	}
	r.row += first - r.lastLine
	r.lastLine = last
	return r.row, cells, err
}

var errLongRow = errors.New("the row is too long")

// lines supplies what encoding/csv lacks: a lone CR as a line ending, and bounds.
type lines struct {
	text     io.Reader
	afterCR  bool
	count    int
	rowBytes int
	// err is why the text stopped short, if it did.
	err error
}

func (l *lines) Read(p []byte) (int, error) {
	switch {
	case l.rowBytes > maxRowBytes:
		l.err = errLongRow
	case l.count > 2*maxRowNumber: // Twice, to leave room for line breaks within cells.
		l.err = tooManyRows()
	}
	if l.err != nil {
		return 0, l.err
	}
	n, err := l.text.Read(p)
	if err != io.EOF {
		l.err = err
	}
	kept := p[:0]
	for _, b := range p[:n] {
		switch {
		case b == '\n' && l.afterCR:
		case b == '\n' || b == '\r':
			kept = append(kept, '\n')
			l.count++
		default:
			kept = append(kept, b)
			l.rowBytes++
		}
		l.afterCR = b == '\r'
	}
	return len(kept), err
}
