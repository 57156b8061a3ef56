package wording

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// rows word messages by the format that made them. In a wording, {2} is the format's second argument, and
// {2:role} is that argument said by the table of that name.
type rows = map[string]Text

// table is the rows for one kind of text. Kinds are kept apart so that a word such as "none" is said only
// where the service wrote it.
type table struct {
	rows []rows
	// ofFields are rows that begin with a field's name. Their arguments match less, or they would take a
	// person's "Approval is required.", or several findings joined, for one finding.
	ofFields rows
	// separator is set if the text is a list, whose items are said one by one.
	separator Text
}

var tables = map[string]table{
	"sentence": {
		rows:     []rows{requests, signIn, courses, vouchers, purchases, refunds, wallets, messages, reports, reconciliations, jobs, imports, sheets, details, failures},
		ofFields: fieldRules,
	},
	"phrase": {rows: []rows{phrases}},
	"event":  {rows: []rows{events}},
	"role":   {rows: []rows{roles}, separator: T(" or ", " atau ")},
	"value":  {rows: []rows{values}, separator: T(", ", ", ")},
	"term":   {rows: []rows{terms}, separator: T("; ", "; ")},
}

// Sentence says one of the service's messages in l. An unknown one is returned as it is.
//
// It cannot tell who wrote a message, so words that a person is known to have typed should not be given to it.
func Sentence(l Language, message string) (said string, known bool) {
	return say(l, "sentence", message)
}

var (
	verb        = regexp.MustCompile(`%[+.\d]*[a-z]`)
	placeholder = regexp.MustCompile(`\{([1-9])(?::([a-z]+))?\}`)
)

func say(l Language, tableName, text string) (said string, known bool) {
	r, args := find(compiled()[tableName], text)
	if args == nil {
		return text, false
	}
	return placeholder.ReplaceAllStringFunc(r.wording.In(l), func(place string) string {
		parts := placeholder.FindStringSubmatch(place)
		return sayArgument(l, parts[2], args[parts[1][0]-'0'])
	}), true
}

func sayArgument(l Language, tableName, argument string) string {
	items, separator := []string{argument}, tables[tableName].separator
	if separator.EN != "" {
		items = strings.Split(argument, separator.EN)
	}
	for i, item := range items {
		said, _ := say(l, tableName, item)
		items[i] = sayTime(l, said)
	}
	return strings.Join(items, separator.In(l))
}

var months = strings.NewReplacer("January", "Januari", "February", "Februari", "March", "Maret", "May", "Mei",
	"June", "Juni", "July", "Juli", "August", "Agustus", "October", "Oktober", "December", "Desember")

// sayTime leaves anything but a time as it is. The offset goes, since the service writes in the business's zone.
func sayTime(l Language, text string) string {
	const day = "2 January 2006"
	// A time from a spreadsheet keeps its seconds, which may be all that two rows differ by.
	for written, shown := range map[string]string{time.RFC3339: day + " 15:04", time.DateTime: day + " 15:04:05", day: day} {
		if t, err := time.Parse(written, text); err == nil {
			return T(t.Format(shown), months.Replace(t.Format(shown))).In(l)
		}
	}
	return text
}

type row struct {
	format  string
	pattern *regexp.Regexp
	wording Text
}

// find returns the text's row and its arguments, numbered from 1, or no arguments if it has no row.
func find(among []row, text string) (row, []string) {
	for _, r := range among {
		if args := r.pattern.FindStringSubmatch(text); args != nil {
			return r, args
		}
	}
	return row{}, nil
}

// compiled waits for the first use, so that commands without a console do not pay for it.
var compiled = sync.OnceValue(func() map[string][]row {
	all := map[string][]row{}
	for name, t := range tables {
		all[name] = t.compile()
	}
	return all
})

// compile puts the rows with most fixed text first, so that a special case wins over its general form.
func (t table) compile() (all []row) {
	for _, group := range t.rows {
		for format, wording := range group {
			all = append(all, row{format, patternOf(format, false), wording})
		}
	}
	for format, wording := range t.ofFields {
		all = append(all, row{format, patternOf(format, true), wording})
	}
	slices.SortFunc(all, func(a, b row) int {
		return cmp.Or(cmp.Compare(len(verb.ReplaceAllString(b.format, "")), len(verb.ReplaceAllString(a.format, ""))), cmp.Compare(a.format, b.format))
	})
	return all
}

func patternOf(format string, ofField bool) *regexp.Regexp {
	fixed := verb.Split(format, -1)
	pattern := `(?s)^` + regexp.QuoteMeta(fixed[0])
	for i, v := range verb.FindAllString(format, -1) {
		argument := `.*?`
		switch kind := v[len(v)-1]; {
		case kind == 'd' || kind == 'f':
			argument = `[+-]?\d+`
		case kind == 'q':
			argument = `"(?:[^"\\]|\\.)*"`
		case ofField && i == 0:
			argument = `[a-z][\w.\[\]]*`
		case ofField:
			argument = `[^.]+`
		}
		pattern += "(" + argument + ")" + regexp.QuoteMeta(fixed[i+1])
	}
	return regexp.MustCompile(pattern + "$")
}
