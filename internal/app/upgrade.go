package app

import (
	"context"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// FinishUpgrade stops doing what only an instance of format 1 needs: writing an unlimited
// course on every sale, and keeping its indexes. Running instances follow at once. It is
// safe to repeat, and a new database starts out so.
func FinishUpgrade(ctx context.Context, db *mongodb.DB) error {
	if err := Migrate(ctx, db); err != nil {
		return err
	}
	for _, index := range enrollment.Format1Indexes {
		if err := index.Drop(ctx, db); err != nil {
			return err
		}
	}
	return course.StartTallies(ctx, db)
}

// UnfinishUpgrade undoes FinishUpgrade, so that format 1 can run beside this release or
// in its place. It is safe to repeat, and while instances sell.
func UnfinishUpgrade(ctx context.Context, db *mongodb.DB) error {
	if err := course.StopTallies(ctx, db); err != nil {
		return err
	}
	for _, index := range enrollment.Format1Indexes {
		if err := index.Create(ctx, db); err != nil {
			return err
		}
	}
	return nil
}
