// Package wallet keeps each user's rupiah on a double-entry ledger.
//
// Invariants:
//   - Postings and entries are only ever appended. Nothing in them changes, except
//     that notes can be erased.
//   - A posting's entries sum to zero. A refused posting has none.
//   - A balance is the sum of its account's entries, and commits with them.
//   - No balance is below zero, and only a refund takes one above MaxBalanceCents.
//   - The business's accounts have entries but no balance document, so a wallet
//     that another transaction holds delays only the postings that need it.
package wallet

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// MaxBalanceCents is the most that credits and transfers can bring a wallet to.
const MaxBalanceCents = money.MaxCents

const (
	walletsCollection  = "wallets"
	accountsCollection = "wallet_accounts"
	postingsCollection = "ledger_postings"
	entriesCollection  = "ledger_entries"
)

// Indexes each start with the field that would shard their collection. A sharded
// collection can keep only that field unique, so account numbers have a
// collection apart from wallets.
var Indexes = []mongodb.Index{
	{Collection: walletsCollection, Name: "unique_owner", Keys: []string{"owner"}, Unique: true},
	{Collection: accountsCollection, Name: "unique_account", Keys: []string{"account"}, Unique: true},
	{Collection: postingsCollection, Name: "unique_owner_idempotency", Keys: []string{"owner", "idempotency_key", "reference"}, Unique: true},
	{Collection: entriesCollection, Name: "by_account", Keys: []string{"account", "_id"}},
}

// Wallet is one user's account.
type Wallet struct {
	Owner   string      `bson:"owner"`
	Account string      `bson:"account"`
	Balance money.Money `bson:"balance"`
	// EntryCount numbers the account's entries.
	EntryCount int64     `bson:"entry_count"`
	CreatedAt  time.Time `bson:"created_at"`
}

// Config is how a Ledger behaves.
type Config struct {
	Now func() time.Time
	// TransfersOff refuses new transfers, for a business that may not offer them.
	TransfersOff bool
}

// Ledger holds every wallet.
type Ledger struct {
	db           *mongodb.DB
	now          func() time.Time
	transfersOff bool

	wallets, accounts, postings, entries *mongo.Collection

	orders  *mongodb.Batcher[*order, outcome]
	holders *mongodb.Batcher[string, string]
}

// NewLedger returns the ledger kept in db.
func NewLedger(db *mongodb.DB, config Config) *Ledger {
	l := &Ledger{
		db: db, now: config.Now, transfersOff: config.TransfersOff,
		wallets: db.Collection(walletsCollection), accounts: db.Collection(accountsCollection),
		postings: db.Collection(postingsCollection), entries: db.Collection(entriesCollection),
	}
	l.orders, l.holders = mongodb.NewBatcher(maxBatch, l.commit), mongodb.NewBatcher(maxBatch, l.findHolders)
	return l
}

// Get returns the owner's wallet, and opens it on first use.
func (l *Ledger) Get(ctx context.Context, owner string) (Wallet, error) {
	w, found, err := l.ByOwner(ctx, owner)
	if found || err != nil {
		return w, err
	}
	err = l.db.Transact(ctx, func(ctx context.Context) (err error) {
		if w, found, err = l.ByOwner(ctx, owner); found || err != nil {
			return err
		}
		w = l.newWallet(owner)
		return l.open(ctx, []Wallet{w})
	})
	return w, err
}

func (l *Ledger) newWallet(owner string) Wallet {
	return Wallet{Owner: owner, Account: newAccount(), Balance: money.Rupiah(0), CreatedAt: l.now()}
}

// open stores new wallets, in the caller's transaction. It starts that over on a duplicate:
// the next run reads the twin's wallet, or draws another account number.
func (l *Ledger) open(ctx context.Context, wallets []Wallet) error {
	holders, needs := make([]holder, len(wallets)), make([]mongodb.Need, len(wallets))
	for i, w := range wallets {
		holders[i], needs[i] = holder{Account: w.Account, Owner: w.Owner}, needOf(w.Owner)
	}
	err := mongodb.Blame(insert(ctx, l.wallets, wallets), needs...)
	if err == nil {
		err = insert(ctx, l.accounts, holders)
	}
	if mongo.IsDuplicateKeyError(err) {
		return mongodb.ErrRestart
	}
	return err
}

// ByOwner returns the owner's wallet, and whether they have one. It opens none.
func (l *Ledger) ByOwner(ctx context.Context, owner string) (Wallet, bool, error) {
	return mongodb.FindOne[Wallet](ctx, l.wallets, bson.M{"owner": owner})
}

func insert[T any](ctx context.Context, c *mongo.Collection, documents []T) error {
	if len(documents) == 0 {
		return nil
	}
	if _, err := c.InsertMany(ctx, documents); err != nil {
		return fmt.Errorf("insert into %s: %w", c.Name(), err)
	}
	return nil
}
