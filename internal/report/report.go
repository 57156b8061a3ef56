// Package report exports what finance needs.
//
// Invariants:
//   - A report reads the journal in the order of its index, one batch at a time.
//   - A movement recorded before an export began is in it exactly once.
//   - No cell of text is a formula or a number to a spreadsheet.
package report

import (
	"context"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/journal"
)

const (
	// Timeout bounds one export. As a context's deadline, it replaces the
	// driver's limit on each operation.
	Timeout = 15 * time.Minute
	// MaxExports bounds the reads that one instance has MongoDB run beside payments.
	MaxExports = 2
	// busyPause is suggested to a caller who is turned away.
	busyPause = 10 * time.Second
)

// Reports reads the records.
type Reports struct {
	journal     *journal.Journal
	enrollments *enrollment.Service
	zone        *time.Location
	exports     *semaphore.Weighted
}

// New returns Reports that write times in zone.
func New(j *journal.Journal, enrollments *enrollment.Service, zone *time.Location) *Reports {
	return &Reports{journal: j, enrollments: enrollments, zone: zone, exports: semaphore.NewWeighted(MaxExports)}
}

// Movements writes the period's movements as CSV, oldest first. It writes nothing
// until it has read the first of them. If it fails after that, the file's last line
// says so, provided that w still takes it.
func (r *Reports) Movements(ctx context.Context, w io.Writer, period calendar.Period, format Format) error {
	if !r.exports.TryAcquire(1) {
		busy := fault.New(fault.Unavailable, "%d reports are being exported already. Ask again when one has finished.", MaxExports)
		busy.RetryAfter = busyPause
		return busy
	}
	defer r.exports.Release(1)
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()

	// During an upgrade, the former release records movements without their rows.
	if _, err := r.enrollments.CatchUpJournal(ctx); err != nil {
		return fmt.Errorf("export the movements: %w", err)
	}
	file, begun := newSheet(w, format), false
	err := file.write(header)
	if err == nil {
		err = r.journal.Read(ctx, period, func(next journal.Row) (err error) {
			if next, err = r.enrollments.CompleteRow(ctx, next); err != nil {
				return err
			}
			begun = true
			return file.write(cells(next, r.zone, format))
		})
	}
	if err == nil {
		return file.flush()
	}
	if begun {
		file.abandon()
	}
	return fmt.Errorf("export the movements: %w", err)
}
