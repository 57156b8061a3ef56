package main

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/sekali-dev/sekali/internal/dev/chaos"
	"github.com/sekali-dev/sekali/internal/dev/launch"
)

type chaosCommand struct {
	Seed     uint64          `default:"1" help:"The first seed."`
	Seeds    int             `default:"1" help:"How many seeds, 1 to 100."`
	Intents  int             `default:"10000" help:"Intents for each seed, 1000 to 200000."`
	Duration time.Duration   `help:"The length of each seed's load, in place of --intents, 1s to 10m. Up to three times that, until it has 600 intents."`
	Clients  int             `default:"64" help:"Requests in flight at once, 1 to 1000."`
	Plain    int             `help:"The percentage of intents that are plain card sales and transfers, 0 to 90."`
	MongoDB  launch.Topology `name:"mongodb" default:"three-members" enum:"three-members,one-member,two-shards" help:"The servers: ${enum}. Only the first fails over."`
	// A retry waits as long as its record is old, so this must outlast the load.
	Settle     time.Duration `default:"6m" help:"The longest wait for the workers after the load, 1s to 10m."`
	Naive      bool          `help:"Run the naive design, which must fail."`
	Results    string        `placeholder:"DIR" help:"Save each seed's result here, skip the seeds that have one, and report on them all."`
	MixCommits bool          `help:"Let --results hold seeds that ran on other code."`
}

func (c chaosCommand) Validate(line *kong.Context) error {
	// kong's xor would count the default of --intents as given.
	given := map[string]bool{}
	for _, step := range line.Path {
		if step.Flag != nil {
			given[step.Flag.Name] = true
		}
	}
	inRange := func(d time.Duration) bool { return d >= time.Second && d <= 10*time.Minute }
	switch {
	case given["intents"] && given["duration"]:
		return errors.New("give --intents or --duration, not both")
	case c.Naive && c.Results != "":
		return errors.New("--naive has no place among --results")
	case c.Seeds < 1, c.Seeds > 100, c.Intents < 1000, c.Intents > 200_000, c.Clients < 1, c.Clients > 1000,
		c.Plain < 0, c.Plain > 90, !inRange(c.Settle), given["duration"] && !inRange(c.Duration):
		return errors.New("--seeds, --intents, --duration, --clients, --plain or --settle is out of the range that --help gives")
	}
	return nil
}

func (c chaosCommand) Run(ctx context.Context) error {
	return chaos.Run(ctx, chaos.Options{
		Seed: c.Seed, Seeds: c.Seeds, Intents: c.Intents, Duration: c.Duration, Clients: c.Clients, Settle: c.Settle, Naive: c.Naive,
		PlainPercent: c.Plain, Topology: c.MongoDB, Results: c.Results, MixCommits: c.MixCommits,
		Out: os.Stdout, Progress: os.Stderr,
	})
}

type naiveServerCommand struct{}

func (naiveServerCommand) Run(ctx context.Context) error { return chaos.ServeNaive(ctx) }
