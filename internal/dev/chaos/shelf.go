package chaos

import (
	"fmt"
	"time"
)

// partSeats is enough for most of a shelf's members, and too few for all.
const partSeats = 12

// shelf names courses and bundles that overlap. Like a limited course, each shelf is on
// offer for a part of the run.
type shelf struct{ book, club, pass, duo, season string }

func shelfOf(offer int64) shelf {
	id := func(name string) string { return fmt.Sprint(name, "-", offer) }
	return shelf{id("book"), id("club"), id("pass"), id("duo"), id("season")}
}

// parts differ in their days, so that a run which loses the wrong purchase ends on the wrong day.
func (s shelf) parts() map[string]object {
	return map[string]object{
		s.book: {"seats": partSeats},
		s.club: {"seats": partSeats, "access_days": 30, "repurchase": "once"},
		s.pass: {"access_days": 7},
	}
}

// bundles are one whose parts keep their own terms, and one that sets its days for them all.
func (s shelf) bundles() map[string]object {
	return map[string]object{
		s.duo:    {"includes": []string{s.book, s.club}},
		s.season: {"includes": []string{s.pass, s.club, s.book}, "access_days": 100, "seats": offerLimit},
	}
}

// noonZone is a time zone in which it is about noon, and the last second of the day there.
// A run in it meets no midnight, so every purchase counts its days from the same date.
func noonZone(now time.Time) (name string, dayEnd time.Time) {
	hoursEast := 12 - now.UTC().Hour()
	year, month, day := now.UTC().Date()
	// These zones' names have the sign reversed.
	return fmt.Sprintf("Etc/GMT%+d", -hoursEast), time.Date(year, month, day, 23-hoursEast, 59, 59, 0, time.UTC)
}
