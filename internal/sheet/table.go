package sheet

import "slices"

// rowSource returns the next row and its number, and nil cells at the end.
type rowSource func() (number int, cells []string, err error)

// table turns the rows under a header into Rows, for both formats.
type table struct {
	columns []Column
	header  header

	// shape is set for a CSV file, and the rest for a workbook.
	shape    *shape
	numbers  cellSet
	from1904 bool
}

func (t *table) read(next rowSource, visit func(Row) error) error {
	if err := t.header.check(t.columns); err != nil {
		return err
	}
	for count := 0; ; {
		number, cells, err := next()
		switch {
		case err != nil || cells == nil:
			return err
		case number > maxRowNumber:
			return tooManyRows()
		case filled(cells) == 0:
			continue
		}
		row := Row{Number: number, cells: cells, table: t}
		if again, ok := t.repeatedHeader(row); ok {
			if err := t.restart(again, len(cells)); err != nil {
				return err
			}
			continue
		}
		if count++; count > MaxRows {
			return tooManyRows()
		}
		if err := t.check(row); err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
}

// repeatedHeader finds where another export was pasted below the first.
func (t *table) repeatedHeader(row Row) (header, bool) {
	// Looking at one cell first spares nearly every row the full comparison.
	if key := headerKey(row.at(slices.Max(t.header.places))); key != "" && !slices.Contains(t.header.keys, key) {
		return header{}, false
	}
	again := readHeader(row.Number, row.cells, t.columns)
	return again, again.complete()
}

// restart follows a repeated header, whose columns may be in another order.
func (t *table) restart(again header, cells int) error {
	t.header = again
	if t.shape != nil {
		t.shape = &shape{separator: t.shape.separator, width: cells}
	}
	return again.check(t.columns)
}

func (t *table) check(row Row) error {
	if t.shape != nil {
		if err := t.shape.check(row, t.header); err != nil {
			return err
		}
	}
	for column := range t.columns {
		if len(row.cell(column)) > maxCellBytes {
			return row.Refuse(column, "The cell is longer than %d KB.", maxCellBytes>>10)
		}
	}
	return nil
}
