// Package chaos runs real Sekali processes under load and faults, and then checks
// the promise: one intent, at most one charge, and no charge without a record.
//
// Invariants:
//   - Everything listens on loopback, and every provider is a simulator.
//   - No process outlives the run, however the run ends.
//   - The verdict comes from the simulators' journals, the clients' notes and
//     documents read directly. Sekali is never its own witness.
//   - A run that left some kind of fault or intent untried does not pass.
//   - The report counts every case that a rule lets off.
package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali-dev/sekali/internal/dev/launch"
)

// A slow machine may take up to maxOverrun times a load's duration to make fewestIntents.
// With fewer, it would fail by chance for some case left untried.
const (
	fewestIntents = 600
	maxOverrun    = 3
)

// ErrViolated means that the run finished, and its report names what went wrong.
var ErrViolated = errors.New("the chaos run found violations")

// Options size a run.
type Options struct {
	// Seed is the first of Seeds consecutive seeds.
	Seed  uint64
	Seeds int
	// A seed's load ends after Duration if that is set, and else after Intents.
	Intents  int
	Duration time.Duration
	Clients  int
	// PlainPercent of the intents are card sales and transfers with nothing to follow.
	PlainPercent int
	Topology     launch.Topology
	// Settle bounds the wait for the workers, once the faults have healed.
	Settle time.Duration
	// Naive swaps in the naive design, which the checker must catch.
	Naive bool
	// Results, if set, is the directory that keeps each seed's report. MixCommits lets
	// it hold those of other code.
	Results    string
	MixCommits bool

	Out, Progress io.Writer
}

// run is what all the seeds share.
type run struct {
	Options
	binary   string
	redisURL string
}

// Run plays each seed that has no result yet, on servers of its own, and writes the report.
func Run(ctx context.Context, options Options) error {
	r := &run{Options: options}
	results, err := openResults(ctx, r.Results, r.MixCommits)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "sekali-chaos-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := r.build(ctx, dir); err != nil {
		return err
	}
	redis, err := launch.Redis(ctx, launch.Options{Progress: r.Progress})
	if err != nil {
		return err
	}
	defer redis.Stop()
	r.redisURL = redis.URI

	for i := range r.Seeds {
		seed := r.Seed + uint64(i)
		if results.seeds[seed] != nil {
			r.say("Seed %d: already has a result", seed)
			continue
		}
		result, err := r.playKeepingTraces(ctx, seed)
		if err == nil {
			err = results.save(seed, result)
		}
		if err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
		result.write(r.Out)
	}
	total := results.total()
	if r.Seeds > 1 || r.Results != "" {
		total.write(r.Out)
	}
	if len(total.Violations) > 0 {
		return ErrViolated
	}
	return nil
}

// playKeepingTraces leaves the logs of a seed that fails by itself, and the documents concerned.
func (r *run) playKeepingTraces(ctx context.Context, seed uint64) (*report, error) {
	traces, err := os.MkdirTemp(r.Results, fmt.Sprintf("sekali-chaos-seed-%d-", seed))
	if err != nil {
		return nil, err
	}
	result, err := r.play(ctx, seed, traces)
	if r.Naive || ctx.Err() != nil || err == nil && len(result.Violations) == 0 {
		return result, errors.Join(err, os.RemoveAll(traces))
	}
	r.say("Seed %d: failed; its logs and documents are in %s", seed, traces)
	return result, err
}

func (r *run) build(ctx context.Context, dir string) (err error) {
	if r.Naive {
		r.binary, err = os.Executable()
		return err
	}
	r.say("Building cmd/sekali")
	r.binary = filepath.Join(dir, "sekali")
	output, err := exec.CommandContext(ctx, "go", "build", "-o", r.binary, "github.com/sekali-dev/sekali/cmd/sekali").CombinedOutput()
	if err != nil {
		return fmt.Errorf("build cmd/sekali, which needs Go and a clone as the working directory: %w\n%s", err, output)
	}
	return nil
}

func (r *run) play(ctx context.Context, seed uint64, traces string) (*report, error) {
	started := time.Now()
	w, err := r.newWorld(ctx, seed, traces)
	defer w.close()
	if err != nil {
		return nil, err
	}
	clients := newCrowd(w)
	if err := clients.prepare(ctx); err != nil {
		return nil, err
	}

	r.say("Seed %d: load and faults", seed)
	result, began := newReport(fmt.Sprint("Seed ", seed)), time.Now()
	faults := newSchedule(w, clients.begun.Load)
	group, playing := errgroup.WithContext(ctx)
	loading, enough := context.WithCancel(playing)
	defer enough()
	group.Go(func() error {
		defer enough()
		defer func() { w.healed = time.Now() }()
		return faults.run(playing, func() bool { return r.loaded(clients, began) }, enough)
	})
	group.Go(func() error {
		clients.run(playing, loading)
		return nil
	})
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	result.Load = time.Since(began)

	r.say("Seed %d: healed; waiting for the workers", seed)
	w.settle(ctx, clients.intents)
	result.Settling = time.Since(began) - result.Load
	r.say("Seed %d: reconciling and checking", seed)
	unreconciled := w.reconcile(ctx, began, result.Counts[rowStatements])
	// With the instances gone, nothing can move between reading one witness and the next.
	if err := w.stopInstances(); err != nil {
		return nil, err
	}
	found, err := w.gather(ctx, clients.intents)
	if err != nil {
		return nil, err
	}
	result.count(found, faults.done.snapshot(), w.effects.snapshot())
	checked := check(found)
	result.Counts[rowExcused], result.Counts[rowUnanswerable] = checked.excused, checked.unanswerable
	result.Violations = slices.Concat(checked.violations, unreconciled, w.audit(ctx), result.vacuous(w))
	result.Counts[rowTopology][string(r.Topology)] = len(found.intents)
	result.Whole = time.Since(started)
	if err := w.keepDocuments(ctx, found, result.Violations); err != nil {
		r.say("Seed %d: not all its documents were kept: %v", seed, err)
	}
	return result, nil
}

func (r *run) loaded(clients *crowd, began time.Time) bool {
	if r.Duration > 0 {
		took := time.Since(began)
		return took >= r.Duration && (r.Naive || clients.begun.Load() >= fewestIntents || took >= maxOverrun*r.Duration)
	}
	return clients.begun.Load() >= int64(r.Intents)
}

// audit has the product's own check give a second opinion.
func (w *world) audit(ctx context.Context) []violation {
	if w.Naive {
		return nil
	}
	if err := w.command(ctx, w.instances[0].environ(), "audit"); err != nil {
		return []violation{{auditFailed, err.Error()}}
	}
	return nil
}

// command runs one of sekali's to its end.
func (r *run) command(ctx context.Context, environ []string, name string) error {
	ctx, stop := context.WithTimeout(ctx, readTimeout)
	defer stop()
	command := exec.CommandContext(ctx, r.binary, name)
	command.Env = environ
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("sekali %s: %w\n%s", name, err, output)
	}
	return nil
}

func (r *run) say(format string, args ...any) { _, _ = fmt.Fprintf(r.Progress, format+"\n", args...) }

// pause waits, and reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
