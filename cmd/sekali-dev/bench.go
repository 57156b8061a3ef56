package main

import (
	"context"
	"errors"
	"os"
	"regexp"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/bench"
)

type benchCommand struct {
	Only     *regexp.Regexp `default:"" placeholder:"PATTERN" help:"A pattern for scenarios: new, slow, spread, sole, one, replay, seats, transfers, wallet, size, stall, reconcile, import."`
	Rounds   int            `default:"5" help:"Turns for each side, 1 to 100."`
	Turn     time.Duration  `default:"2s" help:"The length of a turn, 100ms to 1m."`
	Stored   int            `default:"1000000" help:"Enrollments in the large collection, 100 to 10000000."`
	Rows     int            `default:"500000" help:"Rows in the large statement, 100 to 500000."`
	Imported int            `default:"200000" help:"Rows in the large import, 100 to 500000."`
	Chart    string         `placeholder:"FILE" help:"An SVG file to write."`
	Profiles string         `placeholder:"DIR" help:"A directory for each server's CPU profile."`
}

func (c benchCommand) Validate() error {
	if c.Rounds < 1 || c.Rounds > 100 || c.Turn < 100*time.Millisecond || c.Turn > time.Minute ||
		c.Stored < 100 || c.Stored > 10_000_000 || c.Rows < 100 || c.Rows > 500_000 || c.Imported < 100 || c.Imported > 500_000 {
		return errors.New("--rounds, --turn, --stored, --rows or --imported is out of the range that --help gives")
	}
	return nil
}

func (c benchCommand) Run(ctx context.Context) error {
	return bench.Run(ctx, bench.Options{
		Only: c.Only, Rounds: c.Rounds, Turn: c.Turn, Stored: c.Stored, Rows: c.Rows, Imported: c.Imported, Chart: c.Chart, Profiles: c.Profiles,
		Out: os.Stdout, Progress: os.Stderr,
	})
}

type benchServerCommand struct{}

func (benchServerCommand) Run(ctx context.Context) error { return bench.Serve(ctx) }
