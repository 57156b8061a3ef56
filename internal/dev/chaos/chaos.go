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

const settlePause = 500 * time.Millisecond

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
	// Settle bounds the wait for the workers, once the faults have healed.
	Settle time.Duration
	// Naive swaps in the naive design, which the checker must catch.
	Naive bool

	Out, Progress io.Writer
}

// run is what all the seeds share.
type run struct {
	Options
	binary   string
	cluster  *launch.Cluster
	redisURL string
}

// Run plays each seed on a database of its own, and writes the report.
func Run(ctx context.Context, options Options) error {
	r := &run{Options: options}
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
	if r.cluster, err = launch.StartCluster(ctx, launch.Options{Progress: r.Progress}); err != nil {
		return err
	}
	defer r.cluster.Stop()

	total := newReport(fmt.Sprintf("All %d seeds", r.Seeds))
	for i := range r.Seeds {
		seed := r.Seed + uint64(i)
		result, err := r.play(ctx, seed)
		if err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
		result.write(r.Out)
		total.add(result)
	}
	if r.Seeds > 1 {
		total.write(r.Out)
	}
	if len(total.violations) > 0 {
		return ErrViolated
	}
	return nil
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

func (r *run) play(ctx context.Context, seed uint64) (*report, error) {
	w, err := r.newWorld(ctx, seed)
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
	faults := newSchedule(w)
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
	result.load, began = time.Since(began), time.Now()

	r.say("Seed %d: healed; waiting for the workers", seed)
	w.settle(ctx, clients.intents)
	result.settling = time.Since(began)
	unreconciled := w.reconcile(ctx, began.Add(-result.load), result.counts[rowStatements])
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
	result.counts[rowExcused] = checked.excused
	result.violations = slices.Concat(checked.violations, unreconciled, w.audit(ctx), result.vacuous(w))
	return result, nil
}

func (r *run) loaded(clients *crowd, began time.Time) bool {
	if r.Duration > 0 {
		return time.Since(began) >= r.Duration
	}
	return clients.begun.Load() >= int64(r.Intents)
}

// settle waits until a check would pass, or for the limit. It decides nothing: what
// is still wrong then is found by the final check.
func (w *world) settle(ctx context.Context, intents []*intent) {
	ctx, cancel := context.WithTimeout(ctx, w.Settle)
	defer cancel()
	for pause(ctx, settlePause) {
		// Counting is cheap, and leaves the CPU to the workers.
		if busy, err := w.busy(ctx); busy || err != nil {
			continue
		}
		if found, err := w.gather(ctx, intents); err == nil && len(check(found).violations) == 0 {
			return
		}
	}
}

// audit has the product's own check give a second opinion.
func (w *world) audit(ctx context.Context) []violation {
	if w.Naive {
		return nil
	}
	ctx, stop := context.WithTimeout(ctx, readTimeout)
	defer stop()
	command := exec.CommandContext(ctx, w.binary, "audit")
	command.Env = w.instances[0].environ()
	if output, err := command.CombinedOutput(); err != nil {
		return []violation{{auditFailed, fmt.Sprintf("%v\n%s", err, output)}}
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
