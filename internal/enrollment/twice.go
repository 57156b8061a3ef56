package enrollment

import (
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/payment"
)

// mayBePaidTwice reports whether a change is a payment that could be its purchase's
// second. A charge that went straight through, with no rival, costs no search.
func mayBePaidTwice(before, next Enrollment) bool {
	return next.paidSince(before) && (next.Waited() || next.Contested)
}

// wentBack reports whether a change has returned all that paid for the course.
func wentBack(before, next Enrollment) bool { return before.Stands() && !next.Stands() }

// flagIfPaidTwice makes a refund due if another order has paid for the same purchase.
//
// Two transactions must not each miss the other's payment, and a read locks nothing.
// So it also writes the learner's pending orders for the course. Two that had both
// ended meet at the learner's lock instead.
func (s *Service) flagIfPaidTwice(ctx context.Context, before Enrollment, next *Enrollment) error {
	if !mayBePaidTwice(before, *next) || !next.Stands() {
		return nil
	}
	pending := next.othersInCourse(bson.M{"payment_status": payment.Pending})
	if err := s.lock(ctx, pending, bson.M{"contested": true}); err != nil {
		return err
	}
	first, err := s.claimFirstPayment(ctx, *next)
	if first == "" && err == nil {
		first, err = s.bundleThatCameFirst(ctx, *next)
	}
	if first != "" {
		next.FlagDuplicate(first, s.stamp(history.System))
	}
	return err
}

// bundleThatCameFirst returns the id of any bundle that gave the learner e's course for
// ever while e waited, if that course is bought once. Such a bundle has contested e.
func (s *Service) bundleThatCameFirst(ctx context.Context, e Enrollment) (string, error) {
	if !e.Contested {
		return "", nil
	}
	live, err := s.lockHoldings(ctx, e.courseIDs(), e.LearnerID)
	bundles := live[e.LearnerID].where(func(other Enrollment) bool { return other.CourseID != e.CourseID })
	bundle, part := bundles.latest(e.CourseID, s.cfg.Now())
	if bundle == nil || part.Timed() {
		return "", err
	}
	c, err := s.cfg.Courses.Get(ctx, e.CourseID)
	if c.Repurchase != course.RepurchaseOnce {
		return "", err
	}
	return bundle.ID, nil
}

// reviewDuplicates clears the flags that named an order whose money has now gone back,
// unless a third order has paid for the purchase too. It runs after that order's save.
func (s *Service) reviewDuplicates(ctx context.Context, before, next Enrollment) error {
	if !wentBack(before, next) {
		return nil
	}
	duplicates, err := s.findOfLearners(ctx, bson.M{"learner_id": next.LearnerID, "duplicate_of": next.ID, "flags.reason": payment.RefundDue})
	for i := 0; i < len(duplicates) && err == nil; i++ {
		_, err = s.update(ctx, duplicates[i], func(e *Enrollment) error {
			first, err := s.claimFirstPayment(ctx, *e)
			if at := s.stamp(history.System); first != "" {
				e.FlagDuplicate(first, at)
			} else {
				e.ClearDuplicate(at)
			}
			return err
		})
	}
	return err
}

// claimFirstPayment returns the id of the unflagged order, if any, that has paid for the
// same purchase as e. Noting it there conflicts with a refund that would miss e's flag.
func (s *Service) claimFirstPayment(ctx context.Context, e Enrollment) (string, error) {
	paidSince, err := s.findOfLearners(ctx, e.othersInCourse(bson.M{
		"history": bson.M{"$elemMatch": bson.M{"what": payment.Paid, "at": bson.M{"$gt": e.Began()}}},
	}))
	i := slices.IndexFunc(paidSince, func(other Enrollment) bool {
		return other.Stands() && !other.FlaggedAsDuplicate() && e.Duplicates(other.Payment)
	})
	if i < 0 {
		return "", err
	}
	first, err := s.update(ctx, paidSince[i], func(first *Enrollment) error {
		first.History.Note(s.stamp(history.System), "paid_again", e.ID)
		return nil
	})
	return first.ID, err
}

// othersInCourse narrows a filter to the learner's other orders for the course.
func (e Enrollment) othersInCourse(filter bson.M) bson.M {
	filter["learner_id"], filter["course_id"], filter["_id"] = e.LearnerID, e.CourseID, bson.M{"$ne": e.ID}
	return filter
}

// lock gives a learner's matching enrollments a new version, with any fields set. A save
// of one that was prepared meanwhile is then prepared again.
func (s *Service) lock(ctx context.Context, filter, set bson.M) error {
	update := bson.M{"$inc": bson.M{"version": int64(1)}}
	if set != nil {
		update["$set"] = set
	}
	if _, err := s.enrollments.UpdateMany(ctx, filter, update, options.UpdateMany().SetHint(keyIndex)); err != nil {
		return fmt.Errorf("lock enrollments: %w", err)
	}
	return nil
}
