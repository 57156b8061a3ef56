package console

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/money"
)

// fileField is the name of a form's file, here and in the API's refusals.
const fileField = "file"

// kind is how a field is drawn, and what it becomes in the API's request.
type kind int

const (
	text kind = iota
	// amount is typed as people write money, and sent in minor units.
	amount
	count
	date
	// moment is a date, with a time of day in a second field that may stay empty.
	moment
	// list is one of many options, and radios one of a few.
	list
	radios
	// ticks is any of the options, and tick is yes or no.
	ticks
	tick
	// lines is a list, typed one to a line.
	lines
	upload
	hidden
)

// field is one question of a form.
type field struct {
	// name is the API's, but for the _cents of an amount.
	name, label, hint string
	kind              kind
	required          bool
	options           []option
	// values are what the field starts with: a date and a time for a moment.
	values []string
	// currency is an amount's, unless the form asks for one.
	currency string
	// folded names the part of the form that has the field, if that is shut until needed.
	folded string
	// half puts the field beside its neighbour on a wide screen.
	half bool
}

type option struct{ value, label string }

func (f field) apiName() string { return f.name + only(f.kind == amount, "_cents") }

// parts cuts a form where its fields' folded changes.
func (f *form) parts() (parts [][]field) {
	for i, field := range f.fields {
		if i == 0 || field.folded != f.fields[i-1].folded {
			parts = append(parts, nil)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], field)
	}
	return parts
}

// initial is what a form starts with. A link to it may fill a field in.
func (f *form) initial(query url.Values) url.Values {
	typed := url.Values{}
	for _, field := range f.fields {
		if typed[field.name] = field.values; query.Has(field.name) {
			typed[field.name] = query[field.name]
		}
	}
	return typed
}

// parse turns what was typed into a request, leaving out the empty fields. Whether a
// value is allowed is for the API to say.
func (v *visit) parse(f *form, typed url.Values) (body, error) {
	entered, refused := body{}, v.refuse(http.StatusUnprocessableEntity, "")
	// A review passes on only the form's own fields, so no other may change what it shows.
	asked := only(slices.ContainsFunc(f.fields, func(f field) bool { return f.name == "currency" }), typed.Get("currency"))
	for _, field := range f.fields {
		field.currency = strings.ToUpper(cmp.Or(strings.TrimSpace(asked), field.currency, money.IDR))
		value, wrong := v.read(field, typed[field.name])
		if field.required && wrong == "" && (value == nil || value == false) {
			wrong = v.t("Fill this in.", "Wajib diisi.")
		}
		if wrong != "" {
			refused.fields[field.apiName()] = wrong
		} else if value != nil {
			entered[field.apiName()] = value
		}
	}
	if len(refused.fields) > 0 {
		return nil, refused
	}
	return entered, nil
}

// wholeNumber may be grouped, as 1.000 or 1,000.
var wholeNumber = regexp.MustCompile(`^(\d{1,12}|\d{1,3}([., ]\d{3}){1,3})$`)

// read returns nil for an empty field, or else its value or what is wrong with it.
func (v *visit) read(f field, values []string) (value any, wrong string) {
	first := strings.TrimSpace(nth(values, 0))
	switch {
	case f.kind == tick:
		return first != "", ""
	case f.kind == moment && first == "" && nth(values, 1) != "":
		return nil, v.t("Give a date for this time.", "Isi tanggal untuk jam ini.")
	case first == "":
		return nil, ""
	}
	switch f.kind {
	case amount:
		return v.readAmount(first, f.currency)
	case count:
		if !wholeNumber.MatchString(first) {
			return nil, v.t("Write a whole number, such as 30.", "Tulis bilangan bulat, misalnya 30.")
		}
		n, _ := strconv.ParseInt(strings.NewReplacer(".", "", ",", "", " ", "").Replace(first), 10, 64)
		return n, ""
	case moment:
		return v.readMoment(first, strings.TrimSpace(nth(values, 1)))
	case ticks:
		return values, ""
	case lines:
		return slices.DeleteFunc(each(strings.Split(first, "\n"), strings.TrimSpace), func(line string) bool { return line == "" }), ""
	}
	return first, ""
}

func (v *visit) readMoment(day, clock string) (value any, wrong string) {
	if clock == "" {
		return day, ""
	}
	// A browser leaves out seconds that are zero.
	at, err := time.ParseInLocation(time.DateTime, day+" "+clock+only(len(clock) == len("15:04"), ":00"), v.Zone)
	if err != nil {
		return nil, v.t("Give a date such as 2027-12-12 and a time such as 18:00.", "Isi tanggal seperti 2027-12-12 dan jam seperti 18:00.")
	}
	return at.Format(time.RFC3339), ""
}

// momentOf fills a moment in. It leaves out the time of day that a date alone would mean.
func (v *visit) momentOf(t time.Time, implied string) []string {
	if t.IsZero() {
		return nil
	}
	clock := t.In(v.Zone).Format(time.TimeOnly)
	return []string{v.isoDate(t), only(clock != implied, strings.TrimSuffix(clock, ":00"))}
}

const startOfDay, endOfDay = "00:00:00", "23:59:59"

func nth(values []string, i int) string {
	if i < len(values) {
		return values[i]
	}
	return ""
}

// wrongWith is the refusal of a field, or of one of its items.
func (r *refusal) wrongWith(f field) string {
	if r == nil {
		return ""
	}
	for name, wrong := range r.fields {
		if name == f.apiName() || strings.HasPrefix(name, f.apiName()+"[") {
			return wrong
		}
	}
	return ""
}

// beside reports whether the refusal is shown beside a field of the form.
func (r *refusal) beside(f *form) bool {
	return slices.ContainsFunc(f.fields, func(f field) bool { return f.kind != hidden && r.wrongWith(f) != "" })
}

func (v *visit) reasonField() field {
	return field{name: "reason", label: v.t("Reason", "Alasan"), required: true, hint: v.t("It is kept in the history, with your name.", "Disimpan di riwayat, bersama nama Anda.")}
}

// span reads a moment as the API will.
func (v *visit) span(sent string) (first, last time.Time, err error) {
	return calendar.ParseSpan("", sent, v.Zone)
}
