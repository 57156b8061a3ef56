package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"
)

const (
	// workerPause is how long an idle worker waits before it looks again.
	workerPause = time.Second
	// journalPause can be longer, because a report catches the journal up first.
	journalPause = 10 * time.Second
)

// worker is a timer around one pass, which returns how much work it found.
type worker struct {
	name    string
	pause   time.Duration
	runOnce func(context.Context) (int, error)
}

func (a *App) newWorkers(pause time.Duration) (workers []worker) {
	for _, queue := range a.Enrollments.Payments.Queues() {
		workers = append(workers, worker{name: queue.Name, pause: pause, runOnce: queue.RunOnce})
	}
	return append(workers,
		worker{name: "events", pause: pause, runOnce: a.Events.RunOnce},
		worker{name: "messages", pause: pause, runOnce: a.WhatsApp.RunOnce},
		worker{name: "journal", pause: journalPause, runOnce: a.Enrollments.CatchUpJournal})
}

func (w worker) pass(ctx context.Context) (int, error) {
	found, err := w.runOnce(ctx)
	if err != nil {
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
