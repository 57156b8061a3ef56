package enrollment

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/notify"
)

// savePatience is how long a batch of saves waits for one locked document.
const savePatience = time.Second

// errStale means that an enrollment may have changed after it was read.
var errStale = errors.New("the enrollment has a newer version")

// change is an enrollment's next version, and the messages that commit with it.
type change struct {
	next     Enrollment
	set      bson.D
	messages []notify.Message
}

func (s *Service) newChange(before, next Enrollment) change {
	return change{next, mongodb.Changed(before, next), s.announce(before, next)}
}

// save writes next over before, together with all that follows from the change.
func (s *Service) save(ctx context.Context, before, next Enrollment) (saved Enrollment, err error) {
	if before.holds() == next.holds() && !mongodb.InTransaction(ctx) {
		_, err := s.saves.Do(ctx, "", s.newChange(before, next))
		return next, err
	}
	err = s.cfg.DB.Transact(ctx, func(ctx context.Context) error {
		saved = next.clone()
		refusal, err := s.retake(ctx, saved, saved.holds().without(before.holds()))
		if err != nil {
			return err
		}
		if refusal != nil {
			saved.denySeat(before, moment{s.cfg.Now(), bySystem}, refusal.Message)
		}
		// The version is checked first: a stale change may have nothing to release.
		if err := s.write(ctx, []change{s.newChange(before, saved)}); err != nil {
			return err
		}
		if err := s.release(ctx, saved, before.holds().without(saved.holds())); err != nil {
			return err
		}
		ended, err := s.announceEnd(ctx, before, saved)
		if err != nil {
			return err
		}
		return s.post(ctx, ended)
	})
	return saved, err
}

// saveBatch writes changes that leave seats and vouchers alone.
func (s *Service) saveBatch(ctx context.Context, batch []change) (_ []struct{}, err error) {
	ctx, cancel := context.WithTimeout(ctx, savePatience)
	defer cancel()
	if len(batch) == 1 && len(batch[0].messages) == 0 {
		err = s.write(ctx, batch)
	} else {
		// Even with no messages, one transaction costs the server less than a
		// retryable write for each, and it reports a locked document at once.
		err = s.cfg.DB.Transact(ctx, func(ctx context.Context) error {
			err := s.write(ctx, batch)
			if mongodb.IsWriteConflict(err) || errors.Is(err, errStale) && len(batch) > 1 {
				return mongodb.ErrSplit
			}
			return err
		})
	}
	if mongo.IsTimeout(err) {
		err = mongodb.ErrSplit
	}
	return make([]struct{}, len(batch)), err
}

// write saves each change over the version before it. The reply does not say
// which writes matched, only whether all did.
func (s *Service) write(ctx context.Context, batch []change) error {
	writes := make([]mongo.WriteModel, len(batch))
	for i, c := range batch {
		filter := c.next.filter()
		filter["version"] = c.next.Version - 1
		// Three indexes fit the filter, and the hint spares the server choosing each time.
		writes[i] = mongo.NewUpdateOneModel().SetFilter(filter).SetHint("_id_").SetUpdate(bson.D{{Key: "$set", Value: c.set}})
	}
	result, err := s.enrollments.BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false))
	if err != nil {
		return fmt.Errorf("save enrollments: %w", err)
	}
	if result.MatchedCount != int64(len(batch)) {
		return errStale
	}
	var messages []notify.Message
	for _, c := range batch {
		messages = append(messages, c.messages...)
	}
	return s.post(ctx, messages)
}

// filter names the learner too, so that a sharded cluster asks one shard.
func (e Enrollment) filter() bson.M { return bson.M{"_id": e.ID, "learner_id": e.LearnerID} }
