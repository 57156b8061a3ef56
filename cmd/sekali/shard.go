package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

type shardCommand struct{}

func (shardCommand) Run(p process) error { return p.onDatabase(shard) }

func shard(ctx context.Context, db *mongodb.DB) (string, error) {
	if err := app.Shard(ctx, db); err != nil {
		return "", err
	}
	lines := make([]string, len(app.ShardKeys))
	for i, key := range app.ShardKeys {
		lines[i] = fmt.Sprintf("%-18s sharded by %s", key.Collection, key)
	}
	return strings.Join(lines, "\n"), nil
}
