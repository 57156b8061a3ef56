package idempotency

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// StoreCollection holds a MongoStore's values. Emptying it repeats no effect.
const StoreCollection = "idempotency_cache"

// StoreIndexes clear StoreCollection of expired values.
var StoreIndexes = []mongodb.Index{
	{Collection: StoreCollection, Name: "expiry", Keys: []string{"expires_at"}, Expires: true},
}

// MongoStore is the Store that needs no second server. It compares expiry times
// itself, because MongoDB deletes expired documents only about once a minute.
type MongoStore struct {
	values *mongo.Collection
	now    func() time.Time
}

// NewMongoStore returns a Store whose values expire by the given clock.
func NewMongoStore(db *mongodb.DB, now func() time.Time) *MongoStore {
	return &MongoStore{values: db.Collection(StoreCollection), now: now}
}

// Get implements Store.
func (s *MongoStore) Get(ctx context.Context, name string) ([]byte, bool, error) {
	type document struct {
		Value []byte `bson:"value"`
	}
	stored, found, err := mongodb.FindOne[document](ctx, s.values, bson.M{"_id": name, "expires_at": bson.M{"$gt": s.now()}})
	return stored.Value, found, err
}

// Add implements Store.
func (s *MongoStore) Add(ctx context.Context, name string, value []byte, term time.Duration) (bool, error) {
	now := s.now()
	// An expired value matches and is replaced. A live one does not match, so the
	// upsert tries to insert, and collides with it.
	_, err := s.values.ReplaceOne(ctx,
		bson.M{"_id": name, "expires_at": bson.M{"$lte": now}},
		bson.M{"value": value, "expires_at": now.Add(term)},
		options.Replace().SetUpsert(true))
	if mongo.IsDuplicateKeyError(err) {
		return false, nil
	}
	return err == nil, err
}

// Remove implements Store.
func (s *MongoStore) Remove(ctx context.Context, name string, value []byte) error {
	_, err := s.values.DeleteOne(ctx, bson.M{"_id": name, "value": value})
	return err
}
