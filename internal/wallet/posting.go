package wallet

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
)

// Kind says why money moved.
type Kind string

// The kinds of posting.
const (
	Credit   Kind = "credit"
	Debit    Kind = "debit"
	Transfer Kind = "transfer"
	Purchase Kind = "purchase"
	Refund   Kind = "refund"
)

// Why a posting moved nothing.
const (
	refusedForFunds    = "insufficient_funds"
	refusedAsCancelled = "cancelled"
)

// Posting is one order to move money, and what came of it.
type Posting struct {
	ID string `bson:"_id"`
	// A purchase and its refunds all carry the enrollment's learner and key.
	idempotency.Caller `bson:",inline"`
	// Reference is the gateway's name for a purchase or a refund, and else empty.
	Reference string `bson:"reference"`
	Kind      Kind   `bson:"kind"`
	// FromAccount and ToAccount are empty where the business is that side.
	FromAccount string      `bson:"from_account,omitempty"`
	ToAccount   string      `bson:"to_account,omitempty"`
	Amount      money.Money `bson:",inline"`
	Notes       string      `bson:"notes,omitempty"`
	// Refused is why nothing moved. It is stored so that a delayed twin cannot
	// succeed after a top-up.
	Refused   string    `bson:"refused,omitempty"`
	CreatedAt time.Time `bson:"created_at"`
}

// Refusal is the answer that a posting with too little behind it gives, now and
// on every replay. It is nil for any other.
func (p Posting) Refusal() error {
	if p.Refused != refusedForFunds {
		return nil
	}
	if p.Kind == Debit {
		return fault.New(fault.InsufficientFunds, "The balance was less than %s. Nothing was taken.", p.Amount)
	}
	return fault.New(fault.InsufficientFunds, "The balance was less than %s. Nothing was sent.", p.Amount)
}

// side is what a posting does to one account. The zero Wallet is the business.
type side struct {
	wallet       Wallet
	cents        int64
	counterparty string
}

// post appends p and, unless it is refused, moves its amount. The wallets must
// have been read in the same transaction: a change to either since then is a
// write conflict, which starts it over.
func (l *Ledger) post(ctx context.Context, p Posting, from, to Wallet) (Posting, error) {
	p.FromAccount, p.ToAccount, p.CreatedAt = from.Account, to.Account, l.now()
	switch {
	case from.Account != "" && from.Balance.Cents < p.Amount.Cents:
		p.Refused = refusedForFunds
		return p, insert(ctx, l.postings, p)
	case p.Kind != Refund && to.Balance.Cents+p.Amount.Cents > MaxBalanceCents:
		return p, fault.Invalid("amount_cents", "This would take the receiving wallet above %s, the most that one can hold.",
			money.Money{Cents: MaxBalanceCents, Currency: money.IDR})
	}

	// Wallets are written in one order. Otherwise opposite transfers could each
	// take one, and abort each other on the second, again and again.
	sides := []side{{from, -p.Amount.Cents, to.Account}, {to, p.Amount.Cents, from.Account}}
	slices.SortFunc(sides, func(a, b side) int { return strings.Compare(a.wallet.Account, b.wallet.Account) })
	var entries []Entry
	for _, s := range sides {
		if err := l.adjust(ctx, s); err != nil {
			return p, err
		}
		entries = append(entries, p.entry(s))
	}
	if err := insert(ctx, l.postings, p); err != nil {
		return p, err
	}
	if _, err := l.entries.InsertMany(ctx, entries); err != nil {
		return p, fmt.Errorf("append entries: %w", err)
	}
	return p, nil
}

// adjust changes a balance, on the condition that it stays at or above zero and
// is the one that the posting was judged by.
func (l *Ledger) adjust(ctx context.Context, s side) error {
	if s.wallet.Account == "" {
		return nil
	}
	result, err := l.wallets.UpdateOne(ctx,
		bson.M{"owner": s.wallet.Owner, "entry_count": s.wallet.EntryCount, "balance.amount_cents": bson.M{"$gte": -s.cents}},
		bson.M{"$inc": bson.M{"balance.amount_cents": s.cents, "entry_count": int64(1)}})
	if err != nil {
		return fmt.Errorf("adjust balance: %w", err)
	}
	if result.MatchedCount != 1 {
		return fmt.Errorf("wallet %s is not as this transaction read it", s.wallet.Account)
	}
	return nil
}
