package voucher

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

var errBusy = fault.New(fault.Unavailable, "Another transaction is holding this voucher. Try again with the same key.")

// Need names a voucher, by its normalised code, that a request may have to wait for.
func Need(code string) mongodb.Need { return mongodb.Need{Busy: errBusy, ID: code} }

type learnerUses struct {
	Uses int64 `bson:"uses"`
}

// Use is a learner's wish to put a code towards a course.
type Use struct {
	Code, LearnerID, CourseID string
	// Held says that the use is counted already, for an order that is being replaced.
	// It is honoured though the voucher has since run out, ended or been withdrawn.
	Held bool
}

// Discount is what a voucher gives.
type Discount struct {
	Cents int64
	// Limited says that the voucher's uses can run out.
	Limited bool
}

// Discount is what the use takes off the price now, or a VoucherRefused refusal that
// names the rule in the way. It only reads. Followed by Hold in one transaction, its
// answer is still true at the commit.
func (b *Book) Discount(ctx context.Context, use Use, price money.Money) (Discount, error) {
	v, found, err := b.find(ctx, use.Code)
	if err != nil {
		return Discount{}, err
	}
	if !found {
		return Discount{}, unknown()
	}
	if err = v.checkCovers(use.CourseID, price.Currency); err == nil && !use.Held {
		err = b.checkNewUse(ctx, v, use.LearnerID)
	}
	return Discount{Cents: v.off(price), Limited: v.MaxUses != nil}, err
}

func (b *Book) checkNewUse(ctx context.Context, v Voucher, learnerID string) error {
	if err := v.CheckAvailable(b.now()); err != nil || v.MaxUsesPerLearner == nil {
		return err
	}
	held, _, err := mongodb.FindOne[learnerUses](ctx, b.uses, v.usesOf(learnerID))
	if err == nil && held.Uses >= *v.MaxUsesPerLearner {
		return usedUpByLearner()
	}
	return err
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
		return mongodb.Blame(err, Need(code))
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
	return mongodb.Blame(err, Need(code))
}

func (v Voucher) usesOf(learnerID string) bson.M {
	return bson.M{"learner_id": learnerID, "code": v.Code}
}

func inUse(filter bson.M) bson.M {
	filter["uses"] = bson.M{"$gt": 0}
	return filter
}

func addUses(n int64) bson.M { return bson.M{"$inc": bson.M{"uses": n}} }
