package enrollment

import (
	"context"
	"time"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

const (
	// granted is the method of an enrollment that staff made.
	granted gateway.MethodType = "grant"
	// accessEnded is the line in a history that explains a paid enrollment without access.
	accessEnded = "access_ended"
)

// GrantRequest is support's intent to open a course to a learner for nothing.
type GrantRequest struct {
	idempotency.Caller
	Pair
	Reason string
	// AccessUntil is a date or a time, or empty to go by the course's terms.
	AccessUntil string
}

// Fingerprint tells this intent from any other under the same key.
func (r GrantRequest) Fingerprint() string {
	parts := []string{"grant", r.LearnerID, r.CourseID, r.Reason}
	if r.AccessUntil != "" {
		parts = append(parts, calendar.Normalize(r.AccessUntil))
	}
	return idempotency.Fingerprint(parts...)
}

// Grant makes a free enrollment, once for each user and key. It is a record of its
// own, so that no refund or expiry of an earlier payment can take the access away.
func (s *Service) Grant(ctx context.Context, r GrantRequest) (e Enrollment, replayed bool, err error) {
	return s.enrollByHand(ctx, r.Caller, r.Fingerprint(), r.Pair, func(_ context.Context, e *Enrollment, c course.Course, live holdings) error {
		at := s.stamp(r.Owner)
		if r.AccessUntil != "" {
			until, err := s.parseEnd(r.AccessUntil)
			if err != nil {
				return err
			}
			for _, t := range e.entitlements() {
				t.runBetween(at.Time, until, s.cfg.Zone)
			}
		}
		e.Charge.Method.Type = granted
		e.History.Note(at, "access_granted", r.Reason)
		e.admitFree(at)
		return s.checkGift(c, live)
	})
}

// parseEnd reads the field access_until.
func (s *Service) parseEnd(text string) (time.Time, error) {
	_, until, err := calendar.ParseSpan("access_until", calendar.Normalize(text), s.cfg.Zone)
	if err == nil && !until.After(s.cfg.Now()) {
		err = fault.Invalid("access_until", "The end of access must be in the future.")
	}
	return until, err
}

// EndRequest is support's intent to take an enrollment's access away.
type EndRequest struct {
	idempotency.Caller
	EnrollmentID, Reason string
}

// Fingerprint tells this intent from any other under the same key.
func (r EndRequest) Fingerprint() string {
	return idempotency.Fingerprint("end access", r.EnrollmentID, r.Reason)
}

// EndAccess frees the seats and leaves the money where it is.
func (s *Service) EndAccess(ctx context.Context, r EndRequest) (Enrollment, bool, error) {
	e, _, replayed, err := s.updateOnce(ctx, r.Caller, r.Fingerprint(), r.EnrollmentID, func(_ context.Context, e *Enrollment, _ string) error {
		at, open := s.stamp(r.Owner), false
		for _, t := range e.entitlements() {
			open = open || t.OpenAt(at.Time)
			unused := max(0, calendar.DaysBetween(at.Time, t.Until, s.cfg.Zone))
			t.takeAway(at.Time, max(0, t.Days-unused))
		}
		if !open {
			return fault.New(fault.NotApplicable, "This enrollment gives no access.").About(e.ID)
		}
		e.History.Note(at, accessEnded, r.Reason)
		return nil
	})
	return e, replayed, err
}

// EndedByHand reports whether staff took the access away.
func (e Enrollment) EndedByHand() bool { return e.History.Has(accessEnded) }
