package idempotency

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// IntentsCollection holds, for ever, each key that has had its effect.
const IntentsCollection = "intents"

// IntentIndexes guard IntentsCollection.
var IntentIndexes = []mongodb.Index{
	{Collection: IntentsCollection, Name: "unique_owner_idempotency", Keys: []string{"owner", "idempotency_key"}, Unique: true},
}

// Caller is a user and the key that they sent.
type Caller struct {
	Owner string `bson:"owner"`
	Key   Key    `bson:"idempotency_key"`
}

type spentKey struct {
	Caller      `bson:",inline"`
	Fingerprint string `bson:"fingerprint"`
	RecordID    string `bson:"record_id"`
	// SubjectID is from WithSubject.
	SubjectID string `bson:"subject_id,omitempty"`
}

// Once gives a key one effect. It runs effect, which stores a record under the id
// that it is given, in a transaction that also spends the key. Every other call
// with that key gets the same id, with replayed true. If effect fails, nothing is
// stored and the key stays unspent.
//
// The fingerprint starts with the operation's name, because all operations share
// one user's keys.
func Once(ctx context.Context, db *mongodb.DB, caller Caller, fingerprint string, effect func(ctx context.Context, recordID string) error) (recordID string, replayed bool, err error) {
	intents := db.Collection(IntentsCollection)
	filter := bson.M{"owner": caller.Owner, "idempotency_key": caller.Key}

	// Twins collide on the key's index entry. The loser's transaction starts over,
	// and then reads the winner.
	err = db.Transact(context.WithoutCancel(ctx), func(ctx context.Context) error {
		spent, found, err := mongodb.FindOne[spentKey](ctx, intents, filter)
		if recordID, replayed = spent.RecordID, found; err != nil {
			return err
		}
		if found && spent.Fingerprint != fingerprint {
			return Reused()
		}
		if found {
			return nil
		}
		// The key is taken first, so that no twin can be the cause of a refusal.
		recordID = mongodb.NewID()
		_, err = intents.InsertOne(ctx, spentKey{caller, fingerprint, recordID, subjectOf(ctx)})
		if mongo.IsDuplicateKeyError(err) {
			return mongodb.ErrRestart
		}
		if err != nil {
			return fmt.Errorf("spend key: %w", err)
		}
		return effect(ctx, recordID)
	})
	return recordID, replayed, err
}

// Spent returns the record that a key has made, and what its request was about.
func Spent(ctx context.Context, db *mongodb.DB, caller Caller) (recordID, subjectID string, spent bool, err error) {
	key, spent, err := mongodb.FindOne[spentKey](ctx, db.Collection(IntentsCollection), bson.M{"owner": caller.Owner, "idempotency_key": caller.Key})
	return key.RecordID, key.SubjectID, spent, err
}

// Reused is the refusal of a key that was already used for something else.
func Reused() *fault.Error {
	return fault.New(fault.IdempotencyKeyReused, "This key was already used for a different request.").At("idempotency_key")
}
