package sheet

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sekali-dev/sekali/internal/fault"
)

const (
	// maxHeaderRow is the last row in which the header is looked for.
	maxHeaderRow = 100
	absent       = -1
)

// header is a row read as the header, which it may turn out not to be.
type header struct {
	row int
	// width counts the row's cells, with any empty ones after the names.
	width int
	names []string
	// keys are the names as they are compared.
	keys []string
	// places holds each wanted column's index in names, or absent.
	places  []int
	found   int
	missing []string
}

func headerKey(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || invisible(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func readHeader(row int, cells []string, columns []Column) header {
	h := header{row: row, width: len(cells)}
	for _, cell := range cells[:min(filled(cells), maxColumns)] {
		h.names = append(h.names, trim(cell))
		h.keys = append(h.keys, headerKey(cell))
	}
	for _, column := range columns {
		place := slices.Index(h.keys, headerKey(column.Name))
		h.places = append(h.places, place)
		if place != absent {
			h.found++
		} else if !column.Optional {
			h.missing = append(h.missing, column.Name)
		}
	}
	return h
}

func (h header) complete() bool { return h.found > 0 && len(h.missing) == 0 }

// closer picks the likelier header, so that a refusal describes that row and not a title.
func closer(a, b header) header {
	if b.complete() || b.found > a.found || b.found == 0 && a.found == 0 && len(b.names) > len(a.names) {
		return b
	}
	return a
}

// findHeader returns the first row that has every required column, or else the
// nearest miss. It leaves next at the row after the header.
func findHeader(next rowSource, columns []Column) (header, error) {
	var best header
	for !best.complete() {
		row, cells, err := next()
		if err != nil || cells == nil || row > maxHeaderRow {
			return best, err
		}
		best = closer(best, readHeader(row, cells, columns))
	}
	return best, nil
}

// check refuses a header that lacks a required column, or has a wanted one twice.
func (h header) check(columns []Column) error {
	if len(h.names) == 0 {
		return refuseFile("The file is empty, or its first %d rows are. Send a CSV or XLSX file with a header row.", maxHeaderRow)
	}
	if !h.complete() {
		return h.refuseMissing()
	}
	for i, place := range h.places {
		if place != absent && slices.Contains(h.keys[place+1:], h.keys[place]) {
			return fault.Invalid(columns[i].Name, "Row %d has the header %q twice. Delete or rename one of them.", h.row, clip(h.names[place]))
		}
	}
	return nil
}

func (h header) refuseMissing() error {
	if len(h.missing) == 0 {
		return refuseFile("The file has none of the expected columns. Row %d has the headers %s.", h.row, list(h.names))
	}
	noun := "column"
	if len(h.missing) > 1 {
		noun = "columns"
	}
	var advice string
	// Excel does this to a CSV file whose separator is not that of its own settings.
	if len(h.names) == 1 && strings.ContainsAny(h.names[0], ",;\t") {
		advice = " If Excel has put every cell in one column, send the file as it was downloaded."
	}
	refusal := fault.Invalid(h.missing[0], "The file lacks the %s %s. Row %d has the headers %s.%s", noun, list(h.missing), h.row, list(h.names), advice)
	for _, name := range h.missing[1:] {
		refusal.Fields[name] = []string{refusal.Message}
	}
	return refusal
}

func list(names []string) string {
	const most = 30
	var quoted []string
	for _, name := range names {
		if len(quoted) == most {
			quoted = append(quoted, "…")
			break
		}
		if name != "" {
			quoted = append(quoted, strconv.Quote(clip(name)))
		}
	}
	return strings.Join(quoted, ", ")
}
