// Package wallet keeps each user's rupiah on a double-entry ledger.
//
// Invariants:
//   - Postings and entries are only ever appended. Nothing in them changes, except
//     that notes can be erased.
//   - A posting's entries sum to zero. A refused posting has none.
//   - A balance is the sum of its account's entries, and commits with them.
//   - No balance is below zero, and only a refund takes one above MaxBalanceCents.
//   - The business's accounts have entries but no balance document, so postings
//     on different wallets never contend.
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

// holder says whose wallet an account number names.
type holder struct {
	Account string `bson:"account"`
	Owner   string `bson:"owner"`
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
}

// NewLedger returns the ledger kept in db.
func NewLedger(db *mongodb.DB, config Config) *Ledger {
	return &Ledger{
		db: db, now: config.Now, transfersOff: config.TransfersOff,
		wallets: db.Collection(walletsCollection), accounts: db.Collection(accountsCollection),
		postings: db.Collection(postingsCollection), entries: db.Collection(entriesCollection),
	}
}

// Get returns the owner's wallet, and opens it on first use.
func (l *Ledger) Get(ctx context.Context, owner string) (Wallet, error) {
	w, found, err := l.ByOwner(ctx, owner)
	if found || err != nil {
		return w, err
	}
	err = l.db.Transact(ctx, func(ctx context.Context) (err error) {
		w, err = l.open(ctx, owner)
		return err
	})
	return w, err
}

// open finds or makes the owner's wallet, in the caller's transaction.
func (l *Ledger) open(ctx context.Context, owner string) (Wallet, error) {
	w, found, err := l.ByOwner(ctx, owner)
	if found || err != nil {
		return w, err
	}
	w = Wallet{Owner: owner, Account: newAccount(), Balance: money.Rupiah(0), CreatedAt: l.now()}
	if err := insert(ctx, l.wallets, w); err != nil {
		return Wallet{}, err
	}
	return w, insert(ctx, l.accounts, holder{Account: w.Account, Owner: owner})
}

// ByOwner returns the owner's wallet, and whether they have one. It opens none.
func (l *Ledger) ByOwner(ctx context.Context, owner string) (Wallet, bool, error) {
	return mongodb.FindOne[Wallet](ctx, l.wallets, bson.M{"owner": owner})
}

func (l *Ledger) byAccount(ctx context.Context, account string) (Wallet, bool, error) {
	h, found, err := mongodb.FindOne[holder](ctx, l.accounts, bson.M{"account": account})
	if !found {
		return Wallet{}, false, err
	}
	return l.ByOwner(ctx, h.Owner)
}

// insert starts the transaction over on a duplicate. The next run then reads the
// twin's document, or draws another account number.
func insert(ctx context.Context, c *mongo.Collection, document any) error {
	_, err := c.InsertOne(ctx, document)
	if mongo.IsDuplicateKeyError(err) {
		return mongodb.ErrRestart
	}
	if err != nil {
		return fmt.Errorf("insert into %s: %w", c.Name(), err)
	}
	return nil
}
