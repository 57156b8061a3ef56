package console

import "strings"

// link is a way on from a result.
type link struct{ label, url string }

// column is the head of one. Figures are set flush right.
type column struct {
	label  string
	figure bool
}

// columns takes labels. One that starts with > holds figures.
func columns(labels ...string) []column {
	return each(labels, func(label string) column {
		label, figure := strings.CutPrefix(label, ">")
		return column{label, figure}
	})
}
