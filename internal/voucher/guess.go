package voucher

import (
	"context"
	"math"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// MaxGuesses is how many different unknown codes a learner may try in one window.
	MaxGuesses = 10
	// GuessWindow runs from the first unknown code.
	GuessWindow = 15 * time.Minute
)

type guesses struct {
	// Locked says that the limit had been reached before the latest attempt.
	Locked    bool      `bson:"locked"`
	ExpiresAt time.Time `bson:"expires_at"`
}

// Screen must pass before a learner is told anything about a code. It refuses
// and counts an unknown code. After MaxGuesses of those it refuses every code
// alike, with RateLimited, until the window ends. It runs outside transactions.
func (b *Book) Screen(ctx context.Context, learnerID, code string) error {
	_, known, err := b.find(ctx, code)
	if err != nil {
		return err
	}
	misses := bson.A{}
	if !known {
		// A digest has a fixed size, and cannot be read as an expression.
		misses = bson.A{idempotency.Fingerprint(NormalizeCode(code))}
	}
	now := b.now()
	g, _, err := mongodb.Modify[guesses](ctx, b.guesses, bson.M{"_id": learnerID}, attempt(now, misses), options.FindOneAndUpdate().SetUpsert(true))
	switch {
	case err != nil:
		return err
	case g.Locked:
		refusal := fault.New(fault.RateLimited, "Too many unknown voucher codes. Try again in %.0f min, or go on without a voucher.",
			math.Ceil(g.ExpiresAt.Sub(now).Minutes())).At("voucher_code")
		refusal.RetryAfter = g.ExpiresAt.Sub(now)
		return refusal
	case !known:
		return unknown()
	}
	return nil
}

// attempt is the one update that judges an attempt and counts its miss, if any.
//
// A right code writes too. Were it only to read, it would overtake any number of
// wrong ones sent along with it, which queue to write.
func attempt(now time.Time, misses bson.A) bson.A {
	count := bson.M{"$size": "$misses"}
	choose := func(condition, then, otherwise any) bson.M {
		return bson.M{"$cond": bson.A{condition, then, otherwise}}
	}
	return bson.A{
		// The server deletes an expired document only some time later.
		bson.M{"$set": bson.M{"misses": choose(bson.M{"$gt": bson.A{"$expires_at", now}}, "$misses", bson.A{})}},
		bson.M{"$set": bson.M{
			"locked":     bson.M{"$gte": bson.A{count, MaxGuesses}},
			"expires_at": choose(count, "$expires_at", now.Add(GuessWindow)),
			"attempts":   bson.M{"$sum": bson.A{"$attempts", 1}},
		}},
		bson.M{"$set": bson.M{"misses": choose("$locked", "$misses", bson.M{"$setUnion": bson.A{"$misses", misses}})}},
	}
}
