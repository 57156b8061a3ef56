package course

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// TalliesCollection counts the seats of unlimited courses, so that a sale need not write
// its course. A transaction adds to any one tally, and tries another if that is held.
const TalliesCollection = "seat_tallies"

const (
	tallyCount = 128
	// foldedAtOnce is how many tallies an instance that freezes while folding would hold.
	foldedAtOnce = 16
)

// Tally is what some transactions have added to the seats of unlimited courses.
type Tally struct {
	ID int `bson:"_id"`
	// Taken has a slash for each dot of a course's id, which a field's name cannot have.
	Taken map[string]int `bson:"taken,omitempty"`
}

func tallyField(courseID string) string { return "taken." + strings.ReplaceAll(courseID, ".", "/") }

// isTally passes over the collection's other document, which KeepSharing writes.
var isTally = bson.M{"_id": bson.M{"$gte": 0}}

// TalliedSeats is a pipeline that gives each count in the tallies as course_id and seats.
var TalliedSeats = bson.A{
	bson.M{"$project": bson.M{"count": bson.M{"$objectToArray": "$taken"}}},
	bson.M{"$unwind": "$count"},
	bson.M{"$project": bson.M{"seats": "$count.v", "course_id": bson.M{"$replaceAll": bson.M{"input": "$count.k", "find": "/", "replacement": "."}}}},
}

// SumTallies returns what each course's SeatsTaken lacks.
func SumTallies(tallies []Tally) map[string]int {
	seats := map[string]int{}
	for _, t := range tallies {
		for field, n := range t.Taken {
			seats[strings.ReplaceAll(field, "/", ".")] += n
		}
	}
	return seats
}

// tally reports false if the database has no tallies, and the courses must count the seats.
func (c *Catalog) tally(ctx context.Context, seats map[string]int) (bool, error) {
	if len(seats) == 0 {
		return true, nil
	}
	add := bson.M{}
	for id, n := range seats {
		add[tallyField(id)] = int64(n)
	}
	result, err := c.tallies.UpdateByID(ctx, rand.N(tallyCount), bson.M{"$inc": add})
	if mongodb.IsWriteConflict(err) {
		return false, mongodb.ErrRestart
	}
	if err != nil {
		return false, fmt.Errorf("tally seats: %w", err)
	}
	c.untallied.Store(result.MatchedCount == 0)
	return result.MatchedCount > 0, nil
}

// FoldTallies moves the tallies' counts into their courses.
func (c *Catalog) FoldTallies(ctx context.Context) error {
	return c.fold(ctx, bson.M{"taken": bson.M{"$exists": true}}, nil, c.clearTallies)
}

func (c *Catalog) clearTallies(ctx context.Context, which bson.M) error {
	_, err := c.tallies.UpdateMany(ctx, which, bson.M{"$unset": bson.M{"taken": ""}})
	return err
}

// counting matches the tallies that have a count for any of the courses.
func counting(courseIDs []string) bson.M {
	var counts bson.A
	for _, id := range courseIDs {
		counts = append(counts, bson.M{tallyField(id): bson.M{"$exists": true}})
	}
	return bson.M{"$or": counts}
}

// findTallies reads only their ids.
func (c *Catalog) findTallies(ctx context.Context, match bson.M) ([]Tally, error) {
	return mongodb.FindAll[Tally](ctx, c.tallies, bson.M{"$and": bson.A{isTally, match}}, options.Find().SetProjection(bson.M{"_id": 1}))
}

// fold adds the matching tallies to their courses, in the transactions that empty them.
// A tally that is held keeps no other group from being folded. Selling are the courses that
// sales are writing, which would win every time if they were not locked first.
func (c *Catalog) fold(ctx context.Context, match bson.M, selling []string, empty func(ctx context.Context, which bson.M) error) error {
	found, err := c.findTallies(ctx, match)
	for group := range slices.Chunk(found, foldedAtOnce) {
		var ids []int
		for _, t := range group {
			ids = append(ids, t.ID)
		}
		err = errors.Join(err, c.db.Transact(ctx, func(ctx context.Context) error {
			if err := c.lock(ctx, selling); err != nil {
				return err
			}
			tallies, err := mongodb.FindAll[Tally](ctx, c.tallies, among(ids))
			if err == nil {
				err = empty(ctx, among(ids))
			}
			if err != nil {
				return fmt.Errorf("fold seat tallies: %w", err)
			}
			return c.addSeats(ctx, SumTallies(tallies))
		}))
	}
	return err
}

// StartTallies has every instance stop writing unlimited courses. Format 1 knows of no
// tallies, so it must be gone.
func StartTallies(ctx context.Context, db *mongodb.DB) error {
	tallies := make([]Tally, tallyCount)
	for id := range tallies {
		tallies[id].ID = id
	}
	_, err := db.Collection(TalliesCollection).InsertMany(ctx, tallies, options.InsertMany().SetOrdered(false))
	if err != nil && !mongodb.IsOnlyDuplicates(err) {
		return fmt.Errorf("create the seat tallies: %w", err)
	}
	return nil
}

// StopTallies has every instance count each sale in its course again, as format 1 does.
// When it returns, every SeatsTaken is whole.
func StopTallies(ctx context.Context, db *mongodb.DB) error {
	c := NewCatalog(db, nil, nil)
	return c.fold(ctx, bson.M{}, nil, func(ctx context.Context, which bson.M) error {
		_, err := c.tallies.DeleteMany(ctx, which)
		return err
	})
}

// HasTallies reports whether StartTallies has been completed.
func HasTallies(ctx context.Context, db *mongodb.DB) (bool, error) {
	count, err := mongodb.Count(ctx, db.Collection(TalliesCollection), isTally)
	return count == tallyCount, err
}

// CreateTallies is a migration's step. A transaction that spans shards cannot create a collection.
func CreateTallies(ctx context.Context, db *mongodb.DB) error {
	return db.Create(ctx, TalliesCollection)
}
