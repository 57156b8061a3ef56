package voucher

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Till decides any number of uses in memory, with the same few reads and writes. In one
// transaction with Store, its answers are still true at the commit.
type Till struct {
	book     *Book
	vouchers map[string]Voucher
	// held counts uses only of the vouchers that limit each learner. Taken is yet to be stored.
	held, taken map[holder]int64
}

type holder struct {
	LearnerID string `bson:"learner_id"`
	Code      string `bson:"code"`
}

// OpenTill reads what the uses, whose codes are normalised, will be judged by.
func (b *Book) OpenTill(ctx context.Context, uses ...Use) (*Till, error) {
	t := &Till{book: b, vouchers: map[string]Voucher{}, held: map[holder]int64{}, taken: map[holder]int64{}}
	var codes, learners, counted []string
	for _, use := range uses {
		if use.Code != "" {
			codes, learners = append(codes, use.Code), append(learners, use.LearnerID)
		}
	}
	if codes == nil {
		return t, nil
	}
	found, err := mongodb.FindAll[Voucher](ctx, b.vouchers, bson.M{"code": bson.M{"$in": codes}})
	for _, v := range found {
		if t.vouchers[v.Code] = v; v.MaxUsesPerLearner != nil {
			counted = append(counted, v.Code)
		}
	}
	if counted == nil {
		return t, err
	}
	counts, err := mongodb.FindAll[learnerUses](ctx, b.uses, bson.M{"learner_id": bson.M{"$in": learners}, "code": bson.M{"$in": counted}})
	for _, count := range counts {
		t.held[holder{count.LearnerID, count.Code}] = count.Uses
	}
	return t, err
}

// Discount is what the use takes off the price now, or a VoucherRefused refusal that
// names the rule in the way.
func (t *Till) Discount(use Use, price money.Money) (Discount, error) {
	v, found := t.vouchers[use.Code]
	if !found {
		return Discount{}, unknown()
	}
	err := v.checkCovers(use.CourseID, price.Currency)
	if err == nil && !use.Held {
		if err = v.CheckAvailable(t.book.now()); err == nil {
			err = t.checkLimits(use)
		}
	}
	return Discount{Cents: v.off(price), Limited: v.MaxUses != nil}, err
}

func (t *Till) checkLimits(use Use) error {
	switch v, found := t.vouchers[use.Code]; {
	case !found, v.MaxUses != nil && v.Uses >= *v.MaxUses:
		return usedUp()
	case v.MaxUsesPerLearner != nil && t.held[holder{use.LearnerID, use.Code}] >= *v.MaxUsesPerLearner:
		return usedUpByLearner()
	}
	return nil
}

// Hold takes one use for the learner. Only the limits on uses are checked, so money that
// arrives late for an order is honoured though the voucher has since ended or been withdrawn.
func (t *Till) Hold(use Use) error {
	if err := t.checkLimits(use); err != nil {
		return err
	}
	v, by := t.vouchers[use.Code], holder{use.LearnerID, use.Code}
	v.Uses++
	t.vouchers[use.Code] = v
	t.held[by]++
	t.taken[by]++
	return nil
}

// Store counts the uses that were held. It must run once, in the transaction that opened the Till.
func (t *Till) Store(ctx context.Context) error {
	if len(t.taken) == 0 {
		return nil
	}
	var ofVouchers, ofLearners []mongo.WriteModel
	var suspects []mongodb.Need
	byCode := map[string]int64{}
	for by, n := range t.taken {
		if byCode[by.Code] += n; t.vouchers[by.Code].MaxUsesPerLearner != nil {
			ofLearners = append(ofLearners, mongo.NewUpdateOneModel().SetFilter(by).SetUpdate(addUses(n)).SetUpsert(true))
		}
	}
	for code, n := range byCode {
		ofVouchers = append(ofVouchers, mongo.NewUpdateOneModel().SetFilter(bson.M{"code": code}).SetUpdate(addUses(n)))
		suspects = append(suspects, Need(code))
	}
	_, err := t.book.vouchers.BulkWrite(ctx, ofVouchers)
	if err == nil && ofLearners != nil {
		// The vouchers are locked by now, so no rival can be inserting these counts.
		_, err = t.book.uses.BulkWrite(ctx, ofLearners)
	}
	if err != nil {
		return fmt.Errorf("count voucher uses: %w", mongodb.Blame(err, suspects...))
	}
	return nil
}
