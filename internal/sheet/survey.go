package sheet

import (
	"bytes"
	"encoding/xml"
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// cellSet holds a bit for each cell, by row number and place in the row.
type cellSet [][maxColumns / 64]uint64

func (s cellSet) has(row, place int) bool {
	return row < len(s) && s[row][place/64]&(1<<(place%64)) != 0
}

func (s *cellSet) add(row, place int) {
	for len(*s) <= row {
		*s = append(*s, [maxColumns / 64]uint64{})
	}
	(*s)[row][place/64] |= 1 << (place % 64)
}

// survey returns the cells of a sheet that are numbers. The row iterator gives
// the number 1.234 and the text "1.234" alike, and takes broken XML for the end
// of the sheet, so this pass also refuses what it would misread or choke on.
func survey(content []byte) (cellSet, error) {
	var numbers cellSet
	var row, column int
	var kind string
	decoder := xml.NewDecoder(bytes.NewReader(content))
	for {
		token, err := decoder.Token()
		if err == io.EOF {
			return numbers, nil
		} else if err != nil {
			return nil, err
		}
		element, _ := token.(xml.StartElement)
		switch element.Name.Local {
		case "row":
			previous := row
			row, column = row+1, 0
			if stated := attribute(element, "r"); stated != "" {
				row, _ = strconv.Atoi(stated)
			}
			if row > maxRowNumber {
				return nil, tooManyRows()
			} else if row <= previous {
				return nil, damagedWorkbook()
			}
		case "c":
			previous := column
			column, kind = column+1, attribute(element, "t")
			if stated := attribute(element, "r"); stated != "" {
				column, _, _ = excelize.CellNameToCoordinates(stated)
			}
			if column <= previous {
				return nil, damagedWorkbook()
			}
		case "v", "is", "f":
			if column > maxColumns {
				return nil, tooManyColumns(row)
			}
			if column > 0 && (kind == "" || kind == "n") {
				numbers.add(row, column-1)
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
