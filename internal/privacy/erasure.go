package privacy

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// eraseTimeout is longer than a request may last, so that a learner with very many
// records is erased all the same, and the retry hears so.
const eraseTimeout = 5 * time.Minute

// Erasure is the record that an admin had a learner's personal data erased.
type Erasure struct {
	ID        string `bson:"_id"`
	LearnerID string `bson:"learner_id"`
	// Reason is without any email or phone that it quoted.
	Reason    string    `bson:"reason"`
	By        string    `bson:"by"`
	CreatedAt time.Time `bson:"created_at"`
	Finished  bool      `bson:"finished"`
}

// EraseRequest is an admin's intent to erase a learner's personal data.
type EraseRequest struct {
	idempotency.Caller
	LearnerID, Reason string
	// Phones are the learner's that no enrollment names, in E.164.
	Phones []string
}

// Fingerprint tells this intent from any other under the same key.
func (r EraseRequest) Fingerprint() string {
	return idempotency.Fingerprint(append([]string{"erase", r.LearnerID, r.Reason}, r.Phones...)...)
}

// Erase erases once for each user and key. The work is too large for one transaction,
// so the key commits with the record alone, and each retry works until that is finished.
func (s *Service) Erase(ctx context.Context, r EraseRequest) (e Erasure, replayed bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), eraseTimeout)
	defer cancel()
	id, replayed, err := idempotency.Once(ctx, s.cfg.DB, r.Caller, r.Fingerprint(), func(ctx context.Context, id string) error {
		reason := history.WithoutContacts(r.Reason)
		if _, err := s.erasures.InsertOne(ctx, Erasure{ID: id, LearnerID: r.LearnerID, Reason: reason, By: r.Owner, CreatedAt: s.cfg.Now()}); err != nil {
			return fmt.Errorf("record an erasure: %w", err)
		}
		return nil
	})
	if err != nil {
		return e, false, err
	}
	e, found, err := s.Erasure(ctx, id)
	if err == nil && !found {
		err = fmt.Errorf("erasure %s is gone, though its key is spent", id)
	}
	if err != nil || e.Finished {
		return e, replayed, err
	}
	if err := s.eraseEverywhere(ctx, e, r.Phones); err != nil {
		return e, replayed, err
	}
	e, _, err = mongodb.Modify[Erasure](ctx, s.erasures, bson.M{"_id": id}, bson.M{"$set": bson.M{"finished": true}})
	return e, replayed, err
}

// Erasure returns one, finished or not, and whether there is one.
func (s *Service) Erasure(ctx context.Context, id string) (Erasure, bool, error) {
	return mongodb.FindSurely[Erasure](ctx, s.erasures, bson.M{"_id": id})
}

func (s *Service) erasuresOf(ctx context.Context, learnerID string, page mongodb.PageRequest) (mongodb.Page[Erasure], error) {
	return mongodb.FindPage(ctx, s.erasures, bson.M{"learner_id": learnerID, "finished": true}, mongodb.NewestFirst, page, func(e Erasure) string { return e.ID })
}
