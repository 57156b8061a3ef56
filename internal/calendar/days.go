package calendar

import "time"

// latest is the last time that RFC 3339 can write in every zone.
var latest = time.Date(lastYear, time.December, 30, 0, 0, 0, 0, time.UTC)

// EndOfDay is the last second of the day in zone that is some days after t's.
func EndOfDay(t time.Time, days int64, zone *time.Location) time.Time {
	return bounded(startOfDay(dateOf(t, zone).AddDate(0, 0, int(days)+1), zone).Add(-time.Second))
}

// AddDays moves t by whole days in zone, and keeps its time of day.
func AddDays(t time.Time, days int64, zone *time.Location) time.Time {
	if t.Equal(EndOfDay(t, 0, zone)) {
		return EndOfDay(t, days, zone)
	}
	return bounded(t.In(zone).AddDate(0, 0, int(days)).UTC())
}

// DaysBetween is how many days later to's date is than from's, in zone.
func DaysBetween(from, to time.Time, zone *time.Location) int64 {
	const secondsADay = 24 * 60 * 60
	return (dateOf(to, zone).Unix() - dateOf(from, zone).Unix()) / secondsADay
}

// Passed reports whether the last second of something is over. A zero time never is.
func Passed(last, now time.Time) bool { return !last.IsZero() && now.Truncate(time.Second).After(last) }

// dateOf is t's date in zone, as a midnight in UTC.
func dateOf(t time.Time, zone *time.Location) time.Time {
	year, month, day := t.In(zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

func bounded(t time.Time) time.Time {
	if t.After(latest) {
		return latest
	}
	return t
}
