package report

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/sheet"
)

const (
	// ExportTimeout bounds one export.
	ExportTimeout = 15 * time.Minute
	// MaxExports bounds the reads that one instance has MongoDB run beside payments.
	MaxExports = 2
	// MaxWorkbookRows is what a sheet holds under its header.
	MaxWorkbookRows = sheet.WriteMaxRows - 1

	// Incomplete is the last line of a CSV file whose export failed.
	Incomplete = "INCOMPLETE: the export failed here and rows are missing. Download the report again."
)

// CSV writes the movements, oldest first. It writes nothing until it has read the
// first of them. If it fails after that, the file's last line says so, provided
// that w still takes it.
func (r *Reports) CSV(ctx context.Context, w io.Writer, selection journal.Selection, format sheet.Format) error {
	return r.run(ctx, r.exports, ExportTimeout, func(ctx context.Context) error {
		return r.export(ctx, sheet.NewCSV(w, format), selection)
	})
}

// XLSX writes the same rows as a workbook. If they are too many, it writes nothing.
func (r *Reports) XLSX(ctx context.Context, w io.Writer, selection journal.Selection) error {
	return r.run(ctx, r.exports, ExportTimeout, func(ctx context.Context) error {
		rows, err := r.journal.Count(ctx, selection, MaxWorkbookRows+1)
		if err != nil {
			return err
		}
		if rows > MaxWorkbookRows {
			return fault.Invalid("to", "The period has more than the %d movements that a sheet holds. Ask for a shorter one, or for movements.csv.", MaxWorkbookRows)
		}
		return r.export(ctx, sheet.NewXLSX(w), selection)
	})
}

func (r *Reports) export(ctx context.Context, file sheet.Writer, selection journal.Selection) error {
	writeTexts(file, header...)
	begun, err := false, file.EndRow()
	if err == nil {
		err = r.journal.Read(ctx, selection, func(row journal.Row) (err error) {
			if row, err = r.complete(ctx, row, selection.Basis); err != nil {
				return err
			}
			begun = true
			return writeRow(file, row, r.zone)
		})
	}
	if err == nil {
		return file.Close()
	}
	if begun {
		file.Abandon(Incomplete)
	}
	return fmt.Errorf("export the movements: %w", err)
}

// complete adds what was learned after the row was stored, except on the basis
// that promises a file which never changes.
func (r *Reports) complete(ctx context.Context, row journal.Row, basis journal.Basis) (journal.Row, error) {
	if basis == journal.Recorded {
		return row, nil
	}
	return r.enrollments.CompleteRow(ctx, row)
}
