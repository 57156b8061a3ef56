// Package staffkey keeps the bearer keys of staff and services, whom most identity
// providers do not hold.
//
// Invariants:
//   - Only a key's hash is stored or cached, and no error quotes a key.
//   - A name has at most one key that works. Its earlier keys stay on record.
//   - A key has only the roles that it was made with, and is never a learner.
//   - No instance admits a key later than trustFor after it is revoked.
package staffkey

import (
	"context"
	"fmt"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Collection holds the keys.
const Collection = "staff_keys"

// Indexes serve Collection.
var Indexes = []mongodb.Index{
	{Collection: Collection, Name: "unique_name_generation", Keys: []string{"name", "generation"}, Unique: true},
	{Collection: Collection, Name: "by_hash", Keys: []string{"hash"}},
}

// Key is the record of a key. A zero time is something that has not happened, or never will.
type Key struct {
	ID   string `bson:"_id"`
	Name string `bson:"name"`
	// Generation counts the keys that have had the name. Racing creates choose the
	// same one, and so only one of them is stored.
	Generation int      `bson:"generation"`
	Hash       string   `bson:"hash"`
	Roles      []string `bson:"roles"`

	CreatedBy  string    `bson:"created_by"`
	CreatedAt  time.Time `bson:"created_at"`
	ExpiresAt  time.Time `bson:"expires_at,omitempty"`
	LastUsedAt time.Time `bson:"last_used_at,omitempty"`
	RevokedBy  string    `bson:"revoked_by,omitempty"`
	RevokedAt  time.Time `bson:"revoked_at,omitempty"`
}

// Status says whether a key works.
type Status string

// The statuses.
const (
	Active  Status = "active"
	Revoked Status = "revoked"
	Expired Status = "expired"
)

// Status is the key's at a time.
func (k Key) Status(now time.Time) Status {
	switch {
	case !k.RevokedAt.IsZero():
		return Revoked
	case !k.ExpiresAt.IsZero() && !now.Before(k.ExpiresAt):
		return Expired
	}
	return Active
}

// Keys makes, checks and ends keys. Any number may share a database.
type Keys struct {
	keys *mongo.Collection
	now  func() time.Time
	zone *time.Location
	memory
}

// New returns the keys kept in db. A date of expiry is read in zone.
func New(db *mongodb.DB, now func() time.Time, zone *time.Location) *Keys {
	return &Keys{keys: db.Collection(Collection), now: now, zone: zone, memory: newMemory()}
}

// Create returns the new record and, this once, the secret that is the key itself.
func (k *Keys) Create(ctx context.Context, r Request) (key Key, secret string, err error) {
	if key, err = r.draft(k.now(), k.zone); err != nil {
		return Key{}, "", err
	}
	taken := fault.New(fault.KeyNameTaken, "A key named %s is in use. Revoke it, or choose another name.", key.Name)
	former, err := mongodb.FindAll[Key](ctx, k.keys, bson.M{"name": key.Name}, options.Find().SetSort(latestFirst).SetLimit(1))
	if err != nil {
		return Key{}, "", err
	}
	if len(former) > 0 {
		if former[0].Status(key.CreatedAt) == Active {
			return Key{}, "", taken
		}
		key.Generation = former[0].Generation + 1
	}
	secret = newSecret()
	key.ID, key.Hash = mongodb.NewID(), hashOf(secret)
	switch _, err := k.keys.InsertOne(ctx, key); {
	case mongo.IsDuplicateKeyError(err):
		return Key{}, "", taken
	case err != nil:
		return Key{}, "", fmt.Errorf("store a key: %w", err)
	}
	return key, secret, nil
}

var latestFirst = bson.M{"generation": -1}

// Revoke ends the name's latest key. Doing so again changes nothing.
func (k *Keys) Revoke(ctx context.Context, name, by string) (Key, error) {
	revoke := mongo.Pipeline{{{Key: "$set", Value: bson.M{
		"revoked_at": bson.M{"$ifNull": bson.A{"$revoked_at", k.now()}},
		"revoked_by": bson.M{"$ifNull": bson.A{"$revoked_by", bson.M{"$literal": by}}},
	}}}}
	key, found, err := mongodb.Modify[Key](ctx, k.keys, bson.M{"name": strings.TrimSpace(name)}, revoke, options.FindOneAndUpdate().SetSort(latestFirst))
	if err == nil && !found {
		// The name is not quoted, since it may be a key that was pasted in its place.
		err = fault.New(fault.NotFound, "No key has this name.")
	}
	k.readings.Remove(key.Hash)
	return k.withLastUse(key), err
}

// List returns a page of keys, newest first, with the revoked and the expired.
func (k *Keys) List(ctx context.Context, request mongodb.PageRequest) (mongodb.Page[Key], error) {
	page, err := mongodb.FindPage(ctx, k.keys, bson.M{}, mongodb.NewestFirst, request, func(key Key) string { return key.ID })
	for i, key := range page.Items {
		page.Items[i] = k.withLastUse(key)
	}
	return page, err
}
