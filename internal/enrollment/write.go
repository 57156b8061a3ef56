package enrollment

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
)

// saveBatch writes changes that each concern one enrollment alone, and gives errStale for
// those that come too late.
//
// Even with nothing else to store, one transaction costs the server less than a retryable
// write for each, and it reports a locked document at once.
func (s *Service) saveBatch(ctx context.Context, batch []change) (outcomes []error, err error) {
	err = s.cfg.DB.Transact(ctx, func(ctx context.Context) error {
		if outcomes = make([]error, len(batch)); len(batch) == 1 {
			return s.write(ctx, batch...)
		}
		versions, err := s.readVersions(ctx, batch)
		if err != nil {
			return err
		}
		current := make([]change, 0, len(batch))
		for i, c := range batch {
			if stored, found := versions[c.next.ID]; !found || stored != c.next.Version-1 {
				outcomes[i] = errStale
				continue
			}
			// Another change of this enrollment in the batch is stale, or builds on a rival's.
			delete(versions, c.next.ID)
			c.current = true
			current = append(current, c)
		}
		return s.write(ctx, current...)
	})
	return outcomes, err
}

func (s *Service) readVersions(ctx context.Context, batch []change) (map[string]int64, error) {
	type versioned struct {
		ID      string `bson:"_id"`
		Version int64  `bson:"version"`
	}
	ids, learners := make([]string, len(batch)), make([]string, len(batch))
	for i := range batch {
		ids[i], learners[i] = batch[i].next.ID, batch[i].next.LearnerID
	}
	filter := bson.M{"_id": bson.M{"$in": ids}}
	if s.cfg.DB.Sharded {
		filter["learner_id"] = bson.M{"$in": learners}
	}
	found, err := mongodb.FindAll[versioned](ctx, s.enrollments, filter,
		options.Find().SetHint("_id_").SetProjection(bson.M{"version": 1}).SetBatchSize(int32(len(batch))+1))
	versions := make(map[string]int64, len(found))
	for _, v := range found {
		versions[v.ID] = v.Version
	}
	return versions, err
}

// write saves each change over the version before it, in a transaction. The reply does not
// say which writes matched, only whether all did.
func (s *Service) write(ctx context.Context, batch ...change) error {
	if len(batch) == 0 {
		return nil
	}
	writes := make([]mongo.WriteModel, len(batch))
	for i := range batch {
		writes[i] = s.updateOf(&batch[i])
	}
	result, err := s.enrollments.BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false))
	if err != nil {
		return fmt.Errorf("save enrollments: %w", err)
	}
	if result.MatchedCount != int64(len(batch)) {
		return errStale
	}
	var rows []journal.Row
	var messages []outbox.Message
	for _, c := range batch {
		rows, messages = append(rows, c.rows...), append(messages, c.messages...)
		for _, compaction := range c.fields.Compactions() {
			if _, err := s.enrollments.UpdateOne(ctx, c.next.Filter(), compaction); err != nil {
				return fmt.Errorf("save enrollment %s: %w", c.next.ID, err)
			}
		}
	}
	if err := s.cfg.Journal.Append(ctx, rows); err != nil {
		return err
	}
	return s.cfg.Outbox.Add(ctx, messages)
}

func (s *Service) updateOf(c *change) mongo.WriteModel {
	update := mongo.NewUpdateOneModel().SetUpdate(c.fields.Update())
	if c.current && !s.cfg.DB.Sharded {
		// A later version would be a write conflict. With only the id to match the server
		// plans nothing, which takes a quarter off all that it does for a sale.
		return update.SetFilter(bson.D{{Key: "_id", Value: c.next.ID}})
	}
	filter := c.next.Filter()
	filter["version"] = c.next.Version - 1
	// Two indexes fit the filter, and the hint spares the server choosing each time.
	return update.SetFilter(filter).SetHint("_id_")
}
