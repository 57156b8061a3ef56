package sheet

import (
	"regexp"
	"slices"
	"strings"
)

// shape catches the CSV rows that are well formed, yet not what was meant: those
// that a pair of stray quotes joined, or that an unquoted separator shifted.
type shape struct {
	separator string
	// firstRow is the first row at least as wide as the header.
	firstRow, firstWidth int
}

// splitNumber finds 250,000 or 250000,00 among cells joined by commas.
var splitNumber = regexp.MustCompile(`(?i)(^|,)[-( ]*(rp\.?|idr)?[-( ]*(\d{1,3},\d{3}(\.\d\d?)?|[\d.]+,(\d\d|-))\)?,`)

func (s *shape) check(row Row, h header) error {
	// A swallowed row brings its line break and its separators with it.
	for _, cell := range row.cells {
		if strings.Contains(cell, "\n") && strings.Count(cell, s.separator) >= max(slices.Max(h.places), 1) {
			return refuseFile(`Row %d has a quoted cell that seems to hold other rows. Remove the stray quote ("), or the cell's line breaks.`, row.Number)
		}
	}
	width := len(row.cells)
	if filled(row.cells) > len(h.names) {
		return s.refuseShifted(row.Number)
	}
	// A shift in a row whose last cell is empty adds only an empty cell. It
	// differs from a program's trailing separator in that other rows lack it.
	switch {
	case width < h.width:
	case s.firstRow == 0:
		s.firstRow, s.firstWidth = row.Number, width
		if width > h.width && s.separator == "," && splitNumber.MatchString(strings.Join(row.cells, ",")) {
			return s.refuseShifted(row.Number)
		}
	case width < s.firstWidth:
		return s.refuseShifted(s.firstRow)
	case width > s.firstWidth:
		return s.refuseShifted(row.Number)
	}
	return nil
}

func (s *shape) refuseShifted(row int) error {
	return refuseFile("Row %d has more cells than the header, so they may be under the wrong columns. Put quotes around a value that contains %q, or delete the extra cells, or give them a header.", row, s.separator)
}

// cutAtComma reports whether an amount such as 250,000 was split in a row whose
// width does not show it, because the row leaves out its last cells.
func (s *shape) cutAtComma(cell, next string) bool {
	return s != nil && s.separator == "," && (next == "000" || next == "000.00") && splitNumber.MatchString(cell+","+next+",")
}
