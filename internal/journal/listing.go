package journal

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Listing is what the provider's statements have said of a row.
type Listing struct {
	// ListedIn is the latest reconciliation whose statement had the sum.
	ListedIn string `bson:"listed_in,omitempty"`
	// Fee is what the provider kept, in the currency that it settles in. It is
	// negative for a fee given back, and nil until a statement has given it.
	Fee *money.Money `bson:"fee,omitempty"`
}

// Listed is a row that a statement has, and its fee if the statement gives one.
type Listed struct {
	RowID string
	Fee   *money.Money
}

// MarkListed notes that a reconciliation found the rows on its statement. Doing so
// again changes nothing.
func (j *Journal) MarkListed(ctx context.Context, reconciliationID string, listed []Listed) error {
	if len(listed) == 0 {
		return nil
	}
	// A provider has few tariffs, and one write for each costs far less than one for each row.
	byFee := map[money.Money][]string{}
	for _, l := range listed {
		fee := *cmp.Or(l.Fee, &money.Money{})
		byFee[fee] = append(byFee[fee], l.RowID)
	}
	var writes []mongo.WriteModel
	for fee, ids := range byFee {
		update := bson.M{"$max": bson.M{"listed_in": reconciliationID}}
		if fee.Currency != "" {
			update["$set"] = bson.M{"fee": fee}
		}
		writes = append(writes, mongo.NewUpdateManyModel().SetFilter(bson.M{"_id": bson.M{"$in": ids}}).SetUpdate(update))
	}
	if _, err := j.rows.BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false)); err != nil {
		return fmt.Errorf("mark rows as listed: %w", err)
	}
	return nil
}

// Place is a point in the order of the rows: a row's time and its id.
type Place struct {
	At time.Time `bson:"at"`
	ID string    `bson:"id"`
}

// listingFields are all that Listings reads.
var listingFields = bson.M{"at": 1, "recorded_at": 1, "provider": 1, "reference": 1, "refund.manual": 1, "listed_in": 1}

// Listings returns up to limit rows from a place on and before a time, in order,
// with only what it takes to tell whether a statement should have them.
func (j *Journal) Listings(ctx context.Context, from Place, until time.Time, limit int) ([]Row, error) {
	key := func(at, id any) bson.D { return bson.D{{Key: "at", Value: at}, {Key: "_id", Value: id}} }
	return mongodb.FindAll[Row](ctx, j.rows, bson.M{}, options.Find().SetHint(timeIndex.Name).SetSort(key(1, 1)).
		SetMin(key(from.At, from.ID)).SetMax(key(until, "")).SetProjection(listingFields).SetLimit(int64(limit)).SetBatchSize(int32(limit)))
}

// ListingOf returns what the statements have said of one row.
func (j *Journal) ListingOf(ctx context.Context, rowID string) (Listing, error) {
	listing, _, err := mongodb.FindOne[Listing](ctx, j.rows, bson.M{"_id": rowID})
	return listing, err
}
