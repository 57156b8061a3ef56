package chaos

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// The lines of a history that the checker reads.
const (
	lineGranted = "access_granted"
	lineMoved   = "access_moved"
	lineExpired = "access_expired"
)

// pair is a learner and a course.
type pair struct{ learner, course string }

// holding is what one enrollment should give of one course. That follows from the course's
// terms, the money and what support asked for, and never from the stored access.
type holding struct {
	pair
	of *enrollmentDoc
	// days is zero for ever.
	days int64
	// cut is the end that support set, which falls within the run.
	cut time.Time
}

func (h holding) given() bool { return !h.of.PaidAt.IsZero() }
func (h holding) timed() bool { return h.days > 0 || !h.cut.IsZero() }

// open reports whether it should give access once the run is over.
func (h holding) open() bool { return h.of.stands() && h.cut.IsZero() }

// neverOpen reports whether it is a grant whose first stored version had already run out.
func (h holding) neverOpen() bool {
	return h.of.granted() && h.of.Version == 0 && len(h.of.expiries(h.course)) > 0
}

// ownSeat reports whether it is a purchase of the course itself, for ever.
func (h holding) ownSeat() bool { return h.course == h.of.Course && !h.timed() }

// plain leaves out a bundle.
func (h holding) plain() bool { return h.ownSeat() && len(h.of.Parts) == 0 }

// stored is zero if the enrollment lacks the course.
func (h holding) stored() partDoc {
	all := append([]partDoc{{h.of.Course, h.of.Access, h.of.Until}}, h.of.Parts...)
	if i := slices.IndexFunc(all, func(p partDoc) bool { return p.Course == h.course }); i >= 0 {
		return all[i]
	}
	return partDoc{}
}

// holdings lists them all, by learner and course.
func (ev *evidence) holdings() map[pair][]holding {
	terms, asked, all := map[string]courseDoc{}, map[string]*intent{}, map[pair][]holding{}
	for _, course := range ev.courses {
		terms[course.ID] = course
	}
	for _, it := range ev.intents {
		asked[it.key] = it
	}
	for i := range ev.enrollments {
		e := &ev.enrollments[i]
		for _, course := range append([]string{e.Course}, terms[e.Course].Includes...) {
			h := holding{pair: pair{e.Learner, course}, of: e, days: cmp.Or(terms[e.Course].Days, terms[course].Days)}
			for _, line := range e.lines(lineGranted, lineMoved) {
				if it := asked[line.Detail]; it != nil && (it.body["course_id"] == nil || it.body["course_id"] == course) {
					h.cut = it.until
				}
			}
			all[h.pair] = append(all[h.pair], h)
		}
	}
	return all
}

func (e enrollmentDoc) lines(what ...string) []lineDoc {
	return where(e.History, func(l lineDoc) bool { return slices.Contains(what, l.What) })
}

func (e enrollmentDoc) granted() bool { return len(e.lines(lineGranted)) > 0 }

// expiries are the lines which say that the course's time ran out.
func (e enrollmentDoc) expiries(course string) []lineDoc {
	return where(e.lines(lineExpired), func(l lineDoc) bool { return slices.Contains(strings.Split(l.Detail, ", "), course) })
}

func (e enrollmentDoc) kept() (cents int64) {
	for _, m := range e.Movements {
		cents += m.Cents
	}
	return cents
}

// stands reports whether it was granted, or was paid and the money has not all gone back.
func (e enrollmentDoc) stands() bool { return !e.PaidAt.IsZero() && (e.granted() || e.kept() > 0) }

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
