package wallet

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// stuckAfter is how long none of a batch's wallets may change before their holder is
	// taken for stuck. Other orders can wait that long, once for each stuck wallet.
	stuckAfter = 250 * time.Millisecond
	// maxWaits is how many such spells a batch gives to rivals that do move.
	maxWaits = 8
	// claimBackoff keeps the pauses short enough to fall between a rival's batches.
	claimBackoff = 1
)

// commit keeps a batch whole while its rival is another instance's batch, and takes turns
// with that. Only for a stuck rival does it let the Batcher part the orders by wallet: so
// many small transactions would starve each other, and every batch after them.
func (l *Ledger) commit(ctx context.Context, orders []*order) ([]outcome, error) {
	entriesBefore := int64(-1)
	for waits := 0; ; waits++ {
		b := &batch{ledger: l, orders: orders}
		conflict := b.run(ctx)
		if !mongodb.IsWriteConflict(conflict) {
			return b.outcomes, conflict
		}
		if b.entriesRead == entriesBefore || waits == maxWaits || slices.ContainsFunc(orders, func(o *order) bool { return o.parted }) {
			for _, o := range orders {
				o.parted = true
			}
			return nil, conflict
		}
		entriesBefore = b.entriesRead

		for since := time.Now(); time.Since(since) < stuckAfter && mongodb.Backoff(ctx, claimBackoff) == nil; {
			b := &batch{ledger: l, orders: orders, claims: true}
			if err := b.run(ctx); !mongodb.IsWriteConflict(err) {
				return b.outcomes, err
			}
		}
	}
}

// claim takes the wallets before anything is read, by counting an entry that the batch
// takes back. A batch that read first would nearly always find that a busy rival had
// begun its next one meanwhile.
func (b *batch) claim(ctx context.Context, owners []string) error {
	_, err := b.ledger.wallets.UpdateMany(ctx, bson.M{"owner": bson.M{"$in": owners}}, bson.M{"$inc": bson.M{"entry_count": int64(1)}})
	if err != nil {
		return fmt.Errorf("claim wallets: %w", err)
	}
	return nil
}
