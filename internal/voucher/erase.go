package voucher

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// Erase forgets the unknown codes that a learner has typed. Their uses stay counted.
func (b *Book) Erase(ctx context.Context, learnerID string) error {
	if _, err := b.guesses.DeleteOne(ctx, bson.M{"_id": learnerID}); err != nil {
		return fmt.Errorf("erase guessed codes: %w", err)
	}
	return nil
}
