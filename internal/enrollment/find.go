package enrollment

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

// Get returns an enrollment, or a NotFound refusal.
func (s *Service) Get(ctx context.Context, id string) (Enrollment, error) {
	e, found, err := mongodb.FindSurely[Enrollment](ctx, s.enrollments, bson.M{"_id": id})
	if err == nil && !found {
		err = fault.New(fault.NotFound, "There is no such enrollment.")
	}
	return e, err
}

// moneyFields are all that is held against a statement.
var moneyFields = bson.M{"learner_id": 1, "payment": 1, "movements": 1, "refunds": 1, "receipt_details": 1, "created_at": 1}

// FindMoney returns the payments that a provider knows by any of the names, with
// their movements and refunds but not their state or history.
func (s *Service) FindMoney(ctx context.Context, provider string, names []string) ([]payment.Payment, error) {
	if len(names) == 0 {
		return nil, nil
	}
	return mongodb.FindAll[payment.Payment](ctx, s.enrollments, bson.M{"payment.known_as": bson.M{"$in": names}, "payment.gateway": provider},
		options.Find().SetHint(referenceIndex).SetProjection(moneyFields).SetBatchSize(int32(len(names))+1))
}

// intent is what the unique index makes unique.
type intent struct {
	learnerID string
	key       idempotency.Key
}

func (r Request) intent() intent    { return intent{r.LearnerID, r.Key} }
func (e Enrollment) intent() intent { return intent{e.LearnerID, e.Key} }

// reference is the learner and the key as one value.
func (i intent) reference() string {
	return gateway.Payment{LearnerID: i.learnerID, Key: i.key}.Reference()
}

// findByKey returns nil for a key that the learner has not used.
func (s *Service) findByKey(ctx context.Context, i intent) (*Enrollment, error) {
	return s.lookups.Do(ctx, i)
}

// Reload returns the stored version of e, or e itself with an error.
func (s *Service) Reload(ctx context.Context, e Enrollment) (Enrollment, error) {
	latest, err := s.findByKey(ctx, e.intent())
	if err != nil {
		return e, err
	}
	if latest == nil {
		return e, fmt.Errorf("enrollment %s is gone from the database", e.ID)
	}
	return *latest, nil
}

// findBatch finds each intent by its reference, which is one seek. Under the unique
// index, $in on both fields walks each learner's other enrollments, and an $or of
// the pairs is slow to plan. The learners are named for a sharded cluster's sake.
func (s *Service) findBatch(ctx context.Context, intents []intent) ([]*Enrollment, error) {
	learners, references := make([]string, len(intents)), make([]string, len(intents))
	for n, i := range intents {
		learners[n], references[n] = i.learnerID, i.reference()
	}
	found, err := mongodb.FindAll[Enrollment](ctx, s.enrollments,
		bson.M{"learner_id": bson.M{"$in": learners}, "payment.known_as": bson.M{"$in": references}},
		options.Find().SetHint(referenceIndex).SetBatchSize(int32(len(intents))+1))
	if err != nil {
		return nil, err
	}
	byIntent := make(map[intent]*Enrollment, len(found))
	for n := range found {
		byIntent[found[n].intent()] = &found[n]
	}
	results := make([]*Enrollment, len(intents))
	for n, i := range intents {
		results[n] = byIntent[i]
	}
	return results, nil
}

// findOfLearners returns the enrollments that match a filter which names their learners.
// Left to choose, the server might walk a whole course's, or every pending one.
func (s *Service) findOfLearners(ctx context.Context, filter bson.M) ([]Enrollment, error) {
	return mongodb.FindAll[Enrollment](ctx, s.enrollments, filter, options.Find().SetHint(keyIndex))
}
