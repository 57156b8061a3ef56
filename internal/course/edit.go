package course

import (
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// AnyVersion, in Edit.IfMatch, matches a course that exists.
const AnyVersion = "*"

// Edit is an admin's change to a course.
type Edit struct {
	ID, By string
	// Create lets the edit make a course that does not exist.
	Create bool
	// IfMatch, unless empty, has the Version that the course must have.
	IfMatch []string
	// Terms makes the new terms from the stored ones, which are zero for a new course.
	// It may run more than once.
	Terms func(Terms) (Terms, error)
}

// Save makes an edit. Enrollments keep the terms that they were made on.
func (c *Catalog) Save(ctx context.Context, edit Edit) (saved Course, created bool, err error) {
	err = c.db.Transact(ctx, func(ctx context.Context) error {
		locked, err := c.lockAndFind(ctx, edit.ID)
		if err != nil {
			return err
		}
		was, found := locked[edit.ID]
		created = !found
		if saved, err = edit.apply(was, found); err != nil {
			return err
		}
		if err := c.checkParts(ctx, was, saved); err != nil {
			return err
		}
		if err := c.tighten(ctx, was, &saved); err != nil {
			return err
		}
		saved, err = c.store(ctx, was, saved, history.Stamp{Time: c.now(), By: edit.By})
		return err
	})
	return saved, created, err
}

// lockAndFind writes first, which wins a busy course sooner than reading first would.
func (c *Catalog) lockAndFind(ctx context.Context, ids ...string) (map[string]Course, error) {
	if err := c.lock(ctx, ids); err != nil {
		return nil, mongodb.Blame(err, Need(ids[0]))
	}
	return c.Find(ctx, ids)
}

// tighten brings in the terms that a sale in flight would break. Sharing is marked here, and
// not by the first sale that needs it, so that it is an admin who waits for such sales.
func (c *Catalog) tighten(ctx context.Context, was Course, next *Course) error {
	if next.AccessDays > 0 {
		next.Sharing = max(next.Sharing, SharedByTime)
	}
	if was.ID == "" || next.Seats == nil && next.Sharing == was.Sharing && (next.Repurchase != RepurchaseOnce || was.Repurchase == RepurchaseOnce) {
		return nil
	}
	if err := c.requireAllSales(ctx, was); err != nil {
		return err
	}
	if next.Seats != nil && *next.Seats < next.SeatsTaken {
		return fault.Invalid("seats", "More seats than that are already taken. To stop selling, set on_sale to false.")
	}
	next.Pinning = Pinning{}
	return c.Share(ctx, map[string]Course{was.ID: was}, map[string]Sharing{was.ID: next.Sharing})
}

func (edit Edit) apply(was Course, found bool) (next Course, err error) {
	matches := found && (slices.Contains(edit.IfMatch, was.Version()) || slices.Contains(edit.IfMatch, AnyVersion))
	switch {
	case !found && !edit.Create:
		return next, ErrNotFound()
	case len(edit.IfMatch) > 0 && !matches:
		return next, fault.New(fault.PreconditionFailed, "The course is not as it was read. Read it again, and redo your change.")
	}
	next = was
	next.ID = edit.ID
	if next.Terms, err = edit.Terms(was.Terms); err != nil {
		return next, err
	}
	return next, next.check(edit.ID, was.Terms)
}

// checkParts locks the parts, so that none becomes a bundle meanwhile, and marks them as shared.
func (c *Catalog) checkParts(ctx context.Context, was, next Course) error {
	added := slices.DeleteFunc(slices.Clone(next.Includes), func(id string) bool { return slices.Contains(was.Includes, id) })
	if len(added) == 0 {
		return nil
	}
	switch bundle, found, err := mongodb.FindOne[Course](ctx, c.courses, bson.M{"includes": next.ID}); {
	case err != nil:
		return err
	case found:
		return fault.Invalid("includes", "This course is a part of %q, so it cannot be a bundle itself.", bundle.ID)
	}
	parts, err := c.lockAndFind(ctx, added...)
	if err != nil {
		return err
	}
	how := map[string]Sharing{}
	for _, id := range added {
		how[id] = SharedAsPart
		switch part, found := parts[id]; {
		case !found:
			return fault.Invalid("includes", "There is no course %.130q. Create it first.", id)
		case len(part.Includes) > 0:
			return fault.Invalid("includes", "%q is a bundle. Include its parts instead.", id)
		}
	}
	return c.Share(ctx, parts, how)
}

// store writes only what differs, and so keeps the terms that a newer release has added.
func (c *Catalog) store(ctx context.Context, was, next Course, at history.Stamp) (Course, error) {
	lines := c.describe(was, next, at)
	if lines == nil {
		return was, nil
	}
	next.Revision, next.UpdatedAt = was.Revision+1, at.Time
	var err error
	if was.ID == "" {
		next.CreatedAt = at.Time
		if _, err = c.courses.InsertOne(ctx, next); mongo.IsDuplicateKeyError(err) {
			return next, mongodb.ErrRestart
		}
	} else {
		var changes mongodb.Changes
		if changes, err = mongodb.Changed(was, next, mongodb.TopLevel); err == nil {
			_, err = c.courses.UpdateByID(ctx, next.ID, changes.Update())
		}
	}
	if err == nil {
		_, err = c.history.InsertOne(ctx, revision{next.ID, next.Revision, lines})
	}
	if err != nil {
		return next, fmt.Errorf("save course: %w", err)
	}
	return next, nil
}
