package course

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// pinLife outlasts the transaction that a pin is made for.
const pinLife = 2 * mongodb.Timeout

// PinIndexes find the pins that were left behind.
var PinIndexes = []mongodb.Index{{Collection: Collection, Name: "by_pin", Keys: []string{"pin"}, Partial: bson.M{"pin": bson.M{"$exists": true}}}}

// Pinning has an unlimited course count its own seats for a moment, as a limited one does.
// Writing the course then stops its sales, which a stricter rule needs: a seat limit, a
// sale once, or a wider Sharing. The write that brings in the rule ends the pin.
type Pinning struct {
	// Pin is a record id, and so tells its age.
	Pin string `bson:"pin,omitempty"`
	// Fenced says that the sales from before the pin have ended.
	Fenced bool `bson:"fenced,omitempty"`
}

var unpin = bson.M{"pin": "", "fenced": ""}

func (c Course) countsOwnSeats() bool { return c.Seats != nil || c.Pin != "" }

// requireAllSales has the caller's transaction start over, with the courses pinned, unless
// every sale of them that is still in flight writes its course.
func (c *Catalog) requireAllSales(ctx context.Context, courses ...Course) error {
	var ids []string
	fenced := true
	for _, course := range courses {
		if course.Seats == nil {
			ids, fenced = append(ids, course.ID), fenced && course.Fenced
		}
	}
	if ids == nil {
		return nil
	}
	if fenced {
		// The fold's own list of tallies may have been stale, just after a failover.
		left, err := c.findTallies(ctx, counting(ids))
		if len(left) == 0 {
			return err
		}
	}
	return mongodb.First(func(ctx context.Context) error {
		if err := c.pin(ctx, ids); err != nil {
			return fmt.Errorf("wait for the sales in flight: %w", err)
		}
		return nil
	})
}

func (c *Catalog) pin(ctx context.Context, ids []string) error {
	unpinned := among(ids)
	unpinned["pin"] = nil
	if _, err := c.courses.UpdateMany(ctx, unpinned, bson.M{"$set": bson.M{"pin": mongodb.NewID()}}); err != nil {
		return err
	}
	// Some of the pins may be a rival's, which serve as well.
	pinned, err := c.Find(ctx, ids)
	if err != nil {
		return err
	}
	// A sale that has not seen the pin writes a tally. If it has done so, this waits for its
	// end, and if not, this makes it start over. Outside a transaction, it holds nothing.
	if _, err := c.tallies.UpdateMany(ctx, isTally, bson.M{"$inc": bson.M{"fences": int64(1)}}); err != nil {
		return err
	}
	if err := c.fold(ctx, counting(ids), ids, c.clearTallies); err != nil {
		return err
	}
	var stillPinned bson.A
	for id, course := range pinned {
		stillPinned = append(stillPinned, bson.M{"_id": id, "pin": course.Pin})
	}
	_, err = c.courses.UpdateMany(ctx, bson.M{"$or": stillPinned}, bson.M{"$set": bson.M{"fenced": true}})
	return err
}

// Tidy is the worker's pass. It folds the tallies, and ends the pins of changes that were
// refused or cut short. It reports no work found, since more is never urgent.
func (c *Catalog) Tidy(ctx context.Context) (int, error) {
	_, err := c.courses.UpdateMany(ctx, bson.M{"pin": bson.M{"$lt": mongodb.FirstIDAt(time.Now().Add(-pinLife))}}, bson.M{"$unset": unpin})
	return 0, errors.Join(err, c.FoldTallies(ctx))
}
