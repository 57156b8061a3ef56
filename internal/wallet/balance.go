package wallet

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// change is the sum of what a batch does to one wallet.
type change struct{ cents, entries int64 }

// writeBalances has one write for each wallet. One that every posting needs, of which there are
// at most two, goes first and by itself, so that a conflict singles it out. Those go in one
// order, or opposite transfers could each take one and abort each other, again and again.
func (b *batch) writeBalances(ctx context.Context) error {
	var rest []string
	for _, owner := range slices.Sorted(maps.Keys(b.changes)) {
		if b.changes[owner].entries < int64(b.moves) {
			rest = append(rest, owner)
		} else if err := b.adjust(ctx, []string{owner}); err != nil {
			return err
		}
	}
	if rest == nil {
		return nil
	}
	return b.adjust(ctx, rest)
}

// adjust changes balances, on the condition that each is the one that the postings were
// judged by and stays at or above zero. One statement for all of them costs MongoDB far
// less than one for each.
func (b *batch) adjust(ctx context.Context, owners []string) error {
	cents, entries, counted := make([]int64, len(owners)), make([]int64, len(owners)), make([]int64, len(owners))
	for i, owner := range owners {
		c := b.changes[owner]
		cents[i], entries[i], counted[i] = c.cents, c.entries, b.wallets[owner].EntryCount-c.entries
	}
	// An owner's id may start with a dollar sign, like a field's path.
	place := bson.M{"$indexOfArray": bson.A{bson.M{"$literal": owners}, "$owner"}}
	own := func(values []int64) bson.M {
		return bson.M{"$arrayElemAt": bson.A{bson.M{"$literal": values}, place}}
	}
	balance := bson.M{"$add": bson.A{"$balance.amount_cents", own(cents)}}
	asJudged := bson.M{"$and": bson.A{bson.M{"$eq": bson.A{"$entry_count", own(counted)}}, bson.M{"$gte": bson.A{balance, 0}}}}

	result, err := b.ledger.wallets.UpdateMany(ctx,
		bson.M{"owner": bson.M{"$in": owners}, "$expr": asJudged},
		bson.A{bson.M{"$set": bson.M{"balance.amount_cents": balance, "entry_count": bson.M{"$add": bson.A{"$entry_count", own(entries)}}}}})
	if err != nil {
		return mongodb.Blame(fmt.Errorf("adjust balances: %w", err), needsOf(owners)...)
	}
	if result.MatchedCount != int64(len(owners)) {
		return fmt.Errorf("%d of %d wallets are as this transaction read them", result.MatchedCount, len(owners))
	}
	return nil
}
