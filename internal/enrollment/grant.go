package enrollment

import (
	"context"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/payment"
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
	LearnerID, CourseID, Reason string
}

// Fingerprint tells this intent from any other under the same key.
func (r GrantRequest) Fingerprint() string {
	return idempotency.Fingerprint("grant", r.LearnerID, r.CourseID, r.Reason)
}

// Grant makes a free enrollment, once for each user and key. It is a record of its
// own, so that no refund or expiry of an earlier payment can take the access away.
func (s *Service) Grant(ctx context.Context, r GrantRequest) (e Enrollment, replayed bool, err error) {
	id, replayed, err := idempotency.Once(ctx, s.cfg.DB, r.Caller, r.Fingerprint(), func(ctx context.Context, id string) error {
		c, found, err := s.cfg.Courses.HoldSeats(ctx, r.CourseID, 1)
		if err != nil {
			return err
		}
		if !found {
			return fault.New(fault.NotFound, "There is no such course.")
		}
		switch has, err := s.HasAccess(ctx, r.LearnerID, c.ID); {
		case err != nil:
			return err
		case has:
			return fault.New(fault.AlreadyEnrolled, "The learner already has access to this course.")
		}
		// An open order could still be paid, and the course would be the learner's twice.
		switch live, err := s.liveEnrollments(ctx, c.ID, false, r.LearnerID); {
		case err != nil:
			return err
		case c.Repurchase == course.RepurchaseOnce && len(live) > 0:
			return fault.New(fault.AlreadyEnrolled, "The learner has a pending enrollment in this course. Cancel or resolve it first.").About(live[r.LearnerID][0].ID)
		}
		if err := checkSeat(c, nil, false); err != nil {
			return err
		}
		at := s.stamp(r.Owner)
		e := Enrollment{Fingerprint: r.Fingerprint(), CourseID: c.ID, CourseTitle: c.Title}
		e.Payment = payment.Payment{
			// The staff's key is theirs, and the learner may have used the same one.
			ID: id, LearnerID: r.LearnerID, Key: idempotency.Key(id), Amount: money.Money{Currency: c.Price.Currency},
			CreatedAt: at.Time, ExpiresAt: at.Time,
		}
		e.Charge = payment.Charge{Method: gateway.Method{Type: granted}, KnownAs: []string{e.intent().reference()}}
		e.History.Note(at, "access_granted", r.Reason)
		e.admitFree(at)
		return s.store(ctx, []Enrollment{e})
	})
	if err != nil {
		return Enrollment{}, false, err
	}
	e, err = s.Get(ctx, id)
	return e, replayed, err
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

// EndAccess frees the seat and leaves the money where it is.
func (s *Service) EndAccess(ctx context.Context, r EndRequest) (Enrollment, bool, error) {
	e, _, replayed, err := s.updateOnce(ctx, r.Caller, r.Fingerprint(), r.EnrollmentID, func(e *Enrollment, _ string) error {
		if !e.Access {
			return fault.New(fault.NotApplicable, "This enrollment gives no access.").About(e.ID)
		}
		e.Access = false
		e.History.Note(s.stamp(r.Owner), accessEnded, r.Reason)
		return nil
	})
	return e, replayed, err
}

// EndedByHand reports whether staff took the access away.
func (e Enrollment) EndedByHand() bool { return e.History.Has(accessEnded) }
