package sheet

import (
	"encoding/xml"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// note says what a cell holds, where its raw value does not. There are millions.
type note struct {
	// cell is row*maxColumns + place.
	cell int32
	// value is a shared string's index, or one of the constants.
	value int32
}

const (
	numberCell = -1 - iota
	trueCell
	falseCell
	// paddedCell less the digits is a number that is shown with leading zeros.
	paddedCell
)

// survey is a pass over a sheet's XML before the row iterator's. The iterator
// gives the number 1.234 and the text "1.234" alike, takes broken XML for the
// end of the sheet, and pads a row out to any column that a cell claims.
type survey struct {
	shared  *sharedStrings
	padding padding
	notes   []note

	row, column int
	kind, style string

	filledRows, lastFilledRow int
	sharedBytes               int
}

func (s *survey) token(open []string, token xml.Token) error {
	if len(open) < 3 || open[1] != "sheetData" {
		return nil
	}
	switch token := token.(type) {
	case xml.StartElement:
		switch token.Name.Local {
		case "row":
			return s.startRow(attribute(token, "r"))
		case "c":
			s.kind, s.style = attribute(token, "t"), attribute(token, "s")
			return s.startCell(attribute(token, "r"))
		case "v", "is", "f":
			return s.fillCell()
		}
	case xml.CharData:
		if open[len(open)-1] == "v" {
			return s.noteValue(token)
		}
	}
	return nil
}

func (s *survey) startRow(stated string) error {
	previous := s.row
	s.row, s.column = previous+1, 0
	if stated != "" {
		s.row, _ = strconv.Atoi(stated)
	}
	switch {
	case s.row > maxRowNumber:
		return tooManyRows()
	case s.row <= previous:
		return damagedWorkbook()
	}
	return nil
}

func (s *survey) startCell(stated string) error {
	previous := s.column
	s.column++
	if stated != "" {
		s.column, _, _ = excelize.CellNameToCoordinates(stated)
	}
	if s.column <= previous {
		return damagedWorkbook()
	}
	return nil
}

// fillCell bounds the cells with content. Formatting alone may reach any column and row.
func (s *survey) fillCell() error {
	if s.row != s.lastFilledRow {
		s.filledRows, s.lastFilledRow = s.filledRows+1, s.row
	}
	switch {
	case s.column == 0:
		return damagedWorkbook()
	case s.column > maxColumns:
		return tooManyColumns(s.row)
	case s.filledRows > MaxRows+maxHeaderRow:
		return tooManyRows()
	}
	return nil
}

func (s *survey) noteValue(raw []byte) error {
	value := numberCell
	switch s.kind {
	case "", "n":
		if digits := s.padding.of(atoi(s.style)); digits > len(raw) && strings.Trim(string(raw), "0123456789") == "" {
			value = paddedCell - digits
		}
	case "b":
		if value = trueCell; string(raw) == "0" {
			value = falseCell
		}
	case "s":
		var err error
		if value, err = strconv.Atoi(trim(string(raw))); err != nil || value < 0 || value >= len(s.shared.starts) {
			return damagedWorkbook()
		}
		// One long text in a million cells is a bomb of another kind.
		if s.sharedBytes += len(s.shared.at(value)); s.sharedBytes > MaxBytes {
			return workbookTooLarge()
		}
	default:
		return nil
	}
	s.notes = append(s.notes, note{cell: int32(s.row*maxColumns + s.column - 1), value: int32(value)})
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
