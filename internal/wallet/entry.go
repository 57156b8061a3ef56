package wallet

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// businessAccounts take the other side of each posting that has only one wallet.
var businessAccounts = map[Kind]string{
	Credit:   "business:credits",
	Debit:    "business:debits",
	Purchase: "business:purchases",
	Refund:   "business:refunds",
}

// Entry is one side of a posting: a line of an account's statement.
type Entry struct {
	// ID is the account and the entry's place in it, so a statement is in the order
	// that the balance changed, however the instances' clocks differ. The business's
	// entries take their posting's ID.
	ID        string `bson:"_id"`
	Account   string `bson:"account"`
	PostingID string `bson:"posting_id"`
	Kind      Kind   `bson:"kind"`
	// AmountCents is negative for money going out.
	AmountCents int64 `bson:"amount_cents"`
	// BalanceAfterCents is not kept for the business.
	BalanceAfterCents int64 `bson:"balance_after_cents,omitempty"`
	// Counterparty is the other wallet's account number, if there is one.
	Counterparty string    `bson:"counterparty,omitempty"`
	Notes        string    `bson:"notes,omitempty"`
	CreatedAt    time.Time `bson:"created_at"`
	// By is the posting's owner, which only SignedEntries looks up.
	By string `bson:"-"`
}

// entry describes a side whose wallet has just been changed.
func (p Posting) entry(s side) Entry {
	e := Entry{
		ID: p.ID, Account: businessAccounts[p.Kind], PostingID: p.ID, Kind: p.Kind,
		AmountCents: s.cents, Counterparty: s.counterparty, Notes: p.Notes, CreatedAt: p.CreatedAt,
	}
	if w := s.wallet; w != nil {
		e.ID = fmt.Sprintf("%s-%012d", w.Account, w.EntryCount)
		e.Account, e.BalanceAfterCents = w.Account, w.Balance.Cents
	}
	return e
}

// Entries lists the owner's statement, newest first.
func (l *Ledger) Entries(ctx context.Context, owner string, page mongodb.PageRequest) (mongodb.Page[Entry], error) {
	w, err := l.Get(ctx, owner)
	if err != nil {
		return mongodb.Page[Entry]{}, err
	}
	return l.entriesOf(ctx, w, page)
}

func (l *Ledger) entriesOf(ctx context.Context, w Wallet, page mongodb.PageRequest) (mongodb.Page[Entry], error) {
	return mongodb.FindPage(ctx, l.entries, bson.M{"account": w.Account}, mongodb.NewestFirst, page, func(e Entry) string { return e.ID })
}
