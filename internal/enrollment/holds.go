package enrollment

import (
	"context"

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
	if c.Repurchase == course.RepurchaseOnce && len(live) > 0 {
		if e := live[0]; e.AwaitsMoney() {
			return fault.New(fault.AlreadyEnrolled,
				"You have an unpaid order for this course. Pay it or, to pay another way, send its id in replaces.").About(e.ID)
		}
		return fault.New(fault.AlreadyEnrolled, "You already have an enrollment in this course.").About(live[0].ID)
	}
	if c.Full() && !bringsSeat {
		return fault.New(fault.CourseFull, "Every seat in this course is taken.")
	}
	return nil
}
