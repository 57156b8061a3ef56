package mongodb

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/metrics"
)

// Backlog describes one kind of unresolved record.
type Backlog struct {
	Kind       string
	Collection *mongo.Collection
	// Match finds the records by an index.
	Match bson.M
	// OrderedBy, if set, names an index that gives the matches in _id order, so that
	// a read that is cut short has still seen the oldest.
	OrderedBy string
	// Since is an expression for when a match became unresolved. A match for which
	// that is null or still to come is not counted.
	Since any
}

// Measure reads at most metrics.MaxBacklog of the records.
func (b Backlog) Measure(ctx context.Context, now time.Time) (metrics.Backlog, error) {
	pipeline, opts := []bson.M{{"$match": b.Match}}, options.Aggregate()
	if b.OrderedBy != "" {
		pipeline = append(pipeline, bson.M{"$sort": bson.M{"_id": 1}})
		opts.SetHint(b.OrderedBy)
	}
	// Null sorts below every number, so a match with no Since adds to neither figure.
	pipeline = append(pipeline,
		bson.M{"$limit": metrics.MaxBacklog},
		bson.M{"$project": bson.M{"_id": 0, "age": bson.M{"$subtract": bson.A{now, b.Since}}}},
		bson.M{"$group": bson.M{
			"_id":    nil,
			"read":   bson.M{"$sum": 1},
			"size":   bson.M{"$sum": bson.M{"$toInt": bson.M{"$gte": bson.A{"$age", 0}}}},
			"oldest": bson.M{"$max": bson.M{"$max": bson.A{"$age", 0}}},
		}})
	var groups []struct {
		Read         int64 `bson:"read"`
		Size         int64 `bson:"size"`
		OldestMillis int64 `bson:"oldest"`
	}
	cursor, err := b.Collection.Aggregate(ctx, pipeline, opts)
	if err == nil {
		err = cursor.All(ctx, &groups)
	}
	if err != nil || len(groups) == 0 {
		return metrics.Backlog{}, err
	}
	all := groups[0]
	return metrics.Backlog{Size: all.Size, Oldest: time.Duration(all.OldestMillis) * time.Millisecond, Capped: all.Read == metrics.MaxBacklog}, nil
}
