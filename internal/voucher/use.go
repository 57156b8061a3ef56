package voucher

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

var errBusy = fault.New(fault.Unavailable, "Another transaction is holding this voucher. Try again with the same key.")

// Need names a voucher, by its normalised code, that a request may have to wait for.
func Need(code string) mongodb.Need { return mongodb.Need{Busy: errBusy, ID: code} }

type learnerUses struct {
	LearnerID string `bson:"learner_id"`
	Code      string `bson:"code"`
	Uses      int64  `bson:"uses"`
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

// Hold takes one use, as a Till does. It must run in a transaction, which can go on after
// a refusal: that has written nothing.
func (b *Book) Hold(ctx context.Context, code, learnerID string) error {
	use := Use{Code: code, LearnerID: learnerID}
	till, err := b.OpenTill(ctx, use)
	if err == nil {
		err = till.Hold(use)
	}
	if err != nil {
		return err
	}
	return till.Store(ctx)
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
