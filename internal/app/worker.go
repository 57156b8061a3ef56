package app

import (
	"context"
	"fmt"
	"log/slog"
	"time"
)

// workerPause is how long an idle worker waits before it looks again.
const workerPause = time.Second

// worker is a timer around one pass, which returns how much work it found.
type worker struct {
	name    string
	pause   time.Duration
	runOnce func(context.Context) (int, error)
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
		if err != nil {
			logger.Error("worker pass failed", "error", err)
		} else if found > 0 {
			continue
		}
		select {
		case <-time.After(w.pause):
		case <-ctx.Done():
		}
	}
}
