package enrollment

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// maxUpdateAttempts bounds how often an edit is redone on a newer version.
	maxUpdateAttempts = 32
	// savePatience is how long a batch of saves waits for one locked document.
	savePatience = time.Second
)

// errStale means that the enrollment changed after it was read.
var errStale = errors.New("the enrollment has a newer version")

// update is the one way an enrollment changes, for requests, webhooks and
// recovery alike. It applies edit to e and saves the result; if somebody else
// saved first, it applies edit again to theirs. A save whose reply is lost looks
// the same, so edit must change nothing the second time.
//
// It returns the enrollment as last known, also with an error.
func (s *Service) update(ctx context.Context, e Enrollment, edit func(*Enrollment) error) (Enrollment, error) {
	for attempt := range maxUpdateAttempts {
		next := e.clone()
		if err := edit(&next); err != nil || reflect.DeepEqual(e, next) {
			return e, err
		}
		next.Version++
		saved, err := s.save(ctx, e, next)
		if err == nil {
			return saved, nil
		}
		if !errors.Is(err, errStale) {
			return e, err
		}
		if err := mongodb.Backoff(ctx, attempt); err != nil {
			return e, err
		}
		if e, err = s.reload(ctx, e); err != nil {
			return e, err
		}
	}
	return e, mongodb.ErrContended
}

// save writes next over before, together with all that follows from the change.
func (s *Service) save(ctx context.Context, before, next Enrollment) (saved Enrollment, err error) {
	if before.HoldsSeat() == next.HoldsSeat() && !mongodb.InTransaction(ctx) {
		ok, err := s.saves.Do(ctx, "", next)
		if err == nil && !ok {
			err = errStale
		}
		return next, err
	}
	err = s.cfg.DB.Transact(ctx, func(ctx context.Context) error {
		saved = next.clone()
		if saved.HoldsSeat() && !before.HoldsSeat() {
			err := s.retakeSeat(ctx, saved)
			if refusal, ok := errors.AsType[*fault.Error](err); ok {
				saved.denySeat(before, moment{s.cfg.Now(), bySystem}, refusal.Message)
			} else if err != nil {
				return err
			}
		}
		// The version is checked first: a stale change may have no seat to release.
		if err := s.write(ctx, saved); err != nil {
			return err
		}
		if before.HoldsSeat() && !saved.HoldsSeat() {
			return s.cfg.Courses.ReleaseSeats(ctx, saved.CourseID, 1)
		}
		return nil
	})
	return saved, err
}

// retakeSeat finds a seat for an enrollment that had given its own up.
func (s *Service) retakeSeat(ctx context.Context, e Enrollment) error {
	c, found, err := s.cfg.Courses.HoldSeats(ctx, e.CourseID, 1)
	if err != nil {
		return err
	}
	if !found {
		return fault.New(fault.NotFound, "The course no longer exists.")
	}
	live, err := s.liveEnrollments(ctx, c, []string{e.LearnerID}, e.ID)
	if err != nil {
		return err
	}
	refusal := checkSeat(c, live[e.LearnerID])
	if refusal == nil {
		return nil
	}
	if err := s.cfg.Courses.ReleaseSeats(ctx, c.ID, 1); err != nil {
		return err
	}
	return refusal
}

func (s *Service) write(ctx context.Context, e Enrollment) error {
	result, err := s.enrollments.UpdateOne(ctx, e.previousVersion(), bson.M{"$set": e})
	if err != nil {
		return fmt.Errorf("save enrollment: %w", err)
	}
	if result.MatchedCount == 0 {
		return errStale
	}
	return nil
}

// saveBatch writes changes that touch nothing but their own enrollment, and
// reports for each whether the version before it was still the stored one.
func (s *Service) saveBatch(ctx context.Context, batch []Enrollment) ([]bool, error) {
	ctx, cancel := context.WithTimeout(ctx, savePatience)
	defer cancel()
	writes, saved := make([]mongo.WriteModel, len(batch)), make([]bool, len(batch))
	for i, e := range batch {
		writes[i] = mongo.NewUpdateOneModel().SetFilter(e.previousVersion()).SetUpdate(bson.D{{Key: "$set", Value: e}})
	}
	result, err := s.enrollments.BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false))
	if mongo.IsTimeout(err) {
		return nil, mongodb.ErrSplit
	}
	if err != nil {
		return nil, fmt.Errorf("save enrollments: %w", err)
	}
	// The reply does not say which writes matched. Unless all did, every caller
	// reads its enrollment again, and finds its edit either made or still to make.
	for i := range saved {
		saved[i] = result.MatchedCount == int64(len(batch))
	}
	return saved, nil
}

// filter names the learner too, so that a sharded cluster asks one shard.
func (e Enrollment) filter() bson.M { return bson.M{"_id": e.ID, "learner_id": e.LearnerID} }

func (e Enrollment) previousVersion() bson.M {
	filter := e.filter()
	filter["version"] = e.Version - 1
	return filter
}
