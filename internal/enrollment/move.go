package enrollment

import (
	"cmp"
	"context"
	"time"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// accessMoved is the line in a history that has support's reason. The next has the times.
const accessMoved = "access_moved"

// MoveRequest is support's intent to have timed access end at another time.
type MoveRequest struct {
	idempotency.Caller
	EnrollmentID, Reason string
	// AccessUntil is a date or a time.
	AccessUntil string
	// CourseID names one part of a bundle. Empty, the bundle moves with its parts.
	CourseID string
}

// Fingerprint tells this intent from any other under the same key.
func (r MoveRequest) Fingerprint() string {
	return idempotency.Fingerprint("move access", r.EnrollmentID, r.CourseID, calendar.Normalize(r.AccessUntil), r.Reason)
}

// MoveAccess moves an end once for each user and key. Access that has run out begins again.
func (s *Service) MoveAccess(ctx context.Context, r MoveRequest) (Enrollment, bool, error) {
	e, _, replayed, err := s.updateOnce(ctx, r.Caller, r.Fingerprint(), r.EnrollmentID, func(ctx context.Context, e *Enrollment, _ string) error {
		until, err := s.parseEnd(r.AccessUntil)
		if err != nil {
			return err
		}
		moved := e.entitlementTo(cmp.Or(r.CourseID, e.CourseID))
		if err := e.checkMovable(moved); err != nil {
			return err
		}
		was, at := *moved, s.stamp(r.Owner)
		e.History.Note(at, accessMoved, r.Reason)
		e.History.Note(at, "access_until", was.CourseID+": "+s.showTime(was.Until)+" → "+s.showTime(until))
		along := []*Entitlement{moved}
		if was.CourseID == e.CourseID {
			along = e.entitlements()
		}
		reopened, err := s.move(along, was, until, at.Time)
		if err != nil || !reopened {
			return err
		}
		return s.checkReopening(ctx, e, was, at.Time)
	})
	return e, replayed, err
}

// Movable lists the entitlements whose end MoveAccess can move.
func (e Enrollment) Movable() (movable []Entitlement) {
	for _, t := range e.entitlements() {
		if e.checkMovable(t) == nil {
			movable = append(movable, *t)
		}
	}
	return movable
}

func (e *Enrollment) checkMovable(t *Entitlement) error {
	switch {
	case t == nil:
		return fault.Invalid("course_id", "This enrollment does not include that course.")
	case !t.Access && !t.Lapsed:
		return fault.New(fault.NotApplicable, "This enrollment's access was never given, or was taken away. Grant it instead.").About(e.ID)
	case !t.Timed():
		return fault.New(fault.NotApplicable, "Access to %s is for ever. In a bundle, course_id can name a part that is timed.", t.CourseID).About(e.ID)
	}
	return nil
}

// move gives a new end to the entitlements that ended with was, and as many days to those
// that are open and end at another time. It reports whether any had run out.
func (s *Service) move(along []*Entitlement, was Entitlement, until, now time.Time) (reopened bool, err error) {
	from := was.Until
	if !was.OpenAt(now) {
		from = now
	}
	days := calendar.DaysBetween(from, until, s.cfg.Zone)
	for _, t := range along {
		switch together := t.Until.Equal(was.Until); {
		case !t.OpenAt(now) && together:
			// Its old run is over, and nothing in that may move it again.
			t.runBetween(now, until, s.cfg.Zone)
			t.Run, t.Place, reopened = mongodb.NewID(), 0, true
		case !t.OpenAt(now):
		case t.Days+days < 0:
			return false, fault.Invalid("access_until", "This enrollment gives only %d days of %s, after those of an earlier one. End its access, and move that one.", t.Days, t.CourseID)
		case together:
			t.Days, t.Until = t.Days+days, until
		default:
			t.Days, t.Until = t.Days+days, calendar.AddDays(t.Until, days, s.cfg.Zone)
		}
	}
	return reopened, nil
}

// checkReopening holds access that begins again to the rules of a grant.
func (s *Service) checkReopening(ctx context.Context, e *Enrollment, was Entitlement, now time.Time) error {
	courses, live, err := s.lockAround(ctx, e)
	if err == nil && !was.OpenAt(now) {
		err = s.checkGift(courses[was.CourseID], live.without(e.ID))
	}
	if err = cmp.Or(err, checkSeats(e, courses, live, live)); err != nil {
		return err
	}
	// An import that was over when it came has marked no course.
	return s.share(ctx, courses, e)
}
