package calendar

import "time"

// Spacing bounds the interval before a record's next attempt. Intervals that are
// a share of the record's age grow by themselves, with no count of attempts.
func Spacing(interval, least, most time.Duration) time.Duration {
	return max(least, min(interval, most))
}
