// Package report exports what finance needs.
//
// Invariants:
//   - A report only reads, and holds one batch of rows in memory.
//   - A movement recorded before an export began is in it exactly once.
//   - No cell of text is a formula or a number to a spreadsheet.
package report

import (
	"context"
	"fmt"
	"io"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/semaphore"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// Timeout bounds one export. As a context's deadline, it replaces the
	// driver's limit on each operation.
	Timeout = 15 * time.Minute
	// MaxExports bounds the sorts that one instance has MongoDB run beside payments.
	MaxExports = 2
	// BatchRows is how many rows are fetched, and so held, at a time.
	BatchRows = 1000
	// busyPause is suggested to a caller who is turned away.
	busyPause = 10 * time.Second
)

// Indexes serve the reports.
var Indexes = []mongodb.Index{{Collection: enrollment.Collection, Name: "by_movement", Keys: []string{"movements.at"}}}

// Reports reads the records.
type Reports struct {
	db      *mongodb.DB
	zone    *time.Location
	exports *semaphore.Weighted
}

// New returns Reports that write times in zone.
func New(db *mongodb.DB, zone *time.Location) *Reports {
	return &Reports{db: db, zone: zone, exports: semaphore.NewWeighted(MaxExports)}
}

// Movements writes the period's movements as CSV, oldest first. It writes nothing
// until MongoDB has sorted them. If it fails after that, the file's last line
// says so, provided that w still takes it.
func (r *Reports) Movements(ctx context.Context, w io.Writer, period calendar.Period, format Format) error {
	if !r.exports.TryAcquire(1) {
		busy := fault.New(fault.Unavailable, "%d reports are being exported already. Ask again when one has finished.", MaxExports)
		busy.RetryAfter = busyPause
		return busy
	}
	defer r.exports.Release(1)
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()

	cursor, err := r.db.Collection(enrollment.Collection).Aggregate(ctx, movementsIn(period),
		options.Aggregate().SetAllowDiskUse(true).SetBatchSize(BatchRows))
	if err != nil {
		return fmt.Errorf("sort the movements: %w", err)
	}
	// The cursor must be closed after a hang-up too, or its sort would stay on the
	// server's disk for ten minutes, which is also what covers a failure to close.
	defer func() { _ = cursor.Close(context.WithoutCancel(ctx)) }()

	file := newSheet(w, format)
	err = file.write(header)
	for err == nil && cursor.Next(ctx) {
		var next row
		if err = cursor.Decode(&next); err == nil {
			err = file.write(next.cells(r.zone, format))
		}
	}
	if err == nil {
		err = cursor.Err()
	}
	if err != nil {
		file.abandon()
		return fmt.Errorf("export the movements: %w", err)
	}
	return file.flush()
}

// movementsIn is one query rather than pages, so that a change made meanwhile can
// neither repeat nor hide a row: an index scan yields each enrollment once, and
// movements, being only appended, never leave their place in the index.
func movementsIn(period calendar.Period) []bson.M {
	within := mongodb.Within(period)
	// A refund's movement has the provider's id for it, or ours if it was manual.
	isItsRefund := bson.M{"$eq": bson.A{"$movements.id", bson.M{"$ifNull": bson.A{"$$this.provider_id", "$$this.id"}}}}
	return []bson.M{
		{"$match": bson.M{"movements": bson.M{"$elemMatch": bson.M{"at": within}}}},
		{"$unwind": bson.M{"path": "$movements", "includeArrayIndex": "position"}},
		{"$match": bson.M{"movements.at": within}},
		{"$project": bson.M{
			"position": 1, "learner_id": 1, "course_id": 1, "course_title": 1, "voucher_code": 1, "discount_cents": 1,
			"movement":  "$movements",
			"method":    "$payment.method.type",
			"provider":  "$payment.gateway",
			"reference": "$payment.reference",
			"paid_with": "$payment.paid_with",
			"refund":    bson.M{"$first": bson.M{"$filter": bson.M{"input": "$refunds", "cond": isItsRefund}}},
		}},
		// Ties are broken so that the same period always gives the same file.
		{"$sort": bson.D{{Key: "movement.at", Value: 1}, {Key: "_id", Value: 1}, {Key: "position", Value: 1}}},
	}
}
