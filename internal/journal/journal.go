// Package journal lists every movement of money, in the order in which it happened.
//
// Invariants:
//   - A movement has one row, and a row is never deleted. Only its Listing ever changes,
//     and a refund's reason when it is erased.
//   - The payment of an imported purchase has no row: it is in a former system's books.
//   - A row commits with the change that records its movement. Only what a release
//     without a journal recorded is added afterwards.
//   - A row needs no other record, unless it says that it is provisional.
package journal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Collection holds the rows.
const Collection = "journal"

// BatchRows is how many rows a reader fetches, and so holds, at a time.
const BatchRows = 1000

var (
	timeIndex     = mongodb.Index{Collection: Collection, Name: "by_time", Keys: []string{"at", "_id"}, Hinted: true}
	recordedIndex = mongodb.Index{Collection: Collection, Name: "by_recording", Keys: []string{"recorded_at", "_id"}, Hinted: true}

	// Indexes serve a Selection on the basis Occurred.
	Indexes = []mongodb.Index{timeIndex}
	// RecordedIndexes serve one on the basis Recorded.
	RecordedIndexes = []mongodb.Index{recordedIndex}
)

// Row is one movement, and what finance needs to know of its sale.
type Row struct {
	ID string `bson:"_id"`
	// At is when the money moved, and RecordedAt when we learned of it.
	At         time.Time `bson:"at"`
	RecordedAt time.Time `bson:"recorded_at"`

	Kind       string `bson:"kind"`
	MovementID string `bson:"movement_id"`
	ReceiptID  string `bson:"receipt_id"`
	// Amount is negative for money that goes out.
	Amount money.Money `bson:",inline"`

	EnrollmentID string `bson:"enrollment_id"`
	LearnerID    string `bson:"learner_id"`
	CourseID     string `bson:"course_id"`
	CourseTitle  string `bson:"course_title"`
	VoucherCode  string `bson:"voucher_code,omitempty"`
	// DiscountCents is only on the payment that bought the course, so that it sums.
	DiscountCents int64 `bson:"discount_cents,omitempty"`

	Method    string `bson:"method"`
	Channel   string `bson:"channel,omitempty"`
	Provider  string `bson:"provider"`
	Reference string `bson:"reference"`

	// Refund is set on a refund and on its return.
	Refund *Refund `bson:"refund,omitempty"`

	// Provisional says that the enrollment may come to know the discount or the
	// refund's reason only later. The sum and its time are final all the same.
	Provisional bool `bson:"provisional,omitempty"`

	Listing `bson:",inline"`
}

// Refund is why and how money was given back.
type Refund struct {
	Reason string `bson:"reason,omitempty"`
	Manual bool   `bson:"manual"`
}

// RowID names the movement at a position of an enrollment's list, which is only
// appended to. The padding makes rows of one instant sort as they were recorded.
func RowID(enrollmentID string, position int) string {
	return fmt.Sprintf("%s:%04d", enrollmentID, position)
}

// Journal stores and reads the rows.
type Journal struct{ rows *mongo.Collection }

// New returns the database's Journal.
func New(db *mongodb.DB) *Journal { return &Journal{db.Collection(Collection)} }

// Append stores rows in the transaction that records their movements.
func (j *Journal) Append(ctx context.Context, rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	if !mongodb.InTransaction(ctx) {
		return errors.New("a journal row must commit with its movement")
	}
	if _, err := j.rows.InsertMany(ctx, rows); err != nil {
		return fmt.Errorf("append to the journal: %w", err)
	}
	return nil
}

// AddMissing stores rows of movements that are committed already, and leaves alone
// those that it has.
func (j *Journal) AddMissing(ctx context.Context, rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	_, err := j.rows.InsertMany(ctx, rows, options.InsertMany().SetOrdered(false))
	if err != nil && !mongodb.IsOnlyDuplicates(err) {
		return fmt.Errorf("add to the journal: %w", err)
	}
	return nil
}
