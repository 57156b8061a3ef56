package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/sekali-dev/sekali/internal/report"
)

const (
	// workerPause is how long an idle worker waits before it looks again.
	workerPause = time.Second
	// journalPause can be longer, because a report catches the journal up first.
	journalPause = 10 * time.Second
	// seatsPause can be long, because nothing but the size of the tallies depends on it.
	seatsPause = 10 * time.Second
	// dailyPause is how often an instance looks whether a new day needs reconciling.
	dailyPause = time.Minute
)

// worker is a timer around one pass, which returns how much work it found.
type worker struct {
	name    string
	pause   time.Duration
	runOnce func(context.Context) (int, error)
}

func (a *App) newWorkers(s Settings) (workers []worker) {
	pause := min(workerPause, s.Lease)
	for _, queue := range a.Enrollments.Payments.Queues() {
		workers = append(workers, worker{name: queue.Name, pause: pause, runOnce: queue.RunOnce})
	}
	if isOn(s.DailyReconciliation) {
		workers = append(workers, worker{name: "daily reconciliation", pause: dailyPause, runOnce: a.Reconciliations.StartDaily})
	}
	if isOn(s.Console) {
		workers = append(workers, worker{name: "totals", pause: report.TotalsPause, runOnce: a.reports.KeepTotals})
	}
	return append(workers,
		worker{name: "reconciliations", pause: pause, runOnce: a.Reconciliations.Runs.RunOnce},
		worker{name: "imports", pause: pause, runOnce: a.Imports.Jobs.RunOnce},
		worker{name: "access", pause: pause, runOnce: a.Enrollments.ExpireAccess},
		worker{name: "seats", pause: seatsPause, runOnce: a.Courses.Tidy},
		worker{name: "events", pause: pause, runOnce: a.Events.RunOnce},
		worker{name: "messages", pause: pause, runOnce: a.WhatsApp.RunOnce},
		worker{name: "journal", pause: journalPause, runOnce: a.Enrollments.CatchUpJournal})
}

// pass turns a panic into an error, for the work that has no lease to do so.
func (w worker) pass(ctx context.Context) (found int, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: panic: %v\n%s", w.name, cause, debug.Stack())
		}
	}()
	if found, err = w.runOnce(ctx); err != nil {
		return found, fmt.Errorf("%s: %w", w.name, err)
	}
	return found, nil
}

// loop runs passes until ctx ends. It clears a backlog without pausing, but
// always pauses after an error, so that an outage does not make it spin.
func (w worker) loop(ctx context.Context, logger *slog.Logger) {
	for ctx.Err() == nil {
		found, err := w.pass(ctx)
		if err == nil && found > 0 {
			continue
		}
		if err != nil && !errors.Is(err, context.Canceled) {
			logger.Error("worker pass failed", "error", err)
		}
		select {
		case <-time.After(w.pause):
		case <-ctx.Done():
		}
	}
}
