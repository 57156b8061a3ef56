package calendar

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/fault"
)

func TestPeriodIncludesBothEnds(t *testing.T) {
	zone, err := time.LoadLocation("Asia/Jakarta")
	require.NoError(t, err)
	for _, ends := range [][2]string{
		{"2027-01-01", " 2027-01-31 "},
		{"2027-01-01T00:00:00+07:00", "2027-01-31t16:59:59z"},
		{"2027-01-01T00:00:00 07:00", "2027-01-31T16:59:59.999Z"},
	} {
		p, err := ParsePeriod(ends[0], ends[1], zone)
		require.NoError(t, err)
		assert.Equal(t, "2026-12-31T17:00:00Z", p.From.UTC().Format(time.RFC3339Nano))
		assert.Equal(t, "2027-01-31T17:00:00Z", p.Until.UTC().Format(time.RFC3339Nano))
	}
	for _, ends := range [][2]string{{"01/02/2027", ""}, {"", "2027-02-30"}, {"2027-02-01", "2027-01-31"}} {
		_, err := ParsePeriod(ends[0], ends[1], zone)
		assert.Equal(t, fault.ValidationFailed, fault.CodeOf(err), ends)
	}
}

func TestDateSpansItsWholeDayWhenTheClocksChange(t *testing.T) {
	for _, c := range []struct{ zone, date, first, last string }{
		{"Asia/Jakarta", "2027-12-12", "2027-12-11T17:00:00Z", "2027-12-12T16:59:59Z"},
		{"Europe/Berlin", "2024-10-27", "2024-10-26T22:00:00Z", "2024-10-27T22:59:59Z"},
		// Santiago and Beirut skipped a midnight, on either side of Greenwich.
		{"America/Santiago", "2024-09-07", "2024-09-07T04:00:00Z", "2024-09-08T03:59:59Z"},
		{"America/Santiago", "2024-09-08", "2024-09-08T04:00:00Z", "2024-09-09T02:59:59Z"},
		{"Asia/Beirut", "2024-03-31", "2024-03-30T22:00:00Z", "2024-03-31T20:59:59Z"},
	} {
		zone, err := time.LoadLocation(c.zone)
		require.NoError(t, err)
		first, last, err := ParseSpan("valid_until", c.date, zone)
		require.NoError(t, err)
		assert.Equal(t, []string{c.first, c.last}, []string{first.Format(time.RFC3339), last.Format(time.RFC3339)}, c)
	}
}

func TestDaysAreCountedByTheCalendarWhenTheClocksChange(t *testing.T) {
	for _, name := range []string{"Asia/Jakarta", "Europe/Berlin", "America/Santiago", "Asia/Beirut"} {
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		paid := time.Date(2024, time.January, 1, 0, 30, 0, 0, zone)
		for days := range int64(366) {
			_, last, err := ParseSpan("until", time.Date(2024, time.January, 1+int(days), 0, 0, 0, 0, time.UTC).Format(time.DateOnly), zone)
			require.NoError(t, err)
			require.Equal(t, last, EndOfDay(paid, days, zone), name)
			require.Equal(t, days, DaysBetween(paid, last, zone), name)
			require.Equal(t, last, AddDays(EndOfDay(paid, 400, zone), days-400, zone), name)
		}
	}
}
