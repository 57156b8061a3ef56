package course

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Collection holds the courses.
const Collection = "courses"

// Catalog stores courses and counts their seats.
type Catalog struct {
	courses *mongo.Collection
	now     func() time.Time
}

// NewCatalog returns the catalog in db.
func NewCatalog(db *mongodb.DB, now func() time.Time) *Catalog {
	return &Catalog{courses: db.Collection(Collection), now: now}
}

// Put creates the course or replaces its terms. Enrollments keep the price that
// they were made at.
func (c *Catalog) Put(ctx context.Context, id string, terms Terms) (course Course, created bool, err error) {
	if err := check(id, terms); err != nil {
		return Course{}, false, err
	}
	now := c.now()
	course = Course{ID: id, Terms: terms, CreatedAt: now, UpdatedAt: now}
	if _, err := c.courses.InsertOne(ctx, course); err == nil {
		return course, true, nil
	} else if !mongo.IsDuplicateKeyError(err) {
		return Course{}, false, fmt.Errorf("create course: %w", err)
	}

	filter := bson.M{"_id": id}
	if terms.Seats != nil {
		filter["seats_taken"] = bson.M{"$lte": *terms.Seats}
	}
	change := struct {
		Terms     `bson:",inline"`
		UpdatedAt time.Time `bson:"updated_at"`
	}{terms, now}
	course, found, err := mongodb.Modify[Course](ctx, c.courses, filter, bson.M{"$set": change})
	if err == nil && !found {
		err = fault.Invalid("seats", "More seats than that are already taken. To stop selling, set on_sale to false.")
	}
	return course, false, err
}

// Get returns a course, or a NotFound refusal.
func (c *Catalog) Get(ctx context.Context, id string) (Course, error) {
	course, found, err := mongodb.FindOne[Course](ctx, c.courses, bson.M{"_id": id})
	if err == nil && !found {
		err = fault.New(fault.NotFound, "There is no such course.")
	}
	return course, err
}

// Find returns, by id, those of the courses that exist.
func (c *Catalog) Find(ctx context.Context, ids []string) (map[string]Course, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	found, err := mongodb.FindAll[Course](ctx, c.courses, bson.M{"_id": bson.M{"$in": ids}})
	byID := make(map[string]Course, len(found))
	for _, course := range found {
		byID[course.ID] = course
	}
	return byID, err
}

// List returns courses in the order of their ids.
func (c *Catalog) List(ctx context.Context, page mongodb.PageRequest) (mongodb.Page[Course], error) {
	return mongodb.FindPage(ctx, c.courses, bson.M{}, mongodb.Ascending, page, func(c Course) string { return c.ID })
}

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

// ReleaseSeats gives back n seats. It must run in a transaction.
func (c *Catalog) ReleaseSeats(ctx context.Context, id string, n int) error {
	if n == 0 {
		return nil
	}
	result, err := c.courses.UpdateOne(ctx,
		bson.M{"_id": id, "seats_taken": bson.M{"$gte": n}},
		bson.M{"$inc": bson.M{"seats_taken": int64(-n)}})
	if err != nil {
		return fmt.Errorf("release seats: %w", err)
	}
	if result.MatchedCount == 0 {
		return fmt.Errorf("release seats: course %s has fewer than %d taken", id, n)
	}
	return nil
}
