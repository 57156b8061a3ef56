package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"io"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/sekali-dev/sekali/internal/fault"
)

const maxSheets = 32

func damagedWorkbook() error {
	return refuseFile("The file is not an XLSX workbook, or is damaged. Download it again, or save it from Excel as .xlsx or CSV, and send that.")
}

// guarded turns the library's errors and panics into a refusal. The caller's
// visit never runs within it, so that a bug there is not blamed on the file.
func guarded(call func() error) (err error) {
	defer func() {
		if recover() != nil || err != nil && fault.CodeOf(err) == "" {
			err = damagedWorkbook()
		}
	}()
	return call()
}

func readXLSX(file io.Reader, columns []Column, visit func(Row) error) error {
	zipped, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	t := table{columns: columns}
	var next rowSource
	err = guarded(func() error {
		book, err := openWorkbook(zipped)
		if err == nil {
			next, err = t.find(book)
		}
		return err
	})
	if err != nil {
		return err
	}
	return t.read(next, visit)
}

func openWorkbook(zipped []byte) (*excelize.File, error) {
	archive, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		return nil, err
	}
	var size uint64
	for _, part := range archive.File {
		if size += min(part.UncompressedSize64, MaxBytes+1); size > MaxBytes {
			return nil, fault.New(fault.BodyTooLarge, "The workbook is larger than %d MB when unzipped. Send it as CSV, or in parts.", MaxBytes>>20)
		}
	}
	// With equal limits no part goes to a temporary file, so there is nothing to close.
	return excelize.OpenReader(bytes.NewReader(zipped), excelize.Options{UnzipSizeLimit: MaxBytes, UnzipXMLSizeLimit: MaxBytes, RawCellValue: true})
}

// find settles on the one visible sheet that has the header, and returns its other rows.
func (t *table) find(book *excelize.File) (rowSource, error) {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	t.from1904 = properties.Date1904 != nil && *properties.Date1904
	if len(book.WorkBook.Sheets.Sheet) > maxSheets {
		return nil, refuseFile("The workbook has more than %d sheets. Send only the one with the table.", maxSheets)
	}
	var rest rowSource
	var chosen string
	for _, sheet := range book.WorkBook.Sheets.Sheet {
		if sheet.State == "hidden" || sheet.State == "veryHidden" {
			continue
		}
		content, err := sheetContent(book, sheet.ID)
		if err != nil {
			return nil, err
		}
		numbers, err := survey(content)
		if err != nil {
			return nil, err
		}
		next, err := sheetRows(book, sheet.Name)
		if err != nil {
			return nil, err
		}
		found, err := findHeader(next, t.columns)
		switch {
		case err != nil:
			return nil, err
		case !t.header.complete():
			t.header, t.numbers, rest, chosen = closer(t.header, found), numbers, next, sheet.Name
		case found.complete():
			return nil, refuseFile("The sheets %q and %q both have the table's columns. Send one sheet at a time.", clip(chosen), clip(sheet.Name))
		}
	}
	return rest, nil
}

func sheetContent(book *excelize.File, id string) ([]byte, error) {
	var list struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		}
	}
	part := func(name string) []byte {
		content, _ := book.Pkg.Load(name)
		data, _ := content.([]byte)
		return data
	}
	if err := xml.Unmarshal(part("xl/_rels/workbook.xml.rels"), &list); err != nil {
		return nil, err
	}
	for _, link := range list.Relationship {
		if link.ID == id {
			if name, absolute := strings.CutPrefix(link.Target, "/"); absolute {
				return part(name), nil
			}
			return part(path.Join("xl", link.Target)), nil
		}
	}
	return nil, damagedWorkbook()
}

func sheetRows(book *excelize.File, name string) (rowSource, error) {
	rows, err := book.Rows(name)
	number := 0
	return func() (_ int, cells []string, err error) {
		err = guarded(func() error {
			for cells == nil && rows.Next() {
				number++
				if cells, err = rows.Columns(); err != nil {
					return err
				}
			}
			return rows.Error()
		})
		return number, cells, err
	}, err
}
