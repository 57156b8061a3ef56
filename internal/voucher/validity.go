package voucher

import (
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
)

// These years keep a time apart from the zero time, and within RFC 3339.
const firstYear, lastYear = 1970, 9999

// normalizeTime writes an RFC 3339 time in whole seconds of UTC, and leaves other text alone.
func normalizeTime(text string) string {
	text = strings.ToUpper(strings.TrimSpace(text))
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at.UTC().Format(time.RFC3339)
	}
	return text
}

// parseSpan returns the first and the last second of a date in zone, or of an
// RFC 3339 time. Both are zero for no text.
func parseSpan(field, text string, zone *time.Location) (first, last time.Time, err error) {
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
		return first, last, fault.Invalid(field, "The time must be in the years %d to %d, in UTC. Leave it out for no limit.", firstYear, lastYear)
	}
	return first, last, nil
}

func startOfDay(day time.Time, zone *time.Location) time.Time {
	start := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	if start.Day() != day.Day() {
		// The clocks skipped midnight, so the day began when they jumped.
		_, start = start.ZoneBounds()
	}
	return start.UTC()
}
