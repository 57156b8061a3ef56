package course

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

var errBusy = fault.New(fault.Unavailable, "Another transaction is holding this course's seats. Try again with the same key.")

// Need names a course that a request may have to wait for.
func Need(id string) mongodb.Need { return mongodb.Need{Busy: errBusy, ID: id} }

// Hold locks those of the courses that count their own seats, so that what the transaction
// has just read of them stays true. It is not needed for safety, which CountSeats gives,
// but a transaction that wrote a busy course last would lose it again and again.
func (c *Catalog) Hold(ctx context.Context, courses map[string]Course) error {
	var ids []string
	for id, course := range courses {
		if course.countsOwnSeats() || c.untallied.Load() {
			ids = append(ids, id)
		}
	}
	return blame(c.lock(ctx, ids), courses, ids)
}

// lock counts in a field that nothing reads, since a write that changes nothing locks nothing.
func (c *Catalog) lock(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	if _, err := c.courses.UpdateMany(ctx, among(ids), bson.M{"$inc": bson.M{"locks": int64(1)}}); err != nil {
		return fmt.Errorf("lock courses: %w", err)
	}
	return nil
}

// blame puts a conflict down to the courses that were written, and the bundles that have them.
func blame(err error, courses map[string]Course, written []string) error {
	if err == nil {
		return nil
	}
	var suspects []mongodb.Need
	for id, course := range courses {
		if slices.ContainsFunc(written, func(w string) bool { return w == id || slices.Contains(course.Includes, w) }) {
			suspects = append(suspects, Need(id))
		}
	}
	return mongodb.Blame(err, suspects...)
}

// CountSeats takes seats, by course id, or gives back those that are negative. It must run
// in a transaction, which has seen that the seats it takes are free. Known are any of the
// courses that this transaction has read.
func (c *Catalog) CountSeats(ctx context.Context, known map[string]Course, seats map[string]int) error {
	var unknown []string
	for id, n := range seats {
		if _, read := known[id]; !read && n != 0 {
			unknown = append(unknown, id)
		}
	}
	courses, err := c.Find(ctx, unknown)
	if err != nil {
		return err
	}
	maps.Copy(courses, known)
	own, unlimited := map[string]int{}, map[string]int{}
	for id, n := range seats {
		switch course, found := courses[id]; {
		case n == 0:
		case !found:
			return fmt.Errorf("count seats: course %q is gone from the database", id)
		case course.countsOwnSeats():
			own[id] = n
		default:
			unlimited[id] = n
		}
	}
	switch tallied, err := c.tally(ctx, unlimited); {
	case err != nil:
		return err
	case !tallied:
		maps.Copy(own, unlimited)
	}
	return blame(c.addSeats(ctx, own), courses, slices.Collect(maps.Keys(own)))
}

// addSeats refuses to take a limited course below zero. An unlimited one may go there,
// until the tally that took the seat is folded in.
func (c *Catalog) addSeats(ctx context.Context, seats map[string]int) error {
	if len(seats) == 0 {
		return nil
	}
	var writes []mongo.WriteModel
	for id, n := range seats {
		filter := bson.M{"_id": id}
		if n < 0 {
			filter["$or"] = bson.A{bson.M{"seats": nil}, bson.M{"seats_taken": bson.M{"$gte": -n}}}
		}
		writes = append(writes, mongo.NewUpdateOneModel().SetFilter(filter).SetUpdate(bson.M{"$inc": bson.M{"seats_taken": int64(n)}}))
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
