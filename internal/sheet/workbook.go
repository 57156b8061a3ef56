package sheet

import (
	"encoding/xml"
	"errors"
	"io"
	"path"
	"runtime"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	// maxElementBytes bounds the XML of a row, or of a shared string.
	maxElementBytes = 1 << 20
	maxDepth        = 32
)

// workbook is an open XLSX file.
type workbook struct {
	file     *excelize.File
	shared   sharedStrings
	padding  padding
	from1904 bool
}

func openWorkbook(zipped []byte) (*workbook, error) {
	// Some programs do not compress a workbook. Left to its own pace, the
	// collector would let the heap grow to twice the copies made of it here.
	collect := func() {}
	if len(zipped) > MaxBytes/4 {
		collect = runtime.GC
	}
	collect()
	archive, err := openArchive(zipped)
	if err != nil {
		return nil, err
	}
	book := &workbook{}
	needed, err := slim(archive, book)
	if err != nil {
		return nil, err
	}
	collect()
	// With equal limits no part goes to a temporary file, so there is nothing to close.
	book.file, err = excelize.OpenReader(needed, excelize.Options{UnzipSizeLimit: MaxBytes, UnzipXMLSizeLimit: MaxBytes, RawCellValue: true})
	if err != nil {
		return nil, err
	}
	properties, err := book.file.GetWorkbookProps()
	book.from1904 = properties.Date1904 != nil && *properties.Date1904
	return book, err
}

func (b *workbook) part(name string) []byte {
	stored, _ := b.file.Pkg.Load(name)
	content, _ := stored.([]byte)
	return content
}

// sheetPart returns the XML of the sheet with a relationship's id.
func (b *workbook) sheetPart(id string) ([]byte, error) {
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		}
	}
	if err := xml.Unmarshal(b.part(linksPart), &links); err != nil {
		return nil, err
	}
	for _, link := range links.Relationship {
		name, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		if content := b.part(name); link.ID == id && len(content) > 0 {
			return content, nil
		}
	}
	return nil, damagedWorkbook()
}

// walk passes each token of a part to visit, with the names of the open elements.
func walk(content io.Reader, visit func(open []string, token xml.Token) error) error {
	budget := &io.LimitedReader{R: content, N: maxElementBytes}
	decoder := xml.NewDecoder(budget)
	var open []string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && budget.N > 0 {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if open = append(open, token.Name.Local); len(open) > maxDepth {
				return damagedWorkbook()
			}
			// A row is the third level: worksheet, sheetData, row.
			if len(open) <= 3 {
				budget.N = maxElementBytes
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		}
		if err := visit(open, token); err != nil {
			return err
		}
	}
}
