package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/chaos"
)

func runChaos(ctx context.Context, args []string) error {
	o := chaos.Options{Out: os.Stdout, Progress: os.Stderr}
	flags := flag.NewFlagSet("sekali-dev chaos", flag.ContinueOnError)
	flags.Uint64Var(&o.Seed, "seed", 1, "the first seed")
	flags.IntVar(&o.Seeds, "seeds", 1, "how many seeds, 1 to 100")
	flags.IntVar(&o.Intents, "intents", 10_000, "intents for each seed, 1000 to 200000")
	flags.DurationVar(&o.Duration, "duration", 0, "the length of each seed's load, in place of --intents, 1s to 10m")
	flags.IntVar(&o.Clients, "clients", 64, "requests in flight at once, 1 to 1000")
	// A retry waits as long as its record is old, so this must outlast the load.
	flags.DurationVar(&o.Settle, "settle", 6*time.Minute, "the longest wait for the workers after the load, 1s to 10m")
	flags.BoolVar(&o.Naive, "naive", false, "run the naive design, which must fail")
	if err := parse(flags, args); err != nil {
		return err
	}
	given := map[string]bool{}
	flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
	inRange := func(d time.Duration) bool { return d >= time.Second && d <= 10*time.Minute }
	switch {
	case given["intents"] && given["duration"]:
		return fmt.Errorf("%w: give --intents or --duration, not both", errUsage)
	case o.Seeds < 1, o.Seeds > 100, o.Intents < 1000, o.Intents > 200_000, o.Clients < 1, o.Clients > 1000,
		!inRange(o.Settle), given["duration"] && !inRange(o.Duration):
		return fmt.Errorf("%w: --seeds, --intents, --duration, --clients or --settle is out of the range that --help gives", errUsage)
	}
	return chaos.Run(ctx, o)
}
