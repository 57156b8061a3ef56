package enrollment

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// expiryBatch keeps one pass short enough to stop between passes.
const expiryBatch = 256

// ExpiryIndexes have an entry only for timed access that is open.
var ExpiryIndexes = []mongodb.Index{
	{Collection: Collection, Name: "by_end", Keys: []string{"ends_at"}, Partial: bson.M{"ends_at": bson.M{"$exists": true}}},
	{Collection: Collection, Name: "by_warning", Keys: []string{"warns_of"}, Partial: bson.M{"warns_of": bson.M{"$exists": true}}},
}

// ExpireAccess frees the seats of access that is over, announces that, and warns of the
// ends that are near. It returns how many enrollments were due.
//
// It needs no lease: it calls nobody, and only one save of a version succeeds.
func (s *Service) ExpireAccess(ctx context.Context) (int, error) {
	at := s.stamp(history.System)
	ended, err := s.updateDue(ctx, "ends_at", at.Time, func(e *Enrollment) { e.lapse(at, e.courseIDs()) })
	if s.cfg.ExpiringDays == 0 {
		return ended, err
	}
	near := calendar.AddDays(at.Time, s.cfg.ExpiringDays, s.cfg.Zone)
	warned, warnErr := s.updateDue(ctx, "warns_of", near, func(e *Enrollment) {
		for _, t := range e.entitlements() {
			t.Warn = t.Warn && t.Until.After(near)
		}
	})
	return ended + warned, errors.Join(err, warnErr)
}

// updateDue edits the enrollments whose field has reached a time. It reads them one by
// one, so that one which is damaged, or stale by then, holds up no other.
func (s *Service) updateDue(ctx context.Context, field string, by time.Time, edit func(*Enrollment)) (int, error) {
	type named struct {
		ID        string `bson:"_id"`
		LearnerID string `bson:"learner_id"`
	}
	due, err := mongodb.FindAll[named](ctx, s.enrollments, bson.M{field: bson.M{"$lte": by}},
		options.Find().SetSort(bson.M{field: 1}).SetLimit(expiryBatch).SetProjection(bson.M{"learner_id": 1}))
	errs := []error{err}
	for i := 0; i < len(due) && ctx.Err() == nil; i++ {
		e, found, err := mongodb.FindOne[Enrollment](ctx, s.enrollments, due[i])
		if found {
			_, err = s.update(ctx, e, func(e *Enrollment) error {
				edit(e)
				e.scheduleEnds()
				return nil
			})
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("enrollment %s: %w", due[i].ID, err))
		}
		if mongodb.IsUnavailable(err) && !mongodb.IsWriteConflict(err) {
			break
		}
	}
	return len(due), errors.Join(errs...)
}
