package course

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// HoldSeats counts n more seats as taken and returns the course as it was
// before. It must run in a transaction, which has to release the seats that turn
// out not to exist before it commits.
//
// Writing before reading makes the course a lock: until the transaction ends,
// nobody else can sell the course or change its terms.
func (c *Catalog) HoldSeats(ctx context.Context, id string, n int) (course Course, found bool, err error) {
	course, found, err = mongodb.Modify[Course](ctx, c.courses, bson.M{"_id": id}, bson.M{"$inc": bson.M{"seats_taken": int64(n)}})
	course.SeatsTaken -= int64(n)
	return course, found, err
}

// Lock is Find with the lock of HoldSeats, and takes no seat. It counts in a field that
// nothing reads, since a write that changes nothing locks nothing.
func (c *Catalog) Lock(ctx context.Context, ids []string) (map[string]Course, error) {
	if len(ids) > 0 {
		if _, err := c.courses.UpdateMany(ctx, bson.M{"_id": bson.M{"$in": ids}}, bson.M{"$inc": bson.M{"locks": int64(1)}}); err != nil {
			return nil, fmt.Errorf("lock courses: %w", err)
		}
	}
	return c.Find(ctx, ids)
}

// CountSeats takes seats, by course id, or gives back those that are negative. It must
// run in a transaction, which has seen that the seats it takes are free.
func (c *Catalog) CountSeats(ctx context.Context, seats map[string]int) error {
	var writes []mongo.WriteModel
	for id, n := range seats {
		if n != 0 {
			writes = append(writes, mongo.NewUpdateOneModel().
				SetFilter(bson.M{"_id": id, "seats_taken": bson.M{"$gte": -n}}).SetUpdate(bson.M{"$inc": bson.M{"seats_taken": int64(n)}}))
		}
	}
	if writes == nil {
		return nil
	}
	result, err := c.courses.BulkWrite(ctx, writes)
	if err != nil {
		return fmt.Errorf("count seats: %w", err)
	}
	if result.MatchedCount != int64(len(writes)) {
		return fmt.Errorf("count seats: one of %v has fewer taken than it gives back", seats)
	}
	return nil
}

// Share raises the Sharing of courses, both where they are stored and in the map. It must
// run in the transaction that first shares them so, or in an earlier one.
func (c *Catalog) Share(ctx context.Context, courses map[string]Course, how map[string]Sharing) error {
	for id, sharing := range how {
		course := courses[id]
		if course.Sharing >= sharing {
			continue
		}
		if _, err := c.courses.UpdateByID(ctx, id, bson.M{"$max": bson.M{"sharing": sharing}}); err != nil {
			return fmt.Errorf("mark a course as shared: %w", err)
		}
		course.Sharing = sharing
		courses[id] = course
	}
	return nil
}
