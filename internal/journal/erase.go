package journal

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/history"
)

// Erase removes the refunds' reasons from rows of one learner.
func (j *Journal) Erase(ctx context.Context, learnerID string, rowIDs []string) error {
	if len(rowIDs) == 0 {
		return nil
	}
	filter := bson.M{"_id": bson.M{"$in": rowIDs}, "learner_id": learnerID, "refund.reason": bson.M{"$exists": true}}
	if _, err := j.rows.UpdateMany(ctx, filter, bson.M{"$set": bson.M{"refund.reason": history.Erased}}); err != nil {
		return fmt.Errorf("erase reasons from the journal: %w", err)
	}
	return nil
}
