package idempotency

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// EraseIndexes find the keys that made or changed a record. A sale has no intent, so
// they cost it nothing.
var EraseIndexes = []mongodb.Index{
	{Collection: IntentsCollection, Name: "by_record", Keys: []string{"record_id"}},
	{Collection: IntentsCollection, Name: "by_subject", Keys: []string{"subject_id"}, Partial: bson.M{"subject_id": bson.M{"$exists": true}}},
}

type subjectKey struct{}

// WithSubject names the stored record that a request acts on. Once keeps the name with
// the key, which lets Erase find the response in a Store that cannot be searched.
func WithSubject(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, subjectKey{}, id)
}

func subjectOf(ctx context.Context) string {
	id, _ := ctx.Value(subjectKey{}).(string)
	return id
}

// Erase removes the stored responses to the requests that made or changed the records.
// Their keys still replay, from the records, which must therefore be erased first.
// Unlike Do, it fails when the Store does.
func (g *Guard) Erase(ctx context.Context, db *mongodb.DB, recordIDs []string) error {
	if len(recordIDs) == 0 {
		return nil
	}
	ids := bson.M{"$in": recordIDs}
	callers, err := mongodb.FindAll[Caller](ctx, db.Collection(IntentsCollection), bson.M{"$or": bson.A{bson.M{"record_id": ids}, bson.M{"subject_id": ids}}})
	if err != nil {
		return err
	}
	for _, caller := range callers {
		// The lock's holder may have read the record before it was erased, and be about to
		// store what it read. A later holder reads it erased.
		switch running, err := g.config.Store.Forget(ctx, nameOf(caller)); {
		case err != nil:
			return errors.Join(fault.New(fault.Unavailable, "The cache of responses cannot be reached. Send the request again, with the same key."), err)
		case running:
			return fault.New(fault.RequestInProgress, "Another request about these records is still running. Send this one again shortly, with the same key.")
		}
	}
	return nil
}
