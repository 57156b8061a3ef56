package mongodb

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/fault"
)

const (
	// MaxQueueHead is the most records that FindHead returns.
	MaxQueueHead = 1000
	// MaxQueueCount is where FindHead stops counting, so that an outage which flags
	// every sale does not also slow the page that tells of it.
	MaxQueueCount = 10_000
)

// FindHead returns the first limit matches in ascending order of the keys, and how
// many there are in all, up to MaxQueueCount.
func FindHead[T any](ctx context.Context, c *mongo.Collection, filter bson.M, limit int, keys ...string) (head []T, total int64, err error) {
	if limit < 1 || limit > MaxQueueHead {
		return nil, 0, fault.Invalid("limit", "The limit must be between 1 and %d.", MaxQueueHead)
	}
	head, err = FindAll[T](ctx, c, filter, options.Find().SetSort(ascending(keys)).SetLimit(int64(limit)))
	if err != nil || len(head) < limit {
		return head, int64(len(head)), err
	}
	total, err = Count(ctx, c, filter, options.Count().SetLimit(MaxQueueCount))
	// Some may have been dealt with between the two reads.
	return head, max(total, int64(len(head))), err
}
