package sheet

import (
	"io"

	"github.com/sekali-dev/sekali/internal/fault"
)

const maxSheets = 32

func readXLSX(file io.Reader, columns []Column, visit func(Row) error) error {
	zipped, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	t := table{columns: columns}
	err = guarded(func() error {
		book, err := openWorkbook(zipped)
		if err != nil {
			return err
		}
		t.sheet, t.header, err = findSheet(book, columns)
		return err
	})
	if err != nil {
		return err
	}
	return t.read(t.sheet.next, visit)
}

// findSheet returns the one visible sheet that has the header, or else the
// nearest miss for a header. To read the first of two would drop the other's rows.
func findSheet(book *workbook, columns []Column) (chosen *worksheet, best header, err error) {
	tabs := book.file.WorkBook.Sheets.Sheet
	if len(tabs) > maxSheets {
		return nil, best, refuseFile("The workbook has more than %d sheets. Send only the one with the table.", maxSheets)
	}
	for _, tab := range tabs {
		if tab.State == "hidden" || tab.State == "veryHidden" {
			continue
		}
		sheet, err := book.openSheet(tab.Name, tab.ID)
		if err != nil {
			return nil, best, err
		}
		switch found, err := findHeader(sheet.next, columns); {
		case err != nil:
			return nil, best, err
		case !best.complete():
			chosen, best = sheet, closer(best, found)
		case found.complete():
			return nil, best, refuseFile("The sheets %q and %q both have the table's columns. Send one sheet at a time.", clip(chosen.name), clip(tab.Name))
		}
	}
	return chosen, best, nil
}

// guarded turns the library's errors and panics into a refusal. The caller's
// visit never runs within it, so that a bug there is not blamed on the file.
func guarded(call func() error) (err error) {
	defer func() {
		if recover() != nil || err != nil && fault.CodeOf(err) == "" {
			err = damagedWorkbook()
		}
	}()
	return call()
}

func damagedWorkbook() error {
	return refuseFile("The file is not an XLSX workbook, or is damaged. Download it again, or save it from Excel as .xlsx or CSV, and send that.")
}

func workbookTooLarge() error {
	return fault.New(fault.BodyTooLarge, "The workbook is too large when unzipped: the limit is %d MB. Send it as CSV, or in parts.", MaxBytes>>20)
}
