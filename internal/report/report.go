// Package report exports and totals what finance needs.
//
// Invariants:
//   - A report reads the journal in the order of its index, one batch at a time.
//   - A movement recorded before an export began is in it exactly once.
//   - On the recorded basis a row is as it was stored, so a past period's file stays the same.
//   - A summary adds up the rows that an export of its period and basis has.
//   - Stored totals only spare reading rows again. The journal is what counts.
//   - No cell of text is a formula or a number to a spreadsheet.
package report

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/sync/semaphore"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/wallet"
)

// busyPause is suggested to a caller who is turned away.
const busyPause = 10 * time.Second

// Reports reads the records.
type Reports struct {
	journal     *journal.Journal
	enrollments *enrollment.Service
	wallets     *wallet.Ledger
	now         func() time.Time
	zone        *time.Location
	totals      *mongo.Collection

	exports, summaries *semaphore.Weighted
}

// New returns Reports whose days and times are those of zone.
func New(db *mongodb.DB, j *journal.Journal, enrollments *enrollment.Service, wallets *wallet.Ledger, now func() time.Time, zone *time.Location) *Reports {
	return &Reports{
		journal: j, enrollments: enrollments, wallets: wallets, now: now, zone: zone, totals: db.Collection(TotalsCollection),
		exports: semaphore.NewWeighted(MaxExports), summaries: semaphore.NewWeighted(MaxSummaries),
	}
}

// run gives work one of the slots, a time limit and a journal that is up to date.
func (r *Reports) run(ctx context.Context, slots *semaphore.Weighted, limit time.Duration, work func(context.Context) error) error {
	if !slots.TryAcquire(1) {
		return fault.Busy(busyPause, "Other reports like this are being made already. Ask again when one has finished.")
	}
	defer slots.Release(1)
	// As a context's deadline, the limit replaces the driver's on each operation.
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	// During an upgrade, the former release records movements without their rows.
	if _, err := r.enrollments.CatchUpJournal(ctx); err != nil {
		return err
	}
	return work(ctx)
}
