package journal

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Basis says which of a row's times puts it in a period, and in order.
type Basis string

// The bases. The zero Basis is Occurred.
const (
	Occurred Basis = "occurred"
	Recorded Basis = "recorded"
)

// Selection is the rows of a period.
type Selection struct {
	calendar.Period
	Basis Basis
}

func (s Selection) index() mongodb.Index {
	if s.Basis == Recorded {
		return recordedIndex
	}
	return timeIndex
}

// field is the time that the selection goes by.
func (s Selection) field() string { return s.index().Keys[0] }

func (s Selection) filter() bson.M { return bson.M{s.field(): mongodb.Within(s.Period)} }

// Read gives visit the rows, oldest first. It walks an index, so the first row comes
// at once however many follow, and none is repeated or passed over because of what
// is written meanwhile.
func (j *Journal) Read(ctx context.Context, s Selection, visit func(Row) error) error {
	inOrder := options.Find().SetSort(bson.D{{Key: s.field(), Value: 1}, {Key: "_id", Value: 1}}).SetHint(s.index().Name).SetBatchSize(BatchRows)
	cursor, err := j.rows.Find(ctx, s.filter(), inOrder)
	if err != nil {
		return err
	}
	return visitAll(ctx, cursor, visit)
}

// Count returns how many rows there are, and stops counting at limit.
func (j *Journal) Count(ctx context.Context, s Selection, limit int64) (int64, error) {
	count, err := j.rows.CountDocuments(ctx, s.filter(), options.Count().SetHint(s.index().Name).SetLimit(limit))
	if err != nil {
		return 0, fmt.Errorf("count the journal's rows: %w", err)
	}
	return count, nil
}

func visitAll[T any](ctx context.Context, cursor *mongo.Cursor, visit func(T) error) error {
	// The server ends by itself, after ten minutes, a cursor that cannot be closed.
	defer func() { _ = cursor.Close(context.WithoutCancel(ctx)) }()
	for cursor.Next(ctx) {
		var next T
		if err := cursor.Decode(&next); err != nil {
			return err
		}
		if err := visit(next); err != nil {
			return err
		}
	}
	return cursor.Err()
}
