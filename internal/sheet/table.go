package sheet

import "slices"

// rowSource returns the next row and its number, and nil cells at the end.
type rowSource func() (number int, cells []string, err error)

// table turns the rows under a header into Rows, for both formats.
type table struct {
	columns []Column
	header  header

	// shape is set for a CSV file, and sheet for a workbook.
	shape *shape
	sheet *worksheet
}

func (t *table) read(next rowSource, visit func(Row) error) error {
	if err := t.start(t.header); err != nil {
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
			if err := t.start(again); err != nil {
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

// start takes up a header. A repeated one may have its columns in another order.
func (t *table) start(h header) error {
	t.header = h
	if t.shape != nil {
		t.shape.firstRow = 0
	}
	return h.check(t.columns)
}

// repeatedHeader finds where another export was pasted below the first.
func (t *table) repeatedHeader(row Row) (header, bool) {
	// Looking at one cell first spares nearly every row the full comparison.
	first := slices.IndexFunc(row.cells, func(cell string) bool { return trim(cell) != "" })
	if !slices.Contains(t.header.keys, headerKey(row.cells[first])) {
		return header{}, false
	}
	again := readHeader(row.Number, row.cells, t.columns)
	return again, again.complete()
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
