package sheet

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"strings"
)

const (
	maxParts = 10_000
	// maxIndexBytes bounds the list of sheets, which excelize decodes whole.
	maxIndexBytes = 2 << 20

	linksPart = "xl/_rels/workbook.xml.rels"
	// rootLinks replaces the file's own, which could name any part as that list.
	rootLinks = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Target="xl/workbook.xml"
		Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>`
)

// openArchive refuses by the sizes that a zip states, which archive/zip holds
// it to, before anything is unzipped.
func openArchive(zipped []byte) (*zip.Reader, error) {
	archive, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil || len(archive.File) > maxParts {
		return nil, damagedWorkbook()
	}
	var total uint64
	for _, part := range archive.File {
		if part.UncompressedSize64 > MaxBytes-total {
			return nil, workbookTooLarge()
		}
		total += part.UncompressedSize64
	}
	return archive, nil
}

// slim reads the shared strings and the padding, and zips again only what the row iterator needs.
// Given the upload, excelize would copy it twice, ignore a failed checksum, and
// decode styles, formulas and strings whole, at up to fifty times their size.
func slim(archive *zip.Reader, book *workbook) (io.Reader, error) {
	var zipped bytes.Buffer
	out := zip.NewWriter(&zipped)
	out.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	add := func(name string, content io.Reader) error {
		w, err := out.Create(name)
		if err == nil {
			_, err = io.Copy(w, content)
		}
		return err
	}
	for _, part := range archive.File {
		content, err := part.Open()
		if err != nil {
			return nil, err
		}
		name := strings.ReplaceAll(part.Name, `\`, "/")
		switch index := name == "xl/workbook.xml" || name == linksPart; {
		case index && part.UncompressedSize64 > maxIndexBytes:
			err = workbookTooLarge()
		case strings.EqualFold(name, "xl/sharedStrings.xml"):
			err = book.shared.read(content)
		case strings.EqualFold(name, "xl/styles.xml"):
			err = book.padding.read(content)
		case index || strings.HasPrefix(name, "xl/") && strings.Contains(name, "sheet"):
			err = add(name, content)
		}
		if err = errors.Join(err, content.Close()); err != nil {
			return nil, err
		}
	}
	return &zipped, errors.Join(add("_rels/.rels", strings.NewReader(rootLinks)), out.Close())
}
