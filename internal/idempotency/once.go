package idempotency

import (
	"context"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Once gives a key one effect. It runs effect, which stores a record under the id
// that it is given, in a transaction that also spends the key. Every other call
// with that key gets the same id, with replayed true. If effect fails, nothing is
// stored and the key stays unspent.
//
// The fingerprint starts with the operation's name, because all operations share
// one user's keys.
func Once(ctx context.Context, db *mongodb.DB, caller Caller, fingerprint string, effect func(ctx context.Context, recordID string) error) (recordID string, replayed bool, err error) {
	intent := NewIntent(ctx, caller, fingerprint)
	err = db.Transact(context.WithoutCancel(ctx), func(ctx context.Context) error {
		keys, err := ReadKeys(ctx, db, []Caller{caller})
		if err != nil {
			return err
		}
		if recordID, replayed, err = keys.Record(intent); replayed || err != nil {
			return err
		}
		// The key is taken first, so that no twin can be the cause of a refusal.
		recordID = mongodb.NewID()
		keys.Spend(intent, recordID)
		if err := keys.Write(ctx); err != nil {
			return err
		}
		return effect(ctx, recordID)
	})
	return recordID, replayed, err
}

// Spent returns the record that a key has made, and what its request was about.
func Spent(ctx context.Context, db *mongodb.DB, caller Caller) (recordID, subjectID string, spent bool, err error) {
	key, spent, err := mongodb.FindOne[spentKey](ctx, db.Collection(IntentsCollection), caller)
	return key.RecordID, key.SubjectID, spent, err
}

// Reused is the refusal of a key that was already used for something else.
func Reused() *fault.Error {
	return fault.New(fault.IdempotencyKeyReused, "This key was already used for a different request.").At("idempotency_key")
}
