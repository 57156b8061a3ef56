// Package bench measures Sekali beside the naive design and the Fiber peer.
//
// A figure means something only as a ratio within one run. So the two sides of a
// comparison take turns on one MongoDB, each in a process of its own behind the
// same token check and logging, and any answer but the expected one fails the run.
package bench

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/launch"
)

// cacheGB holds a million enrollments and their indexes, as production would.
const cacheGB = 4

// Options say what to run and for how long.
type Options struct {
	// Only selects scenarios by name.
	Only *regexp.Regexp
	// Rounds is how many turns each side gets, and Turn how long one lasts.
	Rounds int
	Turn   time.Duration
	// Stored is the larger of the two collection sizes. The smaller is a tenth.
	Stored int
	// Rows is the larger of the two statements. The smaller is a tenth.
	Rows int
	// Imported is the larger of the two imports. The smaller is a tenth.
	Imported int
	// Chart, if set, is the path of an SVG file to write.
	Chart string
	// Profiles, if set, is a directory for each server's CPU profile.
	Profiles string

	Out, Progress io.Writer
}

// run is what the scenarios of one Run share.
type run struct {
	Options
	mongoURI string
	learners []string
}

// Run measures and prints the scenarios. A missed bar is reported, and is no error.
func Run(ctx context.Context, options Options) error {
	database, err := launch.MongoDB(ctx, launch.Options{Progress: options.Progress, CacheGB: cacheGB})
	if err != nil {
		return err
	}
	defer database.Stop()
	r := &run{Options: options, mongoURI: database.URI, learners: mintLearners()}

	var results []comparison
	for _, s := range r.scenarios() {
		if !r.Only.MatchString(s.name) {
			continue
		}
		_, _ = fmt.Fprintf(r.Progress, "Measuring: %s\n", s.title)
		result, err := r.compare(ctx, s)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		results = append(results, result)
	}
	r.printComparisons(results)
	for _, s := range []struct {
		name, title string
		measure     func(context.Context) error
	}{{"stall", "a stalled gateway", r.stall}, {"reconcile", "a reconciliation", r.reconcile}, {"import", "an import", r.imports}} {
		if !r.Only.MatchString(s.name) {
			continue
		}
		_, _ = fmt.Fprintln(r.Progress, "Measuring:", s.title)
		if err := s.measure(ctx); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	if r.Chart == "" {
		return nil
	}
	return writeChart(r.Chart, results)
}
