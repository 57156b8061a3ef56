package mongodb

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

// ShardKey spreads a collection over a cluster. Every unique index of the
// collection must start with Hashed, or MongoDB refuses.
type ShardKey struct {
	Collection string
	// Hashed is hashed so that values which only grow do not all land on one shard.
	Hashed string
	// Then, if set, lets the documents that share one value of Hashed be split up.
	Then string
}

func (k ShardKey) pattern() bson.D {
	pattern := bson.D{{Key: k.Hashed, Value: "hashed"}}
	if k.Then != "" {
		pattern = append(pattern, bson.E{Key: k.Then, Value: 1})
	}
	return pattern
}

// String writes the key as MongoDB's shell does.
func (k ShardKey) String() string {
	var fields []string
	for _, field := range k.pattern() {
		fields = append(fields, fmt.Sprintf("%s: %#v", field.Key, field.Value))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// RequireCluster fails unless the database is reached through a mongos.
func (db *DB) RequireCluster(ctx context.Context) error {
	var hello struct {
		Msg string `bson:"msg"`
	}
	if err := db.RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello); err != nil {
		return fmt.Errorf("greet MongoDB: %w", err)
	}
	if hello.Msg != "isdbgrid" {
		return errors.New("MongoDB is a replica set, which cannot shard: set SEKALI_MONGODB_URI to the mongos routers of a sharded cluster, as docs/scaling.md describes")
	}
	return nil
}

// Apply shards the collection. Applying a key again changes nothing.
func (k ShardKey) Apply(ctx context.Context, db *DB) error {
	ctx, cancel := context.WithTimeout(ctx, indexTimeout)
	defer cancel()
	// MongoDB builds the key's index by itself only for an empty collection.
	_, err := db.Collection(k.Collection).Indexes().CreateOne(ctx, mongo.IndexModel{Keys: k.pattern()})
	if err == nil {
		command := bson.D{{Key: "shardCollection", Value: db.Name() + "." + k.Collection}, {Key: "key", Value: k.pattern()}}
		err = db.Client().Database("admin").RunCommand(ctx, command).Err()
	}
	if err != nil {
		return fmt.Errorf("shard %s by %s: %w", k.Collection, k, err)
	}
	return nil
}
