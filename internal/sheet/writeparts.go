package sheet

// The fixed text of a workbook, as ECMA-376 part 1 lays it out.
const (
	writeProlog    = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	writeMainSpace = `http://schemas.openxmlformats.org/spreadsheetml/2006/main`
	writeLinkSpace = `http://schemas.openxmlformats.org/officeDocument/2006/relationships`
	writeLinks     = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	writePartType  = `application/vnd.openxmlformats-officedocument.spreadsheetml.`

	writeSheetPath = "xl/worksheets/sheet1.xml"
	// The header stays in view. A column too narrow for its dates would show ###.
	writeSheetStart = writeProlog + `<worksheet xmlns="` + writeMainSpace + `"><sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>` +
		`<sheetFormatPr defaultColWidth="21" defaultRowHeight="15"/><sheetData>`
	writeSheetEnd = `</sheetData></worksheet>`
)

// A cell's attributes. Each s is a place among the cellXfs below.
const (
	writeAsText    = ` s="1" t="inlineStr"`
	writeAsWhole   = ` s="2"`
	writeAsDecimal = ` s="3"`
	writeAsTime    = ` s="4"`
	writeAsBool    = ` t="b"`
)

// writeParts are all of the archive but the sheet.
var writeParts = []struct{ path, xml string }{
	{"[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + writePartType + `sheet.main+xml"/>` +
		`<Override PartName="/xl/styles.xml" ContentType="` + writePartType + `styles+xml"/>` +
		`<Override PartName="/` + writeSheetPath + `" ContentType="` + writePartType + `worksheet+xml"/></Types>`},
	{"_rels/.rels", writeLinks +
		`<Relationship Id="rId1" Type="` + writeLinkSpace + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
	{"xl/workbook.xml", `<workbook xmlns="` + writeMainSpace + `" xmlns:r="` + writeLinkSpace + `">` +
		`<bookViews><workbookView/></bookViews><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
	{"xl/_rels/workbook.xml.rels", writeLinks +
		`<Relationship Id="rId1" Type="` + writeLinkSpace + `/worksheet" Target="worksheets/sheet1.xml"/>` +
		`<Relationship Id="rId2" Type="` + writeLinkSpace + `/styles" Target="styles.xml"/></Relationships>`},
	// Format 49 keeps text as text even once its cell is edited. Formats 1 and 2 show
	// every digit, where the default would show twelve as 1E+11.
	{"xl/styles.xml", `<styleSheet xmlns="` + writeMainSpace + `">` +
		`<numFmts count="1"><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/></numFmts>` +
		`<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="5"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
		`<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>` +
		`<xf numFmtId="1" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>` +
		`<xf numFmtId="2" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>` +
		`<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/></cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`},
}
