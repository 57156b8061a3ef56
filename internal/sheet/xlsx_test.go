package sheet_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/sheet"
)

// The workbooks here are written by hand, because a library would not write the damaged ones.

const (
	relationshipsURL = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	linksXML         = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
)

var headerXML = rowXML("'Order ID", "'Amount", "'Time")

// rowXML takes a cell as Excel does: text after an apostrophe, else a number. XML passes as it is.
func rowXML(cells ...string) string {
	row := "<row>"
	for _, cell := range cells {
		switch {
		case strings.HasPrefix(cell, "<"):
			row += cell
		case strings.HasPrefix(cell, "'"):
			row += `<c t="inlineStr"><is><t>` + html.EscapeString(cell[1:]) + "</t></is></c>"
		default:
			row += "<c><v>" + cell + "</v></c>"
		}
	}
	return row + "</row>"
}

func sharedXML(index int) string { return fmt.Sprintf(`<c t="s"><v>%d</v></c>`, index) }

type bookParts map[string]string

func partsOf(sheets ...string) bookParts {
	parts := bookParts{"_rels/.rels": linksXML + `<Relationship Id="r" Type="` + relationshipsURL + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`}
	var tabs, links string
	for i, rows := range sheets {
		parts[fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1)] = "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"
		tabs += fmt.Sprintf(`<sheet name="S%[1]d" sheetId="%[1]d" r:id="r%[1]d"/>`, i+1)
		links += fmt.Sprintf(`<Relationship Id="r%[1]d" Target="worksheets/sheet%[1]d.xml"/>`, i+1)
	}
	parts["xl/workbook.xml"] = `<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="` + relationshipsURL + `"><workbookPr/><sheets>` + tabs + "</sheets></workbook>"
	parts["xl/_rels/workbook.xml.rels"] = linksXML + links + "</Relationships>"
	return parts
}

// with replaces text in a part, or adds the part.
func (p bookParts) with(name, old, text string) bookParts {
	p[name] = strings.Replace(p[name], old, text, 1)
	return p
}

func (p bookParts) withStrings(items string) bookParts {
	return p.with("xl/sharedStrings.xml", "", "<sst>"+items+"</sst>")
}

func (p bookParts) zip(method uint16) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(p)) {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		_, _ = part.Write([]byte(p[name]))
	}
	_ = archive.Close()
	return file.Bytes()
}

func bookOf(sheets ...string) []byte { return partsOf(sheets...).zip(zip.Store) }

func TestWorkbooks(t *testing.T) {
	table := headerXML + rowXML("'A", "1")
	for name, c := range map[string]struct {
		parts bookParts
		want  string
	}{
		"numbers and texts": {
			partsOf(headerXML + rowXML("0.10000000000000001", "249999.99999999997") + rowXML("'007", "'1.234") + rowXML("7", "2.5E+5") + rowXML("8", "-100.09999999999854")),
			"2 0.1 25000000|3 007 123400|4 7 25000000|5 8 -10010",
		},
		"shared strings": {
			partsOf(headerXML + rowXML(sharedXML(2), sharedXML(1), sharedXML(0))).
				withStrings("<si/><si><t>1.234</t></si><si><r><t>A</t></r> <r><t>&amp;B_x000D_</t></r><rPh><t>no</t></rPh></si>"),
			"2 A&B 123400",
		},
		"formulas": {partsOf(headerXML + rowXML(`<c t="str"><f>X</f><v>A</v></c>`, "<c><f>1+1</f><v>2</v></c>")), "2 A 200"},
		"dates": {
			partsOf(headerXML + rowXML("1", "1", "45777.604166666664") + rowXML("2", "1", "45750") + rowXML("3", "1", `<c t="d"><v>2025-04-03T14:30:00</v></c>`)),
			"2 1 100 2025-04-30 14:30:00|3 2 100 2025-04-03 00:00:00|4 3 100 2025-04-03 14:30:00",
		},
		"dates from 1904": {
			partsOf(headerXML+rowXML("1", "1", "44315.5")).with("xl/workbook.xml", "<workbookPr/>", `<workbookPr date1904="1"/>`),
			"2 1 100 2025-04-30 12:00:00",
		},
		"gaps and far formatting": {
			partsOf(headerXML + `<row r="9"><c r="B9"><v>1</v></c><c r="H9"><v>5</v></c><c r="XFD9" s="1"/></row><row r="1048576"/>`),
			"9  100",
		},
		"a later sheet":       {partsOf("", rowXML("'Amount", "5"), table, rowXML("'Notes")), "2 A 100"},
		"a hidden copy":       {partsOf(headerXML, table).with("xl/workbook.xml", `name="S1"`, `name="S1" state="hidden"`), "2 A 100"},
		"a theme goes unread": {partsOf(table).with("xl/theme/theme1.xml", "", "<broken"), "2 A 100"},
		"a full path":         {partsOf(table).with("xl/_rels/workbook.xml.rels", `"worksheets`, `"/xl/worksheets`), "2 A 100"},
		"a pasted export":     {partsOf(table + rowXML("'Amount", "'Order ID") + rowXML("2.5", "'B")), "2 A 100|4 B 250"},
	} {
		rows, err := read(c.parts.zip(zip.Deflate))
		require.NoError(t, err, name)
		assert.Equal(t, c.want, strings.Join(rows, "|"), name)
	}
}

func TestWorkbooksThatCannotBeTrustedAreRefused(t *testing.T) {
	good := rowXML("'A", "250000")
	under := func(rows string) []byte { return bookOf(headerXML + rows) }
	for name, c := range map[string]struct {
		file           []byte
		field, message string
	}{
		"three decimals":      {under(rowXML("1", "1.234")), "Amount", `Row 2, column "Amount", value "1.234": The amount has more than two decimals.`},
		"a huge number":       {under(rowXML("1", "1E+300")), "Amount", "larger than"},
		"a boolean":           {under(rowXML("1", `<c t="b"><v>1</v></c>`)), "Amount", `value "TRUE"`},
		"an error":            {under(rowXML("1", `<c t="e"><v>#N/A</v></c>`)), "Amount", "not an amount"},
		"a bare formula":      {under(rowXML("1", "<c><f>1+1</f></c>")), "Amount", "missing"},
		"an amount as a date": {under(rowXML("1", "1", "250000")), "Time", "not a date"},
		"a time with no date": {under(rowXML("1", "1", "0.5")), "Time", "not a date"},
		"a missing column":    {bookOf(rowXML("'a", "'b", "'c"), rowXML("'Order ID", "'Fee")), "Amount", `has the headers "Order ID", "Fee".`},
		"all in one column":   {bookOf(rowXML("'Order ID,Amount")), "Amount", "Excel has put every cell in one column"},
		"an empty sheet":      {bookOf(""), "file", "empty"},
		"two tables":          {bookOf(headerXML, headerXML), "file", `The sheets "S1" and "S2" both`},
		"many sheets":         {bookOf(make([]string, 33)...), "file", "more than 32 sheets"},
		"a far column":        {under(`<row><c r="XFD2"><v>1</v></c></row>`), "file", "Row 2 has more than 256 columns"},
		"a column past Excel": {under(`<row><c r="ZZZZZZ2"><v>1</v></c></row>`), "file", "damaged"},
		"rows out of order":   {under(`<row r="5"/><row r="4"/>`), "file", "damaged"},
		"broken XML":          {under(good + "<row></c>" + good), "file", "damaged"},
		"deep XML":            {under(strings.Repeat("<a>", 40) + strings.Repeat("</a>", 40)), "file", "damaged"},
		"a vast row":          {under(rowXML("'" + strings.Repeat("x", 2<<20))), "file", "damaged"},
		"a lost string":       {under(rowXML(sharedXML(0), "1")), "file", "damaged"},
		"a changed digit":     {bytes.Replace(under(good), []byte("250000"), []byte("350000"), 1), "file", "damaged"},
		"another zip":         {bookParts{"a.csv": "Order ID,Amount"}.zip(zip.Store), "file", "not an XLSX workbook"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := read(c.file)
			assertRefused(t, err, fault.ValidationFailed, c.field, c.message)
		})
	}
}

func TestAWorkbookBeyondTheLimitsIsRefusedBeforeAnyRow(t *testing.T) {
	table := headerXML + rowXML("1", "1")
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	for _, name := range []string{"a", "b"} {
		_, err := archive.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: sheet.MaxBytes/2 + 1})
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())

	for name, file := range map[string][]byte{
		"unzipped size":    bomb.Bytes(),
		"the sheets' list": partsOf(table).with("xl/workbook.xml", "", strings.Repeat(" ", 4<<20)).zip(zip.Store),
		"a row's number":   bookOf(table + `<row r="2000000000"/>`),
		"one text reused":  partsOf(table + strings.Repeat(rowXML(sharedXML(0)), 3000)).withStrings("<si><t>" + strings.Repeat("x", 30<<10) + "</t></si>").zip(zip.Store),
		"rows":             bookOf(table + strings.Repeat("<row><c><v/></c></row>", sheet.MaxRows+100)),
	} {
		t.Run(name, func(t *testing.T) {
			err := sheet.Read(bytes.NewReader(file), columns, func(sheet.Row) error { return assert.AnError })
			assertRefused(t, err, fault.BodyTooLarge, "", "in parts")
		})
	}
}

func TestALargeWorkbookNeedsNoTemporaryFile(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	// By default excelize moves a sheet of over 16 MB to the disk.
	padding := strings.Repeat("<row>"+strings.Repeat(" ", 1<<19)+"</row>", 34)
	err := sheet.Read(bytes.NewReader(bookOf(headerXML+rowXML("1", "1")+padding)), columns, func(sheet.Row) error {
		files, err := os.ReadDir(os.TempDir())
		assert.Empty(t, files)
		return err
	})
	require.NoError(t, err)
}
