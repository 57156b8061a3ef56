package mongodb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"

	"github.com/sekali-dev/sekali/internal/calendar"
)

// NewID returns a record id. Ids sort by the time they were made, so new
// records land at one end of the index and lists need no other order.
func NewID() string { return uuid.Must(uuid.NewV7()).String() }

// FirstIDAt sorts after every id that was made before a time, and before all the others.
func FirstIDAt(t time.Time) string {
	millis := fmt.Sprintf("%012x", max(t.UnixMilli(), 0))
	return millis[:8] + "-" + millis[8:]
}

// FindOne returns the document that matches, and whether there is one.
func FindOne[T any](ctx context.Context, c *mongo.Collection, filter any) (T, bool, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	return decodeOne[T](c, c.FindOne(ctx, filter))
}

// FindSurely is FindOne for a record whose absence is a final answer. A primary that
// has just been elected may not yet count its predecessor's last writes as a
// majority's, so a miss is confirmed by a read that waits until it does.
func FindSurely[T any](ctx context.Context, c *mongo.Collection, filter any) (T, bool, error) {
	document, found, err := FindOne[T](ctx, c, filter)
	if found || err != nil || InTransaction(ctx) {
		return document, found, err
	}
	return FindOne[T](ctx, c.Clone(options.Collection().SetReadConcern(readconcern.Linearizable())), filter)
}

// Modify updates one document and returns it as it now is, if one matched.
func Modify[T any](ctx context.Context, c *mongo.Collection, filter, update any, opts ...options.Lister[options.FindOneAndUpdateOptions]) (T, bool, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	opts = append(opts, options.FindOneAndUpdate().SetReturnDocument(options.After))
	return decodeOne[T](c, c.FindOneAndUpdate(ctx, filter, update, opts...))
}

func decodeOne[T any](c *mongo.Collection, result *mongo.SingleResult) (document T, found bool, err error) {
	switch err := result.Decode(&document); {
	case errors.Is(err, mongo.ErrNoDocuments):
		return document, false, nil
	case err != nil:
		return document, false, fmt.Errorf("find in %s: %w", c.Name(), err)
	}
	return document, true, nil
}

// FindAll returns every match. The filter or the options must bound their number.
func FindAll[T any](ctx context.Context, c *mongo.Collection, filter any, opts ...options.Lister[options.FindOptions]) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	cursor, err := c.Find(ctx, filter, opts...)
	if err != nil {
		return nil, fmt.Errorf("find in %s: %w", c.Name(), err)
	}
	defer func() { _ = cursor.Close(context.WithoutCancel(ctx)) }()
	// The cursor's own decoding makes a buffer of 4 KiB for each document.
	documents := make([]T, 0, cursor.RemainingBatchLength())
	for err == nil && cursor.Next(ctx) {
		documents = append(documents, *new(T))
		err = bson.Unmarshal(cursor.Current, &documents[len(documents)-1])
	}
	if err = cmp.Or(err, cursor.Err()); err != nil {
		return nil, fmt.Errorf("find in %s: %w", c.Name(), err)
	}
	return documents, nil
}

// Count returns how many match. The filter or the options must bound their number.
func Count(ctx context.Context, c *mongo.Collection, filter any, opts ...options.Lister[options.CountOptions]) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	count, err := c.CountDocuments(ctx, filter, opts...)
	if err != nil {
		return 0, fmt.Errorf("count in %s: %w", c.Name(), err)
	}
	return count, nil
}

// Within is the condition that a time falls in the period.
func Within(p calendar.Period) bson.M {
	condition := bson.M{"$gte": p.From}
	if !p.Until.IsZero() {
		condition["$lt"] = p.Until
	}
	return condition
}
