package voucher

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

type learnerUses struct {
	Uses int64 `bson:"uses"`
}

// Discount is what the code takes off the price for this learner now, or a
// VoucherRefused refusal that names the rule in the way. It only reads. Followed
// by Hold in one transaction, its answer is still true at the commit.
func (b *Book) Discount(ctx context.Context, code, learnerID, courseID string, price money.Money) (cents int64, err error) {
	v, found, err := b.find(ctx, code)
	if err != nil {
		return 0, err
	}
	if !found {
		return 0, unknown()
	}
	if err := v.check(b.now(), courseID, price.Currency); err != nil {
		return 0, err
	}
	if v.MaxUsesPerLearner != nil {
		held, _, err := mongodb.FindOne[learnerUses](ctx, b.uses, v.usesOf(learnerID))
		if err != nil {
			return 0, err
		}
		if held.Uses >= *v.MaxUsesPerLearner {
			return 0, usedUpByLearner()
		}
	}
	return v.off(price), nil
}

// Hold takes one use for the learner. It must run in a transaction, which can go
// on after a refusal: that leaves every count as it was.
//
// Only the limits on uses are checked, so money that arrives late for an order
// is honoured though the voucher has since ended or been withdrawn.
func (b *Book) Hold(ctx context.Context, code, learnerID string) error {
	available := byCode(code)
	available["$or"] = bson.A{bson.M{"max_uses": nil}, bson.M{"$expr": bson.M{"$lt": bson.A{"$uses", "$max_uses"}}}}
	v, found, err := mongodb.Modify[Voucher](ctx, b.vouchers, available, addUses(1))
	switch {
	case err != nil:
		return err
	case !found:
		return usedUp()
	case v.MaxUsesPerLearner == nil:
		return nil
	}
	// The voucher is locked by now, so no rival can be inserting this count.
	held, _, err := mongodb.Modify[learnerUses](ctx, b.uses, v.usesOf(learnerID), addUses(1), options.FindOneAndUpdate().SetUpsert(true))
	if err != nil || held.Uses <= *v.MaxUsesPerLearner {
		return err
	}
	if err := b.Release(ctx, code, learnerID); err != nil {
		return err
	}
	return usedUpByLearner()
}

// Release gives back a use that the learner holds. It must run in a transaction.
func (b *Book) Release(ctx context.Context, code, learnerID string) error {
	v, held, err := mongodb.Modify[Voucher](ctx, b.vouchers, inUse(byCode(code)), addUses(-1))
	if held && v.MaxUsesPerLearner != nil {
		_, held, err = mongodb.Modify[learnerUses](ctx, b.uses, inUse(v.usesOf(learnerID)), addUses(-1))
	}
	if err == nil && !held {
		// The code is a secret of its holder, and errors are logged.
		return fmt.Errorf("release voucher: learner %s holds no use of it", learnerID)
	}
	return err
}

func (v Voucher) usesOf(learnerID string) bson.M {
	return bson.M{"learner_id": learnerID, "code": v.Code}
}

func inUse(filter bson.M) bson.M {
	filter["uses"] = bson.M{"$gt": 0}
	return filter
}

func addUses(n int64) bson.M { return bson.M{"$inc": bson.M{"uses": n}} }
