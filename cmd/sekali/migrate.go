package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

type migrateCommand struct {
	Up     migrateUpCommand     `cmd:"" help:"Apply pending migrations."`
	Down   migrateDownCommand   `cmd:"" help:"Undo the latest migration."`
	Status migrateStatusCommand `cmd:"" help:"List the migrations."`

	Finish   migrateFinishCommand   `cmd:"" help:"Stop serving the former release, once its instances are gone. Sales get faster."`
	Unfinish migrateUnfinishCommand `cmd:"" help:"Undo finish, before a rollback."`
}

type migrateUpCommand struct{}

func (migrateUpCommand) Run(p process) error {
	return p.onDatabase(func(ctx context.Context, db *mongodb.DB) (string, error) {
		if err := app.Migrate(ctx, db); err != nil {
			return "", err
		}
		return status(ctx, db)
	})
}

type migrateDownCommand struct {
	Force bool `help:"Drop a unique index even if it guards stored records. Stop every instance first."`
}

func (c migrateDownCommand) Run(p process) error {
	return p.onDatabase(func(ctx context.Context, db *mongodb.DB) (string, error) {
		undone, err := app.Schema.Down(ctx, db, c.Force)
		return describe(undone, "undone"), err
	})
}

type migrateStatusCommand struct{}

func (migrateStatusCommand) Run(p process) error { return p.onDatabase(status) }

type migrateFinishCommand struct{}

func (migrateFinishCommand) Run(p process) error {
	return p.onDatabase(func(ctx context.Context, db *mongodb.DB) (string, error) {
		return "The upgrade is finished. Before you start the former release, run sekali migrate unfinish.", app.FinishUpgrade(ctx, db)
	})
}

type migrateUnfinishCommand struct{}

func (migrateUnfinishCommand) Run(p process) error {
	return p.onDatabase(func(ctx context.Context, db *mongodb.DB) (string, error) {
		return "The former release can run on this database.", app.UnfinishUpgrade(ctx, db)
	})
}

// onDatabase connects, acts, and prints what the action returns.
func (p process) onDatabase(act func(context.Context, *mongodb.DB) (string, error)) error {
	settings, err := app.LoadDatabase(p.environ)
	if err != nil {
		return err
	}
	db, err := mongodb.Connect(p.ctx, settings.MongoDBURI, settings.MongoDBDatabase)
	if err != nil {
		return err
	}
	defer db.Close()

	report, err := act(p.ctx, db)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(p.stdout, report)
	return err
}

func status(ctx context.Context, db *mongodb.DB) (string, error) {
	statuses, err := app.Schema.Status(ctx, db)
	lines := make([]string, len(statuses))
	for i, s := range statuses {
		state := "pending"
		if s.Applied {
			state = "applied " + s.AppliedAt.UTC().Format(time.RFC3339)
		}
		lines[i] = describe(s.Migration, state)
	}
	return strings.Join(lines, "\n"), err
}

func describe(m mongodb.Migration, state string) string {
	return fmt.Sprintf("%-3d %-34s %s", m.Version, m.Name, state)
}
