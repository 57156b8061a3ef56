package enrollment

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/payment"
)

// judgeLateMoney follows a payment for an order that had ended. It buys the course if
// the seat and the voucher can be had again, and is flagged to go back if not.
func (s *Service) judgeLateMoney(ctx context.Context, before Enrollment, next *Enrollment) error {
	if before.Status == payment.Pending || !next.paidSince(before) {
		return nil
	}
	// The seat is taken first, and given back if it is not needed, to lock the course.
	c, found, err := s.cfg.Courses.HoldSeats(ctx, next.CourseID, 1)
	if err != nil {
		return err
	}
	if !found {
		return errors.New("the course of an enrollment is gone from the database")
	}
	err = s.retake(ctx, c, before, *next)
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		why := refusal.Message
		if refusal.EnrollmentID != "" {
			why = "The learner has order " + refusal.EnrollmentID + " for this course."
		}
		next.Reject(before.Payment, s.stamp(history.System), why)
		next.Access, err = false, nil
	}
	if err != nil || next.holds().without(before.holds()).seat {
		return err
	}
	return s.cfg.Courses.ReleaseSeats(ctx, c.ID, 1)
}

// retake holds again what an order had given up. Orders that still wait to pay for the
// same purchase are cancelled, and give way. A refusal has written nothing.
func (s *Service) retake(ctx context.Context, c course.Course, before, e Enrollment) error {
	var rivals []Enrollment
	if e.Access {
		live, err := s.liveEnrollments(ctx, c.ID, true, e.LearnerID)
		if err != nil {
			return err
		}
		var others []Enrollment
		for _, other := range live[e.LearnerID] {
			if other.AwaitsMoney() && (c.Repurchase == course.RepurchaseOnce || other.firstOrder() == e.firstOrder()) {
				rivals = append(rivals, other)
			} else {
				others = append(others, other)
			}
		}
		if err := checkSeat(c, others, before.Kept || len(rivals) > 0); err != nil {
			return err
		}
	}
	// A rival with the same voucher has to give up its use before that can be taken.
	needsUse := e.holds().without(before.holds()).voucher
	fromRival := slices.ContainsFunc(rivals, func(r Enrollment) bool { return r.VoucherCode == e.VoucherCode })
	if needsUse && !fromRival {
		if err := s.cfg.Vouchers.Hold(ctx, e.VoucherCode, e.LearnerID); err != nil {
			return err
		}
	}
	for _, rival := range rivals {
		if err := s.supersede(ctx, rival, e); err != nil {
			return err
		}
	}
	if needsUse && fromRival {
		if err := s.cfg.Vouchers.Hold(ctx, e.VoucherCode, e.LearnerID); fault.CodeOf(err) != "" {
			return fmt.Errorf("the voucher use that enrollment %s was given is gone", e.ID)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) supersede(ctx context.Context, waiting, paid Enrollment) error {
	_, err := s.update(ctx, waiting, func(e *Enrollment) error {
		at := s.stamp(history.System)
		e.Supersede(paid.ID, at)
		e.Wake(at.Time)
		return nil
	})
	return err
}
