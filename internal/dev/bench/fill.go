package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const fillBatch = 5_000

// fill stores copies of one real paid enrollment and its journal row, each with ids of its own, so
// that every index is as large and as scattered as sales would have made it. Each row,
// the real one too, is given to sold.
func (l *load) fill(ctx context.Context, count int, sold func(journal.Row)) error {
	if err := l.each(ctx, 1, func(_ int, c *client) error { return c.create(l.newPurchase()) }); err != nil {
		return err
	}
	enrollments := l.server.db.Collection(enrollment.Collection)
	e, _, err := mongodb.FindOne[enrollment.Enrollment](ctx, enrollments, bson.M{})
	if err != nil {
		return err
	}
	rows := l.server.db.Collection(journal.Collection)
	row, journaled, err := mongodb.FindOne[journal.Row](ctx, rows, bson.M{})
	if err != nil {
		return err
	}
	sold(row)
	for stored := 1; stored < count; stored += fillBatch {
		batch := make([]enrollment.Enrollment, min(fillBatch, count-stored))
		batchRows := make([]journal.Row, len(batch))
		for i := range batch {
			e.ID, e.LearnerID, e.Key = mongodb.NewID(), learnerID(rand.N(learnerCount)), idempotency.Key(uuid.NewString())
			e.Charge.Reference, e.Charge.ProviderID = uuid.NewString(), uuid.NewString()
			e.Charge.KnownAs = []string{e.Charge.Reference, e.Charge.ProviderID}
			row.ID, row.EnrollmentID, row.LearnerID = journal.RowID(e.ID, 0), e.ID, e.LearnerID
			row.Reference, row.MovementID, row.ReceiptID = e.Charge.Reference, e.Charge.ProviderID, e.Charge.ProviderID
			e.Charge.PaidWith, e.Movements = row.ReceiptID, slices.Clone(e.Movements)
			for m := range e.Movements {
				e.Movements[m].ID, e.Movements[m].ReceiptID = row.MovementID, row.ReceiptID
			}
			batch[i], batchRows[i] = e, row
			sold(row)
		}
		slow, cancel := context.WithTimeout(ctx, replyTimeout)
		_, err := enrollments.InsertMany(slow, batch)
		if err == nil && journaled {
			_, err = rows.InsertMany(slow, batchRows)
		}
		if cancel(); err != nil {
			return fmt.Errorf("store enrollments: %w", err)
		}
	}
	// Otherwise the first turns would pay for writing all this to disk.
	slow, cancel := context.WithTimeout(ctx, 5*replyTimeout)
	defer cancel()
	return l.server.db.Client().Database("admin").RunCommand(slow, bson.M{"fsync": 1}).Err()
}
