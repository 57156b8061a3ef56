package sheet

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A year outside these is a slip, or an amount in the wrong column.
const firstYear, lastYear = 1970, 2099

// Times returns every reading of a date or time: none for an empty cell, and two,
// day-first and then month-first, for such as 03/04/2025, which the caller must
// settle or refuse. A time that states no zone is in zone, as are the results.
func (r Row) Times(column int, zone *time.Location) ([]time.Time, error) {
	text := r.cell(column)
	if text == "" {
		return nil, nil
	}
	var readings []time.Time
	if unixPattern.MatchString(text) {
		readings = []time.Time{time.Unix(int64(atoi(text)), 0).In(zone)}
	} else if day, err := time.ParseInLocation("20060102", text, zone); err == nil {
		readings = appendReading(nil, day.Year(), int(day.Month()), day.Day(), clock{zone: zone}, zone)
	} else if serial, ok := r.number(column); ok {
		readings = serialTimes(serial, r.table.sheet.from1904, zone)
	} else if serial, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); err == nil && serialPattern.MatchString(text) {
		readings = serialTimes(serial, r.table.sheet != nil && r.table.sheet.from1904, zone)
	} else {
		readings = textTimes(text, zone)
	}
	if len(readings) == 0 {
		return nil, r.Refuse(column, "This is not a date between %d and %d. Write it as 2025-04-30 14:30:00.", firstYear, lastYear)
	}
	return readings, nil
}

// DateOrder says which comes first in a date that is all numbers and ends with its year.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// DateOrder is the only order in which a cell's date can be, as for 25/04/2025. It is
// empty for any other cell.
func (r Row) DateOrder(column int) DateOrder {
	const lastMonth = 12
	date, _ := cutDate(r.cell(column))
	if date == nil || len(date[0]) > 2 || len(date[1]) > 2 {
		return ""
	}
	switch first, second := atoi(date[0]), atoi(date[1]); {
	case first > lastMonth:
		return DayFirst
	case second > lastMonth:
		return MonthFirst
	}
	return ""
}

// unixPattern is the seconds since 1970 of a time from 2001 to 2033.
var unixPattern = regexp.MustCompile(`^1\d{9}$`)

// serialPattern is a date that Excel has saved without its format.
var serialPattern = regexp.MustCompile(`^\d{5}([.,]\d+)?$`)

// serialTimes reads Excel's count of days, which is on the wall clock.
func serialTimes(serial float64, from1904 bool, zone *time.Location) []time.Time {
	// Below 1 is a time of day without a date.
	if !(serial >= 1 && serial < 100_000) {
		return nil
	}
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	// Excel keeps milliseconds; the rest is the binary fraction's noise.
	t := epoch.Add(time.Duration(math.Round(serial*24*60*60*1000)) * time.Millisecond)
	return appendReading(nil, t.Year(), int(t.Month()), t.Day(), clock{t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone}, zone)
}

// datePattern leaves it to textTimes which of the three parts is which.
var datePattern = regexp.MustCompile(`^(\d{1,4}|[a-z]{3,9})[-/. ] ?(\d{1,2}|[a-z]{3,9})[-/., ] ?(\d{1,4})`)

// cutDate returns the three parts of the date that text begins with, or nil.
func cutDate(text string) (parts []string, rest string) {
	text = fold(text)
	if first, rest, _ := strings.Cut(text, " "); weekdays[strings.TrimSuffix(first, ",")] {
		text = rest
	}
	date := datePattern.FindStringSubmatch(text)
	if date == nil {
		return nil, text
	}
	return date[1:], text[len(date[0]):]
}

func textTimes(text string, zone *time.Location) []time.Time {
	// Providers write this form, and it is several times quicker to try first.
	if t, err := time.ParseInLocation(time.DateTime, text, zone); err == nil && t.Year() >= firstYear && t.Year() <= lastYear {
		return []time.Time{t}
	}
	date, rest := cutDate(text)
	if date == nil {
		return nil
	}
	at, ok := readClock(rest, zone)
	if !ok {
		return nil
	}
	a, b, c := date[0], date[1], date[2]
	switch {
	case months[a] != 0:
		return appendReading(nil, fullYear(c), months[a], atoi(b), at, zone)
	case len(a) == 4:
		return appendReading(nil, atoi(a), max(months[b], atoi(b)), atoi(c), at, zone)
	case months[b] != 0:
		return appendReading(nil, fullYear(c), months[b], atoi(a), at, zone)
	}
	readings := appendReading(nil, fullYear(c), atoi(b), atoi(a), at, zone)
	if atoi(a) != atoi(b) {
		readings = appendReading(readings, fullYear(c), atoi(a), atoi(b), at, zone)
	}
	return readings
}

// appendReading adds a date only if it exists: time.Date would turn 31 April into 1 May.
func appendReading(readings []time.Time, year, month, day int, at clock, zone *time.Location) []time.Time {
	t := time.Date(year, time.Month(month), day, at.hour, at.minute, at.second, at.nanosecond, at.zone)
	if year < firstYear || year > lastYear || int(t.Month()) != month || t.Day() != day {
		return readings
	}
	return append(readings, t.In(zone))
}

func fullYear(digits string) int {
	if len(digits) == 2 {
		return firstYear + (atoi(digits)+100-firstYear%100)%100
	}
	return atoi(digits)
}

// atoi returns 0 for a word or for nothing, which no month or day is.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

type clock struct {
	hour, minute, second, nanosecond int
	zone                             *time.Location
}

var clockPattern = regexp.MustCompile(`^(?:t|,? (?:- |at |pukul )?)(\d{1,2})([:.])(\d\d)(?:([:.])(\d\d)(?:[.,](\d{1,9}))?)? ?(am|pm)?`)

// readClock reads what follows a date: perhaps a time, and perhaps a zone.
func readClock(text string, zone *time.Location) (clock, bool) {
	if text == "" {
		return clock{zone: zone}, true
	}
	m := clockPattern.FindStringSubmatch(text)
	if m == nil {
		zone, ok := zones[trim(text)]
		return clock{zone: zone}, ok
	}
	at := clock{atoi(m[1]), atoi(m[3]), atoi(m[5]), atoi((m[6] + "000000000")[:9]), zone}
	if half := m[7]; half != "" {
		if at.hour < 1 || at.hour > 12 {
			return at, false
		}
		if at.hour %= 12; half == "pm" {
			at.hour += 12
		}
	}
	if stated := trim(text[len(m[0]):]); stated != "" {
		at.zone = readZone(stated)
	}
	// With mixed marks, 14:30.50 may be minutes, seconds and a fraction.
	sameMarks := m[4] == "" || m[4] == m[2]
	return at, sameMarks && at.zone != nil && at.hour < 24 && at.minute < 60 && at.second < 60
}

var offsetPattern = regexp.MustCompile(`^(?:utc|gmt)?([-+])(0?\d|1[0-4])(?::?([0-5]\d))?$`)

// readZone returns nil for a zone that it does not know.
func readZone(text string) *time.Location {
	m := offsetPattern.FindStringSubmatch(text)
	if m == nil {
		return zones[text]
	}
	return time.FixedZone("", atoi(m[1]+"1")*(atoi(m[2])*3600+atoi(m[3])*60))
}

var zones = map[string]*time.Location{
	"z": time.UTC, "utc": time.UTC, "gmt": time.UTC,
	"wib":  time.FixedZone("WIB", 7*3600),
	"wita": time.FixedZone("WITA", 8*3600),
	"wit":  time.FixedZone("WIT", 9*3600),
}

var months = map[string]int{
	"jan": 1, "january": 1, "januari": 1,
	"feb": 2, "february": 2, "februari": 2, "peb": 2, "pebruari": 2,
	"mar": 3, "march": 3, "maret": 3,
	"apr": 4, "april": 4,
	"may": 5, "mei": 5,
	"jun": 6, "june": 6, "juni": 6,
	"jul": 7, "july": 7, "juli": 7,
	"aug": 8, "august": 8, "agu": 8, "ags": 8, "agt": 8, "agust": 8, "agustus": 8,
	"sep": 9, "sept": 9, "september": 9,
	"oct": 10, "october": 10, "okt": 10, "oktober": 10,
	"nov": 11, "november": 11, "nop": 11, "nopember": 11,
	"dec": 12, "december": 12, "des": 12, "desember": 12,
}

// weekdays start Excel's long date format, and that of email.
var weekdays = map[string]bool{
	"mon": true, "tue": true, "wed": true, "thu": true, "fri": true, "sat": true, "sun": true,
	"monday": true, "tuesday": true, "wednesday": true, "thursday": true, "friday": true, "saturday": true, "sunday": true,
	"senin": true, "selasa": true, "rabu": true, "kamis": true, "jumat": true, "sabtu": true, "minggu": true,
}
