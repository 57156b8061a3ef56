package sheet

import (
	"bytes"
	"fmt"

	"github.com/xuri/excelize/v2"
)

// worksheet supplies a sheet's rows: the iterator's raw values, completed by
// what the survey noted.
type worksheet struct {
	*workbook
	name  string
	rows  *excelize.Rows
	notes []note

	row int
	// numeric tells which cells of that row are numbers.
	numeric [maxColumns]bool
}

func (b *workbook) openSheet(name, id string) (*worksheet, error) {
	content, err := b.sheetPart(id)
	if err != nil {
		return nil, err
	}
	s := survey{shared: &b.shared, padding: b.padding}
	if err := walk(bytes.NewReader(content), s.token); err != nil {
		return nil, err
	}
	rows, err := b.file.Rows(name)
	return &worksheet{workbook: b, name: name, rows: rows, notes: s.notes}, err
}

func (w *worksheet) next() (number int, cells []string, err error) {
	err = guarded(func() error {
		for cells == nil && w.rows.Next() {
			w.row++
			if cells, err = w.rows.Columns(); err != nil {
				return err
			}
			cells = w.complete(cells)
		}
		if cells == nil && len(w.notes) > 0 {
			return damagedWorkbook() // The iterator stopped short of rows that the survey saw.
		}
		return w.rows.Error()
	})
	return w.row, cells, err
}

func (w *worksheet) complete(cells []string) []string {
	clear(w.numeric[:])
	for ; len(w.notes) > 0 && int(w.notes[0].cell/maxColumns) == w.row; w.notes = w.notes[1:] {
		place := int(w.notes[0].cell % maxColumns)
		for len(cells) <= place {
			cells = append(cells, "")
		}
		switch value := w.notes[0].value; {
		case value == numberCell:
			w.numeric[place] = true
		case value == trueCell:
			cells[place] = "TRUE"
		case value == falseCell:
			cells[place] = "FALSE"
		case value < paddedCell:
			cells[place] = fmt.Sprintf("%0*s", paddedCell-value, cells[place])
		default:
			cells[place] = w.shared.at(int(value))
		}
	}
	return cells
}
