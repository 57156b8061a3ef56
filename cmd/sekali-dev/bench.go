package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/bench"
)

func runBench(ctx context.Context, args []string) error {
	options := bench.Options{Only: regexp.MustCompile(""), Out: os.Stdout, Progress: os.Stderr}
	flags := flag.NewFlagSet("sekali-dev bench", flag.ContinueOnError)
	flags.TextVar(options.Only, "only", options.Only, "a pattern for scenarios: new, slow, spread, one, replay, seats, size, stall")
	flags.IntVar(&options.Rounds, "rounds", 5, "turns for each side, 1 to 100")
	flags.DurationVar(&options.Turn, "turn", 2*time.Second, "the length of a turn, 100ms to 1m")
	flags.IntVar(&options.Stored, "stored", 1_000_000, "enrollments in the large collection, 100 to 10000000")
	flags.StringVar(&options.Chart, "chart", "", "an SVG file to write")
	flags.StringVar(&options.Profiles, "profiles", "", "a directory for each server's CPU profile")
	if err := parse(flags, args); err != nil {
		return err
	}
	if options.Rounds < 1 || options.Rounds > 100 || options.Turn < 100*time.Millisecond || options.Turn > time.Minute ||
		options.Stored < 100 || options.Stored > 10_000_000 {
		return fmt.Errorf("%w: --rounds, --turn or --stored is out of the range that --help gives", errUsage)
	}
	return bench.Run(ctx, options)
}
