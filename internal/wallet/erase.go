package wallet

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// typedKinds have notes that a person typed. Those of the others are a course's title.
var typedKinds = []Kind{Credit, Debit, Transfer}

var exists = bson.M{"$exists": true}

// EraseIndexes find the other side of a posting, and the refused postings, which have
// no entries. They leave purchases out.
var EraseIndexes = []mongodb.Index{
	{Collection: entriesCollection, Name: "noted_by_posting", Keys: []string{"posting_id"}, Partial: noted(nil)},
	{Collection: postingsCollection, Name: "refused_from", Keys: []string{"from_account", "_id"}, Partial: refused(nil)},
	{Collection: postingsCollection, Name: "refused_to", Keys: []string{"to_account"}, Partial: refused(nil)},
}

func typed(field string, filter bson.M) bson.M {
	all := bson.M{"kind": bson.M{"$in": typedKinds}, field: exists}
	maps.Copy(all, filter)
	return all
}

// noted narrows a filter to what has typed notes, and refused to what could have and moved nothing.
func noted(filter bson.M) bson.M   { return typed("notes", filter) }
func refused(filter bson.M) bson.M { return typed("refused", filter) }

// EraseNotes removes what was typed on a page of entries: from them, from their
// postings and from the other side. It returns those postings' ids, also when repeated.
func (l *Ledger) EraseNotes(ctx context.Context, entries []Entry) (postingIDs []string, err error) {
	for _, e := range entries {
		if e.Notes != "" && slices.Contains(typedKinds, e.Kind) {
			postingIDs = append(postingIDs, e.PostingID)
		}
	}
	if postingIDs == nil {
		return nil, nil
	}
	ids := bson.M{"$in": postingIDs}
	if err := eraseNotes(ctx, l.postings, bson.M{"_id": ids}); err != nil {
		return nil, err
	}
	return postingIDs, eraseNotes(ctx, l.entries, bson.M{"posting_id": ids})
}

// EraseRefused removes what was typed on the refused postings from or to an account.
func (l *Ledger) EraseRefused(ctx context.Context, account string) error {
	if err := eraseNotes(ctx, l.postings, refused(bson.M{"from_account": account})); err != nil {
		return err
	}
	return eraseNotes(ctx, l.postings, refused(bson.M{"to_account": account}))
}

func eraseNotes(ctx context.Context, c *mongo.Collection, filter bson.M) error {
	if _, err := c.UpdateMany(ctx, noted(filter), bson.M{"$set": bson.M{"notes": history.Erased}}); err != nil {
		return fmt.Errorf("erase notes from %s: %w", c.Name(), err)
	}
	return nil
}
