package enrollment

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

// checkSeats refuses e unless every course has the seat that a learner would need to go
// from their holdings before to e and the others.
func checkSeats(e *Enrollment, courses map[string]course.Course, before, others holdings) error {
	for _, id := range e.courseIDs() {
		switch c := courses[id]; {
		case !c.Full() || others.with(*e).seatsSince(before)[id] <= 0:
		case id == e.CourseID:
			return fault.New(fault.CourseFull, "Every seat in this course is taken.")
		default:
			full := fault.New(fault.CourseFull, "Every seat is taken in %s (%s), which this bundle includes.", c.Title, id)
			full.CourseID = id
			return full
		}
	}
	return nil
}

// checkRepeat refuses a purchase of a course that is bought once, unless the learner has
// nothing of it, or renews names their latest enrollment. Any course holds a renewal to that.
func (s *Service) checkRepeat(c course.Course, live holdings, renews string) error {
	if c.Repurchase != course.RepurchaseOnce && renews == "" {
		return nil
	}
	latest, access := live.latest(c.ID, s.cfg.Now())
	order, waiting := live.pendingFor(c.ID)
	switch {
	case latest != nil && !access.Timed():
		return fault.New(fault.AlreadyEnrolled, "You already have an enrollment in this course.").About(latest.ID)
	case waiting && order.CourseID != c.ID:
		return fault.New(fault.AlreadyEnrolled, "You have an unpaid order for a bundle that includes this course. Pay or cancel it.").About(order.ID)
	case waiting && order.AwaitsMoney():
		return fault.New(fault.AlreadyEnrolled,
			"You have an unpaid order for this course. Pay it or, to pay another way, send its id in replaces.").About(order.ID)
	case waiting:
		return fault.New(fault.AlreadyEnrolled, "You already have an enrollment in this course.").About(order.ID)
	case latest != nil && latest.ID != renews:
		return fault.New(fault.AlreadyEnrolled, "You have this course until %s. To extend it, send the id of your latest enrollment in renews.",
			s.showTime(access.Until)).About(latest.ID)
	}
	return nil
}

// checkRenews refuses an id that never gave the learner the course.
func (s *Service) checkRenews(ctx context.Context, learnerID, courseID, renews string) error {
	if renews == "" {
		return nil
	}
	e, found, err := mongodb.FindOne[Enrollment](ctx, s.enrollments, bson.M{"_id": renews, "learner_id": learnerID})
	switch {
	case err != nil:
		return err
	case !found:
		return fault.Invalid("renews", "The learner has no enrollment of that id.")
	case e.entitlementTo(courseID) == nil:
		return fault.Invalid("renews", "That enrollment is for another course.")
	case e.PaidAt.IsZero():
		return fault.Invalid("renews", "That order was never paid. To pay it another way, send its id in replaces.")
	}
	return nil
}

// checkGift refuses to give by hand what a learner has, or may be about to buy twice.
func (s *Service) checkGift(c course.Course, live holdings) error {
	if latest, _ := live.latest(c.ID, s.cfg.Now()); latest != nil {
		return fault.New(fault.AlreadyEnrolled, "The learner already has access to this course.").About(latest.ID)
	}
	if order, waiting := live.pendingFor(c.ID); waiting && c.Repurchase == course.RepurchaseOnce {
		return fault.New(fault.AlreadyEnrolled, "The learner has a pending enrollment in this course. Cancel or resolve it first.").About(order.ID)
	}
	return nil
}

// pendingFor passes over the orders that are closed, and only keep their seat.
func (h holdings) pendingFor(courseID string) (Enrollment, bool) {
	for _, e := range h {
		if e.Status == payment.Pending && e.entitlementTo(courseID) != nil {
			return e, true
		}
	}
	return Enrollment{}, false
}

func (s *Service) showTime(t time.Time) string { return t.In(s.cfg.Zone).Format(time.RFC3339) }
