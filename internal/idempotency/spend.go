package idempotency

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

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

// AnyOf is the filter for the records of one or more callers.
func AnyOf(callers []Caller) bson.M { return bson.M{"$or": callers} }

type spentKey struct {
	Caller      `bson:",inline"`
	Fingerprint string `bson:"fingerprint"`
	RecordID    string `bson:"record_id"`
	// SubjectID is from WithSubject.
	SubjectID string `bson:"subject_id,omitempty"`
}

// Intent is a request as its key will remember it.
type Intent struct{ key spentKey }

// NewIntent takes the request's own context, which a batch does not run under.
func NewIntent(ctx context.Context, caller Caller, fingerprint string) Intent {
	return Intent{spentKey{Caller: caller, Fingerprint: fingerprint, SubjectID: subjectOf(ctx)}}
}

// Keys are some callers' keys as one transaction sees and spends them.
type Keys struct {
	intents   *mongo.Collection
	spent     map[Caller]spentKey
	unwritten []spentKey
}

// ReadKeys looks the callers' keys up in the transaction that will Write them.
func ReadKeys(ctx context.Context, db *mongodb.DB, callers []Caller) (*Keys, error) {
	k := &Keys{intents: db.Collection(IntentsCollection), spent: make(map[Caller]spentKey, len(callers))}
	if len(callers) == 0 {
		return k, nil
	}
	stored, err := mongodb.FindAll[spentKey](ctx, k.intents, AnyOf(callers))
	for _, key := range stored {
		k.spent[key.Caller] = key
	}
	return k, err
}

// Has reports whether the caller's key is spent, on whatever intent.
func (k *Keys) Has(caller Caller) bool {
	_, spent := k.spent[caller]
	return spent
}

// Record returns what the intent has made already. Its only error is Reused.
func (k *Keys) Record(intent Intent) (recordID string, spent bool, err error) {
	key, spent := k.spent[intent.key.Caller]
	if spent && key.Fingerprint != intent.key.Fingerprint {
		return "", false, Reused()
	}
	return key.RecordID, spent, nil
}

// Spend gives the key to a record that the transaction stores.
func (k *Keys) Spend(intent Intent, recordID string) {
	key := intent.key
	key.RecordID = recordID
	k.spent[key.Caller], k.unwritten = key, append(k.unwritten, key)
}

// Write stores what has been spent. Twins collide on the key's index entry: the loser's
// transaction starts over, and then reads the winner.
func (k *Keys) Write(ctx context.Context) error {
	if k.unwritten == nil {
		return nil
	}
	_, err := k.intents.InsertMany(ctx, k.unwritten)
	if mongo.IsDuplicateKeyError(err) {
		return mongodb.ErrRestart
	}
	if err != nil {
		return fmt.Errorf("spend keys: %w", err)
	}
	return nil
}
