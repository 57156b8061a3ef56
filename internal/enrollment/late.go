package enrollment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/payment"
)

// judgeLateMoney follows a payment for an order that had ended. It buys the course if
// the seats and the voucher can be had again, and is flagged to go back if not.
func (s *Service) judgeLateMoney(ctx context.Context, before Enrollment, next *Enrollment) error {
	if before.Status == payment.Pending || !next.paidSince(before) {
		return nil
	}
	courses, live, err := s.lockAround(ctx, next)
	if err != nil {
		return err
	}
	err = s.retake(ctx, courses, live, before, *next)
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		why := refusal.Message
		if refusal.EnrollmentID != "" {
			why = "The learner has order " + refusal.EnrollmentID + " for this course."
		}
		next.Reject(before.Payment, s.stamp(history.System), why)
		next.setAccess(false)
		return nil
	}
	return err
}

// lockAround is for a stored enrollment that is about to need seats again.
func (s *Service) lockAround(ctx context.Context, e *Enrollment) (map[string]course.Course, holdings, error) {
	ids := e.courseIDs()
	courses, err := s.holdCourses(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	if len(courses) != len(ids) {
		return nil, nil, errors.New("a course of an enrollment is gone from the database")
	}
	live, err := s.lockHoldings(ctx, ids, e.LearnerID)
	return courses, live[e.LearnerID], err
}

// retake checks that an order can have its seats again, and holds its voucher. Orders that
// still wait to pay for the same purchase are cancelled, and give way. A refusal has
// written nothing.
func (s *Service) retake(ctx context.Context, courses map[string]course.Course, live holdings, before, e Enrollment) error {
	var rivals holdings
	if c := courses[e.CourseID]; e.Access {
		isRival := func(other Enrollment) bool {
			onePurchase := c.Repurchase == course.RepurchaseOnce || e.Renews != "" || other.firstOrder() == e.firstOrder()
			return other.CourseID == c.ID && onePurchase && (other.AwaitsMoney() || other.Kept)
		}
		others := live.without(e.ID)
		rivals, others = others.where(isRival), others.where(func(other Enrollment) bool { return !isRival(other) })
		// An unpaid bundle is no reason to send back the money for one of its parts.
		owned := others.where(func(other Enrollment) bool { return other.CourseID == c.ID || !other.reserves() })
		if err := cmp.Or(s.checkRepeat(c, owned, e.Renews), checkSeats(&e, courses, live, others)); err != nil {
			return err
		}
	}
	// A rival with the same voucher has to give up its use before that can be taken.
	needsUse := e.holdsVoucher() && !before.holdsVoucher()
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
		e.HandoverUntil = time.Time{}
		if at := s.stamp(history.System); e.AwaitsMoney() {
			e.Supersede(paid.ID, at)
			e.Wake(at.Time)
		}
		return nil
	})
	return err
}
