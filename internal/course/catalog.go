package course

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// The package's collections.
const (
	Collection        = "courses"
	HistoryCollection = "course_history"
)

// Indexes name no field that a sale changes.
var Indexes = []mongodb.Index{
	{Collection: Collection, Name: "by_listing", Keys: []string{"unlisted", "_id"}},
	{Collection: Collection, Name: "by_sharing", Keys: []string{"sharing", "_id"}},
	{Collection: Collection, Name: "by_part", Keys: []string{"includes"}},
	{Collection: HistoryCollection, Name: "by_course", Keys: []string{"course_id", "revision"}},
}

// Catalog stores courses and counts their seats.
type Catalog struct {
	db                        *mongodb.DB
	courses, history, tallies *mongo.Collection
	now                       func() time.Time
	zone                      *time.Location
	// untallied says that the last sale found no tally, so the next will write its course.
	untallied atomic.Bool
}

// NewCatalog returns the catalog in db. Its history shows times in zone.
func NewCatalog(db *mongodb.DB, now func() time.Time, zone *time.Location) *Catalog {
	return &Catalog{
		db: db, now: now, zone: zone,
		courses: db.Collection(Collection), history: db.Collection(HistoryCollection), tallies: db.Collection(TalliesCollection),
	}
}

// ErrNotFound is the refusal of an id that is no course's.
func ErrNotFound() error { return fault.New(fault.NotFound, "There is no such course.") }

// Get returns a course, or a NotFound refusal.
func (c *Catalog) Get(ctx context.Context, id string) (Course, error) {
	course, found, err := mongodb.FindOne[Course](ctx, c.courses, bson.M{"_id": id})
	if err == nil && !found {
		err = ErrNotFound()
	}
	return course, err
}

// Find returns, by id, those of the courses that exist.
func (c *Catalog) Find(ctx context.Context, ids []string) (map[string]Course, error) {
	byID := make(map[string]Course, len(ids))
	if len(ids) == 0 {
		return byID, nil
	}
	found, err := mongodb.FindAll[Course](ctx, c.courses, among(slices.Compact(slices.Sorted(slices.Values(ids)))))
	for _, course := range found {
		byID[course.ID] = course
	}
	return byID, err
}

func among[ID any](ids []ID) bson.M { return bson.M{"_id": bson.M{"$in": ids}} }

// FindWithParts is Find, and also returns what the bundles among them include.
func (c *Catalog) FindWithParts(ctx context.Context, ids ...string) (map[string]Course, error) {
	courses, err := c.Find(ctx, ids)
	if err != nil {
		return nil, err
	}
	var partIDs []string
	for _, course := range courses {
		partIDs = append(partIDs, course.Includes...)
	}
	parts, err := c.Find(ctx, partIDs)
	maps.Copy(courses, parts)
	return courses, err
}

// List returns courses in the order of their ids.
func (c *Catalog) List(ctx context.Context, withUnlisted bool, page mongodb.PageRequest) (mongodb.Page[Course], error) {
	filter := bson.M{"unlisted": nil}
	if withUnlisted {
		filter = bson.M{}
	}
	return mongodb.FindPage(ctx, c.courses, filter, mongodb.Ascending, page, func(c Course) string { return c.ID })
}

// NextPart returns the first id, after the given one, of a course that has been offered in
// a bundle. It is "" if there is none.
func (c *Catalog) NextPart(ctx context.Context, afterID string) (string, error) {
	found, err := mongodb.FindAll[Course](ctx, c.courses, bson.M{"sharing": SharedAsPart, "_id": bson.M{"$gt": afterID}},
		options.Find().SetSort(bson.M{"_id": 1}).SetLimit(1))
	if len(found) == 0 {
		return "", err
	}
	return found[0].ID, nil
}
