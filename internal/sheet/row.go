package sheet

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Row is one data row. It is valid only during the call that it is passed to.
// Its methods take an index into the columns that Read was given.
type Row struct {
	// Number is the row's number as a spreadsheet shows it.
	Number int

	cells []string
	table *table
}

// Has reports whether the file has the column.
func (r Row) Has(column int) bool { return r.table.header.places[column] != absent }

// Text returns the cell without the spaces and invisible marks around it, or ""
// for an optional column that the file lacks.
func (r Row) Text(column int) string {
	// Excel stores 0.1 as 0.10000000000000001, and shows 15 digits.
	if number, ok := r.number(column); ok && math.Abs(number) < 1e15 {
		shown, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'e', 14, 64), 64)
		return strconv.FormatFloat(shown, 'f', -1, 64)
	}
	// A kept cell would otherwise keep its whole line in memory.
	return strings.Clone(r.cell(column))
}

var scientific = regexp.MustCompile(`^\d([.,]\d+)?[Ee]\+\d+$`)

// asFormula is how a CSV file keeps Excel from dropping an id's zeros.
var asFormula = regexp.MustCompile(`^="([^"]*)"$`)

// ID is Text for an identifier. It refuses one that Excel took for a number and
// rounded, which would match nothing, or the wrong record.
func (r Row) ID(column int) (string, error) {
	text := r.Text(column)
	if formula := asFormula.FindStringSubmatch(text); formula != nil {
		return formula[1], nil
	}
	// An apostrophe does the same, in Sekali's own reports too.
	if id, marked := strings.CutPrefix(text, "'"); marked {
		return id, nil
	}
	if number, _ := r.number(column); math.Abs(number) >= 1e15 || scientific.MatchString(text) {
		return "", r.Refuse(column, "Excel has rounded this to a number, and digits are lost. Send the file as it was downloaded.")
	}
	return text, nil
}

func (r Row) cell(column int) string { return r.at(r.table.header.places[column]) }

// at takes what a short row leaves out as empty.
func (r Row) at(place int) string {
	if place == absent || place >= len(r.cells) {
		return ""
	}
	return trim(r.cells[place])
}

// IsNumber reports whether a workbook stores the cell as a number, as it does a date.
func (r Row) IsNumber(column int) bool {
	_, numeric := r.number(column)
	return numeric
}

// number returns the cell's value if a workbook stores it as a number.
func (r Row) number(column int) (float64, bool) {
	if r.table.sheet == nil || !r.Has(column) || !r.table.sheet.numeric[r.table.header.places[column]] {
		return 0, false
	}
	number, err := strconv.ParseFloat(r.cell(column), 64)
	return number, err == nil
}

func trim(text string) string { return strings.TrimFunc(text, invisible) }

// invisible covers the zero-width and direction marks that pasting leaves behind.
func invisible(r rune) bool {
	return r <= ' ' || r > '~' && (unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Cc))
}

// fold gives an amount or a time one spelling: lower case, with single plain
// spaces. A line break stays, because two lines are two values.
func fold(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r >= ' ' && invisible(r) })
	return strings.ToLower(strings.Join(words, " "))
}

// filled counts the cells up to the last that holds something.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && trim(cells[n-1]) == "" {
		n--
	}
	return n
}
