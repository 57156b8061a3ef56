package sheet

import (
	"fmt"

	"github.com/sekali-dev/sekali/internal/fault"
)

// CellError is the refusal of one cell. It unwraps to a fault.Invalid of the column.
type CellError struct {
	Row    int
	Column string
	// Value is the start of what the cell holds.
	Value string
	// Message says what is wrong, without the row, the column or the value.
	Message string
}

func (e *CellError) Error() string { return e.Unwrap().Error() }

func (e *CellError) Unwrap() error {
	if e.Value == "" {
		return fault.Invalid(e.Column, "Row %d, column %q: %s", e.Row, e.Column, e.Message)
	}
	return fault.Invalid(e.Column, "Row %d, column %q, value %q: %s", e.Row, e.Column, e.Value, e.Message)
}

// Refuse returns a *CellError that names the row, the column and its value.
func (r Row) Refuse(column int, format string, args ...any) error {
	return &CellError{
		Row:     r.Number,
		Column:  r.table.columns[column].Name,
		Value:   clip(r.Text(column)),
		Message: fmt.Sprintf(format, args...),
	}
}

// refuseFile is for what no one column is to blame for.
func refuseFile(format string, args ...any) error {
	return fault.Invalid("file", format, args...)
}

func tooManyRows() error {
	return fault.New(fault.BodyTooLarge, "The file has more than %d rows. Send it in parts.", MaxRows)
}

func tooManyColumns(row int) error {
	return refuseFile("Row %d has more than %d columns. Delete those that are not needed.", row, maxColumns)
}

// clip keeps a message short whatever a cell holds.
func clip(text string) string {
	if start := fmt.Sprintf("%.60s", text); len(start) < len(text) {
		return start + "…"
	}
	return text
}
