package enrollment

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// LocksCollection has a document for each learner whose holdings have been locked.
const LocksCollection = "learner_locks"

var errLearnerBusy = fault.New(fault.Unavailable, "Another transaction is holding this learner's enrollments. Try again with the same key.")

// learnerNeed names the course too, since the learner's plain purchases need no lock.
func learnerNeed(learnerID, courseID string) mongodb.Need {
	return mongodb.Need{Busy: errLearnerBusy, ID: courseID + " " + learnerID}
}

// CreateLocks is a migration's step. A transaction that spans shards cannot create a collection.
func CreateLocks(ctx context.Context, db *mongodb.DB) error { return db.Create(ctx, LocksCollection) }

// holdCourses reads courses, and locks the limited ones.
func (s *Service) holdCourses(ctx context.Context, ids []string) (map[string]course.Course, error) {
	courses, err := s.cfg.Courses.Find(ctx, ids)
	if err != nil {
		return nil, err
	}
	return courses, s.cfg.Courses.Hold(ctx, courses)
}

// lockHoldings reads all that is live, for a transaction whose change depends on it.
func (s *Service) lockHoldings(ctx context.Context, courseIDs []string, learners ...string) (map[string]holdings, error) {
	if err := s.lockLearners(ctx, learners); err != nil {
		return nil, err
	}
	return s.readHoldings(ctx, liveStates(), courseIDs, learners...)
}

// lockLearners writes a document that any rival would write too, since a read locks nothing.
func (s *Service) lockLearners(ctx context.Context, learners []string) error {
	if len(learners) == 0 {
		return nil
	}
	var writes []mongo.WriteModel
	for _, id := range slices.Compact(slices.Sorted(slices.Values(learners))) {
		writes = append(writes, mongo.NewUpdateOneModel().SetFilter(bson.M{"_id": id}).SetUpdate(bson.M{"$inc": bson.M{"locks": int64(1)}}).SetUpsert(true))
	}
	switch _, err := s.locks.BulkWrite(ctx, writes); {
	case mongo.IsDuplicateKeyError(err):
		return mongodb.ErrRestart
	case err != nil:
		return fmt.Errorf("lock a learner's enrollments: %w", mongodb.Blame(err, mongodb.Need{Busy: errLearnerBusy}))
	}
	return nil
}

// reliance is how much the rules for a request ask about its learner's other enrollments.
type reliance int

const (
	onNothing reliance = iota
	// onOpenOrders needs no lock: every rival writes the limited course or the voucher.
	onOpenOrders
	// onHoldings needs the learner's lock.
	onHoldings
)

func (s *Service) relianceOf(r Request, c course.Course) reliance {
	shares := c.Sharing != course.NotShared || c.AccessDays > 0 || len(c.Includes) > 0
	switch {
	case shares, c.Repurchase == course.RepurchaseOnce, r.Replaces != "", r.Renews != "":
		return onHoldings
	case s.cfg.MaxOpenOrders > 0 && (c.Seats != nil || r.VoucherCode != ""):
		return onOpenOrders
	}
	return onNothing
}

// liveForBatch locks and reads no more of the learners' other enrollments than the rules
// will ask about. For most sales that is nothing.
func (s *Service) liveForBatch(ctx context.Context, in *intake, requests []Request) (map[string]holdings, error) {
	var read, locked []string
	var suspects []mongodb.Need
	states, courseIDs := reserving(), slices.Collect(maps.Keys(in.courses))
	for _, r := range requests {
		switch s.relianceOf(r, in.courses[r.CourseID]) {
		case onHoldings:
			read, locked, states = append(read, r.LearnerID), append(locked, r.LearnerID), liveStates()
			suspects = append(suspects, learnerNeed(r.LearnerID, r.CourseID))
		case onOpenOrders:
			read = append(read, r.LearnerID)
		case onNothing:
		}
		if r.Replaces != "" || r.VoucherCode != "" {
			// The old order may have parts that the bundle has since lost, and a voucher's
			// unpaid orders count whatever their course.
			courseIDs = nil
		}
	}
	if err := s.lockLearners(ctx, locked); err != nil {
		return nil, mongodb.Blame(err, suspects...)
	}
	return s.readHoldings(ctx, states, courseIDs, read...)
}

// share marks the courses in which e needs no seat of its own.
func (s *Service) share(ctx context.Context, courses map[string]course.Course, e *Enrollment) error {
	if e.plain() {
		return nil
	}
	return s.cfg.Courses.Share(ctx, courses, Sharing(e.Entitlements()))
}
