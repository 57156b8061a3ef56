package journal

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// ErrTooManyGroups means that the groups do not fit in the memory that MongoDB gives a read.
var ErrTooManyGroups = errors.New("the rows differ in too many ways to be summed")

// Group is the sum of rows that are Alike.
type Group struct {
	Alike         `bson:"_id"`
	Rows          int64 `bson:"rows"`
	AmountCents   int64 `bson:"amount_cents"`
	DiscountCents int64 `bson:"discount_cents"`
	FeeCents      int64 `bson:"fee_cents"`
}

// Alike is what the rows of a Group share.
type Alike struct {
	Kind     string `bson:"kind"`
	Currency string `bson:"currency"`
	CourseID string `bson:"course_id"`
	Provider string `bson:"provider"`
	Channel  string `bson:"channel"`
	Manual   bool   `bson:"manual"`
	// FeeCurrency is empty for rows that have no fee yet.
	FeeCurrency string `bson:"fee_currency"`
	// Provisional is a payment whose discount may be known by now, and has a Group to
	// itself. It has only what names the row and its enrollment.
	Provisional *Row `bson:"provisional"`
}

var grouping = bson.M{
	"_id": bson.M{
		"kind": "$kind", "currency": "$currency", "course_id": "$course_id", "provider": "$provider",
		"channel": "$channel", "manual": "$refund.manual", "fee_currency": "$fee.currency",
		"provisional": bson.M{"$cond": bson.A{
			bson.M{"$and": bson.A{"$provisional", bson.M{"$not": "$refund"}}},
			bson.M{"_id": "$_id", "enrollment_id": "$enrollment_id", "learner_id": "$learner_id", "provisional": true},
			nil,
		}},
	},
	"rows":           bson.M{"$sum": 1},
	"amount_cents":   bson.M{"$sum": "$amount_cents"},
	"discount_cents": bson.M{"$sum": "$discount_cents"},
	"fee_cents":      bson.M{"$sum": "$fee.amount_cents"},
}

// Sum has the database add the rows up, and gives visit the groups in no order.
func (j *Journal) Sum(ctx context.Context, s Selection, visit func(Group) error) error {
	cursor, err := j.rows.Aggregate(ctx, bson.A{bson.M{"$match": s.filter()}, bson.M{"$group": grouping}}, inMemory(s))
	if mongodb.IsOutOfMemory(err) {
		return ErrTooManyGroups
	}
	if err != nil {
		return fmt.Errorf("sum the journal: %w", err)
	}
	return visitAll(ctx, cursor, visit)
}

// inMemory has the server's 100 MB bound the groups. With the disk, a debug build of
// MongoDB, such as conda-forge's, spills on purpose and takes four times as long.
func inMemory(s Selection) *options.AggregateOptionsBuilder {
	return options.Aggregate().SetHint(s.index().Name).SetBatchSize(BatchRows).SetAllowDiskUse(false)
}
