package sheet

import (
	"encoding/xml"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// maxSharedStrings is more than the cells that fit in MaxBytes could use.
const maxSharedStrings = 4 << 20

// sharedStrings holds a workbook's texts end to end. excelize would keep about
// 250 bytes for each, which doubles the memory of a statement full of ids.
type sharedStrings struct {
	text   strings.Builder
	starts []uint32
}

func (s *sharedStrings) read(content io.Reader) error {
	return walk(content, func(open []string, token xml.Token) error {
		switch token := token.(type) {
		case xml.StartElement:
			if len(s.starts) == maxSharedStrings {
				return workbookTooLarge()
			}
			if token.Name.Local == "si" {
				s.starts = append(s.starts, uint32(s.text.Len()))
			}
		case xml.CharData:
			// rPh holds a guide to pronunciation, which is no part of the text.
			if len(open) > 2 && open[len(open)-1] == "t" && open[2] != "rPh" {
				s.text.WriteString(unescape(string(token)))
			}
		}
		return nil
	})
}

func (s *sharedStrings) at(index int) string {
	if index+1 == len(s.starts) {
		return s.text.String()[s.starts[index]:]
	}
	return s.text.String()[s.starts[index]:s.starts[index+1]]
}

// escaped is how Excel writes a control character, such as _x000D_ for CR.
var escaped = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

func unescape(text string) string {
	return escaped.ReplaceAllStringFunc(text, func(match string) string {
		code, _ := strconv.ParseUint(match[2:6], 16, 16)
		return string(rune(code))
	})
}
