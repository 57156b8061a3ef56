package app

import (
	"context"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/importer"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/payment/processor"
)

// ShardKeys cover each collection that grows with sales. What makes a record
// unique starts with its key, so one shard sees every twin of a request.
var ShardKeys = []mongodb.ShardKey{
	{Collection: enrollment.Collection, Hashed: "learner_id"},
	{Collection: enrollment.LocksCollection, Hashed: "_id"},
	{Collection: journal.Collection, Hashed: "learner_id"},
	{Collection: importer.OrdersCollection, Hashed: "_id"},
	{Collection: processor.WebhooksCollection, Hashed: "_id"},
	{Collection: processor.LinksCollection, Hashed: "_id"},
	{Collection: idempotency.IntentsCollection, Hashed: "owner"},
	{Collection: idempotency.StoreCollection, Hashed: "_id"},
	{Collection: outbox.Collection, Hashed: "_id"},
	{Collection: "voucher_uses", Hashed: "learner_id"},
	{Collection: "wallets", Hashed: "owner"},
	{Collection: "wallet_accounts", Hashed: "account"},
	{Collection: "ledger_postings", Hashed: "owner"},
	// One business account takes a side of every purchase, and would outgrow a chunk.
	{Collection: "ledger_entries", Hashed: "account", Then: "_id"},
}

// Shard migrates the database and applies ShardKeys. Running it again is harmless,
// and finishes a run that was interrupted.
func Shard(ctx context.Context, db *mongodb.DB) error {
	if err := db.RequireCluster(ctx); err != nil {
		return err
	}
	if err := Migrate(ctx, db); err != nil {
		return err
	}
	for _, key := range ShardKeys {
		if err := key.Apply(ctx, db); err != nil {
			return err
		}
	}
	return nil
}
