package idempotency

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
	values   *mongo.Collection
	now      func() time.Time
	begins   *mongodb.Batcher[mongoCall, Standing]
	finishes *mongodb.Batcher[mongoCall, struct{}]
}

type mongoCall struct {
	Claim
	response []byte
	term     time.Duration
}

type storedValue struct {
	Name      string    `bson:"_id"`
	Value     []byte    `bson:"value"`
	ExpiresAt time.Time `bson:"expires_at"`
}

// NewMongoStore returns a Store whose values expire by the given clock.
func NewMongoStore(db *mongodb.DB, now func() time.Time) *MongoStore {
	s := &MongoStore{values: db.Collection(StoreCollection), now: now}
	s.begins, s.finishes = mongodb.NewBatcher(storeBatch, s.begin), mongodb.NewBatcher(storeBatch, s.finish)
	return s
}

// Begin implements Store.
func (s *MongoStore) Begin(ctx context.Context, claim Claim, term time.Duration) (Standing, error) {
	return s.begins.Do(ctx, mongoCall{Claim: claim, term: term})
}

// Finish implements Store.
func (s *MongoStore) Finish(ctx context.Context, claim Claim, response []byte, term time.Duration) error {
	_, err := s.finishes.Do(ctx, mongoCall{claim, response, term})
	return err
}

// Forget implements Store.
func (s *MongoStore) Forget(ctx context.Context, name string) (bool, error) {
	live, err := s.live(ctx, []string{lockName(name)})
	if err == nil && len(live) == 0 {
		_, err = s.values.DeleteOne(ctx, bson.M{"_id": responseName(name)})
	}
	return len(live) > 0, err
}

func (s *MongoStore) begin(ctx context.Context, calls []mongoCall) ([]Standing, error) {
	var names []string
	for _, c := range calls {
		names = append(names, responseName(c.Name), lockName(c.Name))
	}
	live, err := s.live(ctx, names)
	if err != nil {
		return nil, err
	}
	standings := make([]Standing, len(calls))
	var locks []storedValue
	var bidders []int
	for i, c := range calls {
		standings[i] = Standing{Response: live[responseName(c.Name)], Rival: live[lockName(c.Name)]}
		if standings[i].Response == nil && standings[i].Rival == nil {
			locks, bidders = append(locks, storedValue{lockName(c.Name), c.Value, s.now().Add(c.term)}), append(bidders, i)
		}
	}
	if locks == nil {
		return standings, nil
	}
	lost, err := s.add(ctx, locks)
	if err != nil {
		return nil, err
	}

	// A twin may have finished between the first look and the lock.
	names = namesOf(lost)
	for _, i := range bidders {
		names = append(names, responseName(calls[i].Name))
	}
	if live, err = s.live(ctx, names); err != nil {
		return nil, err
	}
	for _, i := range bidders {
		c := calls[i]
		standings[i].Response = live[responseName(c.Name)]
		if standings[i].Locked = !slices.ContainsFunc(lost, func(v storedValue) bool { return slices.Equal(v.Value, c.Value) }); !standings[i].Locked {
			standings[i].Rival = live[lockName(c.Name)]
		}
	}
	return standings, nil
}

func (s *MongoStore) finish(ctx context.Context, calls []mongoCall) ([]struct{}, error) {
	var responses []storedValue
	locks, claims := make([]string, len(calls)), make([][]byte, len(calls))
	for i, c := range calls {
		if locks[i], claims[i] = lockName(c.Name), c.Value; len(c.response) > 0 {
			responses = append(responses, storedValue{responseName(c.Name), c.response, s.now().Add(c.term)})
		}
	}
	_, notStored := s.add(ctx, responses)
	// No two claims have one value, so a lock can match only its own.
	ours := bson.M{"_id": bson.M{"$in": locks}, "value": bson.M{"$in": claims}}
	_, err := s.values.DeleteMany(ctx, ours)
	if mongodb.IsUnavailable(err) && !mongo.IsTimeout(err) {
		// After a failover the driver would send one deletion again, but not this.
		_, err = s.values.DeleteMany(ctx, ours)
	}
	return make([]struct{}, len(calls)), errors.Join(notStored, err)
}

// live returns the values under the names that have not expired.
func (s *MongoStore) live(ctx context.Context, names []string) (map[string][]byte, error) {
	stored, err := mongodb.FindAll[storedValue](ctx, s.values, bson.M{"_id": bson.M{"$in": names}}, options.Find().SetBatchSize(2*storeBatch+1))
	live, now := map[string][]byte{}, s.now()
	for _, v := range stored {
		if v.ExpiresAt.After(now) {
			live[v.Name] = v.Value
		}
	}
	return live, err
}

// add stores the values, and returns those whose name has one that has not expired.
func (s *MongoStore) add(ctx context.Context, values []storedValue) (lost []storedValue, err error) {
	if lost, err = s.insert(ctx, values); lost == nil {
		return nil, err
	}
	if _, err := s.values.DeleteMany(ctx, bson.M{"_id": bson.M{"$in": namesOf(lost)}, "expires_at": bson.M{"$lte": s.now()}}); err != nil {
		return nil, fmt.Errorf("clear expired values: %w", err)
	}
	return s.insert(ctx, lost)
}

func (s *MongoStore) insert(ctx context.Context, values []storedValue) (duplicates []storedValue, err error) {
	if values == nil {
		return nil, nil
	}
	_, err = s.values.InsertMany(ctx, values, options.InsertMany().SetOrdered(false))
	if !mongodb.IsOnlyDuplicates(err) {
		return nil, err
	}
	bulk, _ := errors.AsType[mongo.BulkWriteException](err)
	for _, e := range bulk.WriteErrors {
		duplicates = append(duplicates, values[e.Index])
	}
	return duplicates, nil
}

func namesOf(values []storedValue) (names []string) {
	for _, v := range values {
		names = append(names, v.Name)
	}
	return names
}
