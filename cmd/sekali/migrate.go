package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// migrateCommand acts on the database and returns what to print.
type migrateCommand func(context.Context, *mongodb.DB) (string, error)

func migrate(ctx context.Context, environ map[string]string, out io.Writer, command migrateCommand) error {
	settings, err := app.LoadDatabase(environ)
	if err != nil {
		return err
	}
	db, err := mongodb.Connect(ctx, settings.MongoDBURI, settings.MongoDBDatabase)
	if err != nil {
		return err
	}
	defer db.Close()

	report, err := command(ctx, db)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, report)
	return err
}

func up(ctx context.Context, db *mongodb.DB) (string, error) {
	if err := app.Migrate(ctx, db); err != nil {
		return "", err
	}
	return status(ctx, db)
}

func down(force bool) migrateCommand {
	return func(ctx context.Context, db *mongodb.DB) (string, error) {
		undone, err := app.Schema.Down(ctx, db, force)
		return describe(undone, "undone"), err
	}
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
