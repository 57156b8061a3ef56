// Package calendar reads dates as the business means them: whole days in its time zone.
package calendar

import (
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
)

// These years keep a time apart from the zero time, and within RFC 3339.
const firstYear, lastYear = 1970, 9999

// Period holds the times from From up to, but not including, Until. A zero end is open.
type Period struct{ From, Until time.Time }

// Holds reports whether a time is in a period that has both ends.
func (p Period) Holds(t time.Time) bool { return !t.Before(p.From) && t.Before(p.Until) }

// Covers reports whether all of another period is in p. Both have both ends.
func (p Period) Covers(other Period) bool {
	return !other.From.Before(p.From) && !other.Until.After(p.Until)
}

// Overlaps reports whether two periods that have both ends share any time.
func (p Period) Overlaps(other Period) bool {
	return other.From.Before(p.Until) && p.From.Before(other.Until)
}

// DayBefore is the last whole day in zone that had ended by t.
func DayBefore(t time.Time, zone *time.Location) Period {
	today := dateOf(t, zone)
	return Period{startOfDay(today.AddDate(0, 0, -1), zone), startOfDay(today, zone)}
}

// Ends writes a period as ParsePeriod reads it: a date for an end that falls at
// midnight in zone, and a time for any other.
func (p Period) Ends(zone *time.Location) (from, to string) {
	write := func(edge, shown time.Time) string {
		if DayBefore(edge, zone).Until.Equal(edge) {
			return shown.In(zone).Format(time.DateOnly)
		}
		return shown.In(zone).Format(time.RFC3339)
	}
	return write(p.From, p.From), write(p.Until, p.Until.Add(-time.Second))
}

// ParsePeriod reads the fields "from" and "to". Both ends are included, and may be empty.
func ParsePeriod(from, to string, zone *time.Location) (p Period, err error) {
	// A plus that was not escaped in a query arrives as a space.
	tidy := func(text string) string {
		return strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(text), " ", "+"))
	}
	if p.From, _, err = ParseSpan("from", tidy(from), zone); err != nil {
		return p, err
	}
	_, last, err := ParseSpan("to", tidy(to), zone)
	if err != nil || last.IsZero() {
		return p, err
	}
	if last.Before(p.From) {
		return p, fault.Invalid("to", "to must not be before from.")
	}
	p.Until = last.Truncate(time.Second).Add(time.Second)
	return p, nil
}

// ParseSpan returns the first and the last second of a date in zone, or of an
// RFC 3339 time. Both are zero for no text.
func ParseSpan(field, text string, zone *time.Location) (first, last time.Time, err error) {
	if text == "" {
		return first, last, nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		first, last = startOfDay(day, zone), startOfDay(day.AddDate(0, 0, 1), zone).Add(-time.Second)
	} else if first, err = time.Parse(time.RFC3339, text); err == nil {
		last = first
	} else {
		return first, last, fault.Invalid(field, "Give a date such as 2027-12-12, or a time with its offset such as 2027-12-12T18:00:00+07:00.")
	}
	if first.Year() < firstYear || last.Year() > lastYear {
		return first, last, fault.Invalid(field, "The time must be in the years %d to %d, in UTC.", firstYear, lastYear)
	}
	return first, last, nil
}

// Normalize gives one spelling to texts that ParseSpan should read alike: a time is in
// whole seconds of UTC. A date stays a date, so that a fingerprint outlasts a change of zone.
func Normalize(text string) string {
	text = strings.ToUpper(strings.TrimSpace(text))
	// Databases and Python write a space for the T.
	if at, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1)); err == nil {
		return at.UTC().Format(time.RFC3339)
	}
	return text
}

func startOfDay(day time.Time, zone *time.Location) time.Time {
	start := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	if start.Day() != day.Day() {
		// The clocks skipped midnight, so the day began when they jumped.
		_, start = start.ZoneBounds()
	}
	return start.UTC()
}
