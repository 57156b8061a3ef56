package enrollment

import (
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// LocksCollection has a document for each learner whose holdings have been locked.
const LocksCollection = "learner_locks"

// sharingLock stands for every learner of a course that nobody shares. An import locks it
// in place of thousands, and so does whoever first shares a course. No learner has this id.
const sharingLock = ""

// CreateLocks is a migration's step. A transaction that spans shards cannot create a collection.
func CreateLocks(ctx context.Context, db *mongodb.DB) error { return db.Create(ctx, LocksCollection) }

// lockHoldings reads all that is live, for a transaction whose change depends on it.
func (s *Service) lockHoldings(ctx context.Context, courseIDs []string, learners ...string) (map[string]holdings, error) {
	learners = slices.Compact(slices.Sorted(slices.Values(learners)))
	if err := s.lockLearners(ctx, learners...); err != nil {
		return nil, err
	}
	return s.readHoldings(ctx, liveStates(), courseIDs, learners...)
}

// lockLearners writes a document that any rival would write too, since a read locks nothing.
func (s *Service) lockLearners(ctx context.Context, learners ...string) error {
	writes := make([]mongo.WriteModel, len(learners))
	for i, id := range learners {
		writes[i] = mongo.NewUpdateOneModel().SetFilter(bson.M{"_id": id}).SetUpdate(bson.M{"$inc": bson.M{"locks": int64(1)}}).SetUpsert(true)
	}
	switch _, err := s.locks.BulkWrite(ctx, writes); {
	case mongo.IsDuplicateKeyError(err):
		return mongodb.ErrRestart
	case err != nil:
		return fmt.Errorf("lock a learner's enrollments: %w", err)
	}
	return nil
}

// share marks the courses, which the caller has locked, in which e needs no seat of its own.
func (s *Service) share(ctx context.Context, courses map[string]course.Course, e *Enrollment) error {
	how := Sharing(append([]Entitlement{e.Entitlement}, e.Parts...))
	for id := range how {
		if courses[id].Sharing == course.NotShared {
			if err := s.lockLearners(ctx, sharingLock); err != nil {
				return err
			}
			break
		}
	}
	return s.cfg.Courses.Share(ctx, courses, how)
}
