package enrollment

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

// holds is what an enrollment counts against. The counts change only in the
// transaction that changes the enrollment.
type holds struct{ seat, voucher bool }

// A refund frees the seat but not the voucher, which has been used.
func (e Enrollment) holds() holds {
	return holds{
		seat:    e.Status == payment.Pending || e.Access,
		voucher: e.VoucherCode != "" && (e.Status == payment.Pending || !e.PaidAt.IsZero()),
	}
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

// retake holds again what an enrollment had given up. If it refuses, it holds nothing.
func (s *Service) retake(ctx context.Context, e Enrollment, h holds) (refusal *fault.Error, err error) {
	if h.seat {
		err = s.retakeSeat(ctx, e)
	}
	if h.voucher && err == nil {
		err = s.cfg.Vouchers.Hold(ctx, e.VoucherCode, e.LearnerID)
	}
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return refusal, s.release(ctx, e, holds{seat: h.seat})
	}
	return nil, err
}

// retakeSeat counts the seat as taken even when it then refuses it.
func (s *Service) retakeSeat(ctx context.Context, e Enrollment) error {
	c, found, err := s.cfg.Courses.HoldSeats(ctx, e.CourseID, 1)
	if err != nil {
		return err
	}
	if !found {
		return errors.New("the course of an enrollment is gone from the database")
	}
	live, err := s.liveEnrollments(ctx, c, []string{e.LearnerID})
	if err != nil {
		return err
	}
	return checkSeat(c, live[e.LearnerID])
}

// checkSeat refuses a seat to a learner whose live enrollment, if any, is liveID.
func checkSeat(c course.Course, liveID string) error {
	if c.Repurchase == course.RepurchaseOnce && liveID != "" {
		return fault.New(fault.AlreadyEnrolled, "You already have an enrollment in this course.").About(liveID)
	}
	if c.Full() {
		return fault.New(fault.CourseFull, "Every seat in this course is taken.")
	}
	return nil
}

// liveEnrollments maps learners to their seat-holding enrollment in a course that
// is bought once. A read is enough because the transaction has locked the course.
func (s *Service) liveEnrollments(ctx context.Context, c course.Course, learners []string) (map[string]string, error) {
	live := map[string]string{}
	if c.Repurchase != course.RepurchaseOnce {
		return live, nil
	}
	found, err := mongodb.FindAll[Enrollment](ctx, s.enrollments, bson.M{
		"learner_id": bson.M{"$in": learners}, "course_id": c.ID,
		"$or": bson.A{bson.M{"payment_status": payment.Pending}, bson.M{"access": true}},
	})
	for _, e := range found {
		live[e.LearnerID] = e.ID
	}
	return live, err
}
