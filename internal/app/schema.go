package app

import (
	"context"
	"slices"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/importer"
	"github.com/sekali-dev/sekali/internal/job"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/payment/processor"
	"github.com/sekali-dev/sekali/internal/privacy"
	"github.com/sekali-dev/sekali/internal/reconcile"
	"github.com/sekali-dev/sekali/internal/session"
	"github.com/sekali-dev/sekali/internal/staffkey"
	"github.com/sekali-dev/sekali/internal/voucher"
	"github.com/sekali-dev/sekali/internal/wallet"
)

// Schema is every migration, oldest first. A released one is never edited:
// databases that have applied it would not see the change. Format 1 also made
// enrollment.Format1Indexes, which a new database goes without.
var Schema = mongodb.Schema{
	{Version: 1, Name: "enrollments", Indexes: enrollment.Indexes},
	{Version: 2, Name: "webhooks and refunds", Indexes: slices.Concat(processor.WebhookIndexes, idempotency.IntentIndexes)},
	{Version: 3, Name: "wallets, vouchers and the outbox", Indexes: slices.Concat(idempotency.StoreIndexes, wallet.Indexes, voucher.Indexes, outbox.Indexes)},
	{Version: 4, Name: "support and reports", Indexes: slices.Concat(enrollment.SearchIndexes, enrollment.BacklogIndexes, outbox.SearchIndexes)},
	{Version: 5, Name: "a queue for each provider", Indexes: processor.QueueIndexes(enrollment.Collection)},
	{Version: 6, Name: "the journal", Indexes: slices.Concat(journal.Indexes, enrollment.JournalIndexes), Fill: enrollment.FillJournal},
	{Version: 7, Name: "closing a month", Indexes: slices.Concat(journal.RecordedIndexes, wallet.LiabilityIndexes)},
	{Version: 8, Name: "reconciliation", Indexes: slices.Concat(job.InputIndexes, reconcile.Indexes)},
	{Version: 9, Name: "moving in", Indexes: slices.Concat(staffkey.Indexes, enrollment.AccessIndexes, outbox.RedeliveryIndexes, importer.Indexes, privacy.Indexes)},
	{Version: 10, Name: "offers", Indexes: slices.Concat(course.Indexes, enrollment.PartIndexes, enrollment.ExpiryIndexes), Fill: enrollment.CreateLocks},
	{Version: 11, Name: "the console", Indexes: slices.Concat(session.Indexes, enrollment.ConsoleIndexes, outbox.ConsoleIndexes), Fill: enrollment.MarkBackdated},
	{Version: 12, Name: "seat tallies", Indexes: course.PinIndexes, Fill: course.CreateTallies, Undo: UnfinishUpgrade},
}

// Migrate applies the pending migrations and checks that no unique index has
// been dropped or altered since.
func Migrate(ctx context.Context, db *mongodb.DB) error {
	statuses, err := Schema.Status(ctx, db)
	if err == nil && !statuses[0].Applied {
		// No former release has been here.
		err = course.StartTallies(ctx, db)
	}
	if err != nil {
		return err
	}
	if err := Schema.Up(ctx, db); err != nil {
		return err
	}
	return Schema.Verify(ctx, db)
}
