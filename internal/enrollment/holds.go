package enrollment

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/payment"
)

// holds is what an enrollment counts against. The counts change only in the
// transaction that changes the enrollment.
type holds struct{ seat, voucher bool }

// A refund frees the seat but not the voucher, which has been used.
func (e Enrollment) holds() holds {
	reserves := e.Status == payment.Pending || e.Kept
	return holds{seat: reserves || e.Access, voucher: e.VoucherCode != "" && (reserves || !e.PaidAt.IsZero())}
}

// reserving lists, for an $or, the states in which an unpaid order has its holds.
func reserving() bson.A {
	return bson.A{bson.M{"payment_status": payment.Pending}, bson.M{"kept": true}}
}

// without is what h holds and other does not.
func (h holds) without(other holds) holds {
	return holds{seat: h.seat && !other.seat, voucher: h.voucher && !other.voucher}
}

func (s *Service) release(ctx context.Context, e Enrollment, h holds) error {
	if h.seat {
		if err := s.cfg.Courses.ReleaseSeats(ctx, e.CourseID, 1); err != nil {
			return err
		}
	}
	if h.voucher {
		return s.cfg.Vouchers.Release(ctx, e.VoucherCode, e.LearnerID)
	}
	return nil
}

// checkSeat refuses a seat to a learner who has these other live enrollments in the
// course. One who brings a seat along needs no free one.
func checkSeat(c course.Course, live []Enrollment, bringsSeat bool) error {
	if e, found := firstLive(live); found && c.Repurchase == course.RepurchaseOnce {
		if e.AwaitsMoney() {
			return fault.New(fault.AlreadyEnrolled,
				"You have an unpaid order for this course. Pay it or, to pay another way, send its id in replaces.").About(e.ID)
		}
		return fault.New(fault.AlreadyEnrolled, "You already have an enrollment in this course.").About(e.ID)
	}
	if c.Full() && !bringsSeat {
		return fault.New(fault.CourseFull, "Every seat in this course is taken.")
	}
	return nil
}

// firstLive passes over the orders that are closed, and only keep their seat.
func firstLive(live []Enrollment) (Enrollment, bool) {
	if i := slices.IndexFunc(live, func(e Enrollment) bool { return !e.Kept }); i >= 0 {
		return live[i], true
	}
	return Enrollment{}, false
}
