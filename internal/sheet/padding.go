package sheet

import (
	"encoding/xml"
	"io"
	"strings"
)

// maxPadding is the digits that a number of Excel's can have.
const maxPadding = 15

// padding has, for each cell style, the digits that its format fills with zeros, or 0.
// With the format 00000, a sheet stores 42 and shows the id 00042.
type padding []uint8

func (p *padding) read(styles io.Reader) error {
	formats := map[string]uint8{}
	return walk(styles, func(open []string, token xml.Token) error {
		element, starts := token.(xml.StartElement)
		if !starts || len(open) != 3 {
			return nil
		}
		switch id, code := attribute(element, "numFmtId"), attribute(element, "formatCode"); {
		case open[1] == "numFmts" && strings.Trim(code, "0") == "" && len(code) <= maxPadding:
			formats[id] = uint8(len(code))
		case open[1] == "cellXfs":
			*p = append(*p, formats[id])
		}
		return nil
	})
}

func (p padding) of(style int) int {
	if style < 0 || style >= len(p) {
		return 0
	}
	return int(p[style])
}
