package wallet

import (
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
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

// side is what a posting does to one account. A nil wallet is the business.
type side struct {
	wallet       *Wallet
	cents        int64
	counterparty string
}

// post appends p and, unless it is refused, moves its amount. A nil wallet is the business.
// With an error, nothing has been appended.
func (b *batch) post(p Posting, from, to *Wallet) (Posting, error) {
	if from != nil {
		p.FromAccount = from.Account
	}
	if to != nil {
		p.ToAccount = to.Account
	}
	switch {
	case from != nil && from.Balance.Cents < p.Amount.Cents:
		p.Refused = refusedForFunds
		return b.append(p), nil
	case to != nil && p.Kind != Refund && to.Balance.Cents+p.Amount.Cents > MaxBalanceCents:
		return Posting{}, fault.Invalid("amount_cents", "This would take the receiving wallet above %s, the most that one can hold.",
			money.Money{Cents: MaxBalanceCents, Currency: money.IDR})
	}
	p = b.append(p)
	b.moves++
	for _, s := range []side{{from, -p.Amount.Cents, p.ToAccount}, {to, p.Amount.Cents, p.FromAccount}} {
		if w := s.wallet; w != nil {
			w.Balance.Cents, w.EntryCount = w.Balance.Cents+s.cents, w.EntryCount+1
			sum := b.changes[w.Owner]
			b.changes[w.Owner] = change{sum.cents + s.cents, sum.entries + 1}
		}
		b.newEntries = append(b.newEntries, p.entry(s))
	}
	return p, nil
}

// append gives p its id and its time. That is as MongoDB keeps it, so that a replay cannot differ.
func (b *batch) append(p Posting) Posting {
	p.ID, p.CreatedAt = mongodb.NewID(), b.ledger.now().Truncate(time.Millisecond).UTC()
	b.postings[p.Caller], b.newPostings = append(b.postings[p.Caller], p), append(b.newPostings, p)
	return p
}
