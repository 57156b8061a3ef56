package course

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Sharing says whether a learner may hold a course's seat through several enrollments.
type Sharing int

// The kinds of sharing, each of which covers those before it.
const (
	// NotShared courses have a seat for each enrollment, so a sale need not read the others.
	NotShared Sharing = iota
	// SharedByTime courses have been offered or given for a time.
	SharedByTime
	// SharedAsPart courses have been offered in a bundle.
	SharedAsPart
)

// Share raises the Sharing of courses, both where they are stored and in the map. It must
// run in the transaction that first shares them so, or in an earlier one.
func (c *Catalog) Share(ctx context.Context, courses map[string]Course, how map[string]Sharing) error {
	var first []Course
	for id, sharing := range how {
		if courses[id].Sharing == NotShared && sharing > NotShared {
			first = append(first, courses[id])
		}
	}
	if first != nil {
		// Until now their sales have not looked at what else a learner has.
		if err := c.requireAllSales(ctx, first...); err != nil {
			return err
		}
		if err := c.KeepSharing(ctx); err != nil {
			return err
		}
	}
	for id, sharing := range how {
		course := courses[id]
		if course.Sharing >= sharing {
			continue
		}
		if _, err := c.courses.UpdateByID(ctx, id, bson.M{"$max": bson.M{"sharing": sharing}, "$unset": unpin}); err != nil {
			return fmt.Errorf("mark a course as shared: %w", mongodb.Blame(err, Need(id)))
		}
		course.Sharing, course.Pinning = sharing, Pinning{}
		courses[id] = course
	}
	return nil
}

// KeepSharing lets no course be shared for the first time until the transaction ends. An
// import takes this one lock in place of thousands of learners'.
func (c *Catalog) KeepSharing(ctx context.Context) error {
	switch _, err := c.tallies.UpdateByID(ctx, "sharing", bson.M{"$inc": bson.M{"locks": int64(1)}}, options.UpdateOne().SetUpsert(true)); {
	case mongo.IsDuplicateKeyError(err):
		return mongodb.ErrRestart
	case err != nil:
		return fmt.Errorf("lock the sharing of courses: %w", err)
	}
	return nil
}
