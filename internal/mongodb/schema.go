package mongodb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const migrationsCollection = "migrations"

// Migration is one version of the schema: the indexes and the records that it adds.
type Migration struct {
	Version int
	Name    string
	Indexes []Index
	// Fill, if set, runs once the indexes exist. It must carry on where an
	// interrupted run stopped, and be safe to run on several instances at once.
	Fill func(context.Context, *DB) error
	// Undo, if set, runs before Down unmarks the migration. It must be safe to repeat.
	Undo func(context.Context, *DB) error
}

// Schema is every migration, oldest first.
type Schema []Migration

// MigrationStatus says whether and when a migration was applied.
type MigrationStatus struct {
	Migration
	Applied   bool
	AppliedAt time.Time
}

type appliedMigration struct {
	Version   int       `bson:"_id"`
	AppliedAt time.Time `bson:"applied_at"`
}

// Status lists this release's migrations.
func (s Schema) Status(ctx context.Context, db *DB) ([]MigrationStatus, error) {
	applied, err := FindAll[appliedMigration](ctx, db.Collection(migrationsCollection), bson.M{})
	if err != nil {
		return nil, err
	}
	statuses := make([]MigrationStatus, len(s))
	for i, migration := range s {
		statuses[i].Migration = migration
		for _, record := range applied {
			if record.Version == migration.Version {
				statuses[i].Applied, statuses[i].AppliedAt = true, record.AppliedAt
			}
		}
	}
	return statuses, nil
}

// Up applies the pending migrations. Instances that start together need no
// lock: doing a step twice is harmless, and a migration is marked only after its
// last step.
func (s Schema) Up(ctx context.Context, db *DB) error {
	statuses, err := s.Status(ctx, db)
	if err != nil {
		return err
	}
	for _, status := range statuses {
		if status.Applied {
			continue
		}
		for _, index := range status.Indexes {
			if err := index.Create(ctx, db); err != nil {
				return fmt.Errorf("migration %d: %w", status.Version, err)
			}
		}
		if status.Fill != nil {
			if err := status.Fill(ctx, db); err != nil {
				return fmt.Errorf("migration %d: %w", status.Version, err)
			}
		}
		_, err := db.Collection(migrationsCollection).UpdateByID(ctx, status.Version,
			bson.M{"$setOnInsert": bson.M{"name": status.Name, "applied_at": time.Now()}},
			options.UpdateOne().SetUpsert(true))
		if err != nil && !mongo.IsDuplicateKeyError(err) {
			return fmt.Errorf("record migration %d: %w", status.Version, err)
		}
	}
	return nil
}

// Down undoes the latest applied migration and returns it. It deletes no record.
// Unless forced, it refuses to drop a unique index that guards stored records.
func (s Schema) Down(ctx context.Context, db *DB, force bool) (Migration, error) {
	statuses, err := s.Status(ctx, db)
	if err != nil {
		return Migration{}, err
	}
	for _, status := range slices.Backward(statuses) {
		if status.Applied {
			return status.Migration, status.undo(ctx, db, force)
		}
	}
	return Migration{}, errors.New("no migration is applied")
}

func (m Migration) undo(ctx context.Context, db *DB, force bool) error {
	for _, index := range m.Indexes {
		if !index.Unique || force {
			continue
		}
		_, guarding, err := FindOne[struct{}](ctx, db.Collection(index.Collection), bson.M{})
		if err != nil {
			return err
		}
		if guarding {
			return fmt.Errorf("index %s keeps the records in %s from being made twice: stop every instance and pass --force to drop it", index.Name, index.Collection)
		}
	}
	if m.Undo != nil {
		if err := m.Undo(ctx, db); err != nil {
			return fmt.Errorf("undo migration %d: %w", m.Version, err)
		}
	}
	// Unmarked first, so that Up mends a Down that was interrupted.
	if _, err := db.Collection(migrationsCollection).DeleteOne(ctx, bson.M{"_id": m.Version}); err != nil {
		return fmt.Errorf("unmark migration %d: %w", m.Version, err)
	}
	for _, index := range m.Indexes {
		if err := index.Drop(ctx, db); err != nil {
			return err
		}
	}
	return nil
}

// Verify fails if a unique index is missing or was altered. Without one, a
// retry could be stored, and so charged, twice. It checks the hinted ones too.
func (s Schema) Verify(ctx context.Context, db *DB) error {
	for _, migration := range s {
		for _, index := range migration.Indexes {
			if !index.Unique && !index.Hinted {
				continue
			}
			if err := index.verify(ctx, db); err != nil {
				return err
			}
		}
	}
	return nil
}
