// Package sheet reads and writes tables as CSV and XLSX.
//
// Reading takes a file as it was downloaded, or as Excel saved it again with
// Indonesian or English settings. It never guesses: an amount, a date or a row
// that could be read two ways is refused or left to the caller, and no row is
// dropped in silence. Every size is bounded, and nothing touches the disk.
package sheet

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/sekali-dev/sekali/internal/fault"
)

const (
	// MaxBytes bounds a file, and a workbook's contents after unzipping.
	MaxBytes = 64 << 20
	// MaxRows bounds the data rows.
	MaxRows = 500_000

	// maxRowNumber is Excel's last row. It bounds the empty rows.
	maxRowNumber = 1 << 20
	maxColumns   = 256
	maxCellBytes = 32 << 10
)

// Column is a column that the caller wants.
type Column struct {
	// Name is the header, and what refusals call the column.
	Name     string
	Optional bool
}

// Read calls visit for each data row of a CSV or XLSX file, in order, and
// returns visit's error or the first refusal. A refusal may come after rows
// were visited, and may be about one of them, so act only once Read succeeds.
func Read(file io.Reader, columns []Column, visit func(Row) error) error {
	source := bufio.NewReaderSize(&upload{file: file}, 64<<10)
	start, err := source.Peek(8)
	switch {
	case err != nil && err != io.EOF:
		return err
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return readXLSX(source, columns, visit)
	case bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return refuseFile("The file is an old .xls workbook, or has a password. Save it as .xlsx without a password, or as CSV, and send that.")
	case bytes.HasPrefix(start, []byte("%PDF-")):
		return refuseFile("The file is a PDF. Send the export as CSV or XLSX.")
	}
	return readCSV(source, columns, visit)
}

// upload ends a file at MaxBytes. It keeps its error, because a buffer reports
// one only once, and a later read must not take it for the end of the file.
type upload struct {
	file  io.Reader
	bytes int
	err   error
}

func (u *upload) Read(p []byte) (int, error) {
	if u.err != nil {
		return 0, u.err
	}
	n, err := u.file.Read(p)
	u.bytes += n
	switch {
	case u.bytes > MaxBytes:
		n, u.err = 0, fault.New(fault.BodyTooLarge, "The file is larger than %d MB. Send it in parts.", MaxBytes>>20)
	case err == io.EOF:
		u.err = err
	case err != nil:
		u.err = fmt.Errorf("read the file: %w", err)
	}
	return n, u.err
}
