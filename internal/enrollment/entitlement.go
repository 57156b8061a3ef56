package enrollment

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/payment"
)

// accessExpired is the line in a history at which timed access was found to be over.
const accessExpired = "access_expired"

// Entitlement is what an enrollment gives of one course: its own, or a bundle's part.
type Entitlement struct {
	CourseID string `bson:"course_id"`
	// Access stays set past Until, and holds the seat, until a save notices. Ask OpenAt.
	Access bool `bson:"access"`
	// Days is how long timed access lasts. Until is set when that begins.
	Days  int64     `bson:"access_days,omitempty"`
	Until time.Time `bson:"access_until,omitempty"`
	// Purchases that extend one another are a run, and Place is their order in it. Run is
	// empty on the first, whose id names it.
	Run   string `bson:"run,omitempty"`
	Place int    `bson:"place,omitempty"`
	// Lapsed says that time ran out, and nobody took the access away.
	Lapsed bool `bson:"lapsed,omitempty"`
	// Warn says that Until has yet to be announced as near.
	Warn bool `bson:"warn,omitempty"`
}

// Entitle lists what a purchase of c would give, its own course first. Courses has its parts.
func Entitle(c course.Course, courses map[string]course.Course) []Entitlement {
	all := []Entitlement{{CourseID: c.ID, Days: c.AccessDays}}
	for _, id := range c.Includes {
		all = append(all, Entitlement{CourseID: id, Days: cmp.Or(c.AccessDays, courses[id].AccessDays)})
	}
	return all
}

// Sharing says how such a list has each course in which it needs no seat of its own.
func Sharing(all []Entitlement) map[string]course.Sharing {
	shared := map[string]course.Sharing{}
	if all[0].Timed() {
		shared[all[0].CourseID] = course.SharedByTime
	}
	for _, part := range all[1:] {
		shared[part.CourseID] = course.SharedAsPart
	}
	return shared
}

// Timed reports whether the access has an end, or will have once it is paid for.
func (t Entitlement) Timed() bool { return t.Days > 0 || !t.Until.IsZero() }

// OpenAt reports whether it gives access at a time.
func (t Entitlement) OpenAt(now time.Time) bool {
	return t.Access && (t.Until.IsZero() || now.Before(t.Until))
}

// overdue reports whether access is over, and that has yet to be recorded.
func (t Entitlement) overdue(now time.Time) bool { return t.Access && !t.OpenAt(now) }

// extends reports whether t is open, and comes later in the run of an enrollment's entitlement.
func (t Entitlement) extends(earlier Entitlement, enrollmentID string) bool {
	return t.Access && t.Run == cmp.Or(earlier.Run, enrollmentID) && t.Place > earlier.Place
}

// runBetween gives access between two times, whatever else the learner has.
func (t *Entitlement) runBetween(from, until time.Time, zone *time.Location) {
	t.Days, t.Until = max(0, calendar.DaysBetween(from, until, zone)), until
	t.Access, t.Lapsed, t.Warn = true, false, true
}

// takeAway ends access for good. Timed access keeps the given number of its days, and
// the rest come off the purchases that extend it.
func (t *Entitlement) takeAway(now time.Time, keptDays int64) {
	t.Access, t.Lapsed = false, false
	if t.Until.IsZero() {
		return
	}
	if t.Days = keptDays; t.Until.After(now) {
		t.Until = now.Truncate(time.Second)
	}
}

// entitle gives the enrollment what Entitle listed.
func (e *Enrollment) entitle(all []Entitlement) {
	e.Entitlement, e.Parts = all[0], append([]Entitlement(nil), all[1:]...)
}

// entitlements are the enrollment's own and its parts', to read or to change.
func (e *Enrollment) entitlements() []*Entitlement {
	all := append(make([]*Entitlement, 0, 1+len(e.Parts)), &e.Entitlement)
	for i := range e.Parts {
		all = append(all, &e.Parts[i])
	}
	return all
}

// Entitlements are the enrollment's own and then its parts'.
func (e Enrollment) Entitlements() []Entitlement {
	return append([]Entitlement{e.Entitlement}, e.Parts...)
}

// entitlementTo returns nil for a course that the enrollment has nothing to do with.
func (e *Enrollment) entitlementTo(courseID string) *Entitlement {
	if e.CourseID == courseID {
		return &e.Entitlement
	}
	if i := slices.IndexFunc(e.Parts, func(t Entitlement) bool { return t.CourseID == courseID }); i >= 0 {
		return &e.Parts[i]
	}
	return nil
}

func (e *Enrollment) courseIDs() (ids []string) {
	for _, t := range e.entitlements() {
		ids = append(ids, t.CourseID)
	}
	return ids
}

// plain reports whether the enrollment is for one course, for ever. Among their own
// kind, those take a seat and are announced one by one, as format 1 has it.
func (e *Enrollment) plain() bool { return len(e.Parts) == 0 && !e.Timed() }

// reserves reports whether an unpaid order holds its seats and its voucher.
func (e *Enrollment) reserves() bool { return e.Status == payment.Pending || e.Kept }

// lapse records the end of any access whose time is over, in the given courses.
func (e *Enrollment) lapse(at history.Stamp, courseIDs []string) {
	var ended []string
	for _, t := range e.entitlements() {
		if t.overdue(at.Time) && slices.Contains(courseIDs, t.CourseID) {
			t.Access, t.Lapsed, ended = false, true, append(ended, t.CourseID)
		}
	}
	if ended != nil {
		e.History.Note(at, accessExpired, strings.Join(ended, ", "))
	}
}

// scheduleEnds says when the worker is next needed for timed access.
func (e *Enrollment) scheduleEnds() {
	e.EndsAt, e.WarnsOf = time.Time{}, time.Time{}
	for _, t := range e.entitlements() {
		if !t.Access || t.Until.IsZero() {
			continue
		}
		if e.EndsAt.IsZero() || t.Until.Before(e.EndsAt) {
			e.EndsAt = t.Until
		}
		if t.Warn && (e.WarnsOf.IsZero() || t.Until.Before(e.WarnsOf)) {
			e.WarnsOf = t.Until
		}
	}
}
