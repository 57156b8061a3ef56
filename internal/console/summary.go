package console

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"time"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/report"
)

// closing is the summary of a period.
type closing struct {
	journal.Selection
	report.Summary
	courses map[string]course.Course
}

// monthOf is the first and the last day of the month that is some months from t's.
func (v *visit) monthOf(t time.Time, months int) []string {
	year, month, _ := t.In(v.Zone).Date()
	first := time.Date(year, month+time.Month(months), 1, 12, 0, 0, 0, v.Zone)
	return []string{"from", v.isoDate(first), "to", v.isoDate(first.AddDate(0, 1, -1))}
}

func (v *visit) summary() (err error) {
	if v.query("from") == "" && v.query("to") == "" {
		return v.redirect(v.here(v.monthOf(v.Now(), 0)...))
	}
	var c closing
	c.Basis = cmp.Or(only(v.query("basis") == string(journal.Recorded), journal.Recorded), journal.Occurred)
	// A summary has a longer limit of its own.
	if err := http.NewResponseController(v.c.Response()).SetWriteDeadline(time.Now().Add(report.SummaryTimeout + readTimeout)); err != nil {
		return err
	}
	v.ctx = v.c.Request().Context()
	if c.Period, err = calendar.ParsePeriod(v.query("from"), v.query("to"), v.Zone); err == nil {
		c.Summary, err = v.Reports.Summary(v.ctx, c.Selection)
	}
	if err == nil {
		c.courses, err = v.coursesOf(c.Currencies)
	}
	if err == nil {
		return v.show(v.summaryPage(c, nil))
	}
	if refused := v.refusalOf(err); len(refused.fields) > 0 {
		return v.render(refused.status, v.summaryPage(c, refused))
	}
	return err
}

func (v *visit) summaryFilters() []field {
	return append(v.periodFields(), field{name: "basis", label: v.t("Count by", "Hitung menurut"), kind: list, options: []option{
		{"", v.t("When the money moved", "Waktu uang berpindah")},
		{string(journal.Recorded), v.t("When it was recorded", "Waktu dicatat")},
	}})
}

// periodOf is a month's name, or else its first and last days.
func (v *visit) periodOf(p calendar.Period) string {
	last := p.Until.Add(-time.Second)
	if month := v.monthOf(p.From, 0); month[1] == v.isoDate(p.From) && month[3] == v.isoDate(last) {
		return v.month(p.From)
	}
	return v.date(p.From) + only(v.date(last) != v.date(p.From), " – "+v.date(last))
}

// selected is the summary's period and basis, for a link to a download.
func (v *visit) selected() []string {
	return []string{"from", v.query("from"), "to", v.query("to"), "basis", v.query("basis")}
}

// movements fits a CSV to the spreadsheet of the visitor's language.
func (v *visit) movements() error {
	query := url.Values{"from": {v.query("from")}, "to": {v.query("to")}, "basis": {v.query("basis")}}
	if v.screen.path == csvPath {
		query.Set("bom", "true")
		query.Set("separator", v.t("comma", "semicolon"))
	}
	return v.download(call{route: v.screen.route, query: query}, path.Base(v.screen.path))
}
