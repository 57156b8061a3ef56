package chaos

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
)

const (
	settlePause = 500 * time.Millisecond
	// restPerLook keeps the looks at a large database to a third of the wait, and leaves
	// the rest to the workers.
	restPerLook = 2
)

// settle waits until a check would pass, or for the limit. It decides nothing: what
// is still wrong then is found by the final check.
func (w *world) settle(ctx context.Context, intents []*intent) {
	ctx, cancel := context.WithTimeout(ctx, w.Settle)
	defer cancel()
	for rest := settlePause; pause(ctx, rest); {
		began := time.Now()
		// Xendit tells of a challenge whose reply was lost only when it expires, after half an hour.
		w.effects.add("challenges that Xendit expired early, once healed", w.xendit().LapseChallenges(paymentWindow))
		if busy, err := w.busy(ctx); !busy && err == nil {
			if found, err := w.gather(ctx, intents); err == nil && len(check(found).violations) == 0 {
				return
			}
		}
		rest = max(settlePause, restPerLook*time.Since(began))
	}
}

// busy reports whether the workers still have something to settle, send or flag.
func (w *world) busy(ctx context.Context) (bool, error) {
	scheduled := bson.M{"$exists": true}
	queued, err := w.db.Collection("outbox").CountDocuments(ctx, bson.M{"lease.due_at": scheduled, "status": "queued"})
	if queued > 0 || err != nil {
		return true, err
	}
	open, err := w.db.Collection("enrollments").CountDocuments(ctx, bson.M{"lease.due_at": scheduled, "$or": bson.A{
		bson.M{"payment_status": "pending", "flags.reason": bson.M{"$ne": "unresolved"}},
		bson.M{"refunds.status": "pending", "flags.reason": bson.M{"$ne": "refund_unresolved"}},
	}})
	return open > 0, err
}
