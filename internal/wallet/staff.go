package wallet

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// CreditRequest is finance's intent to add to a wallet.
type CreditRequest struct {
	idempotency.Caller
	Account     string
	AmountCents int64
	Reason      string
}

// Fingerprint tells this intent from any other under the same key.
func (r CreditRequest) Fingerprint() string {
	return fingerprint(Credit, r.Account, r.AmountCents, r.Reason)
}

// DebitRequest is finance's intent to take from a wallet.
type DebitRequest CreditRequest

// Fingerprint tells this intent from any other under the same key.
func (r DebitRequest) Fingerprint() string {
	return fingerprint(Debit, r.Account, r.AmountCents, r.Reason)
}

// Credit adds the business's money to a wallet, once for each user and key.
func (l *Ledger) Credit(ctx context.Context, r CreditRequest) (posting Posting, replayed bool, err error) {
	return l.postByHand(ctx, Credit, r, r.Fingerprint())
}

// Debit takes from a wallet, once for each user and key. If the balance is too low
// it takes nothing, and the posting's Refusal spends the key.
func (l *Ledger) Debit(ctx context.Context, r DebitRequest) (posting Posting, replayed bool, err error) {
	return l.postByHand(ctx, Debit, CreditRequest(r), r.Fingerprint())
}

func (l *Ledger) postByHand(ctx context.Context, kind Kind, r CreditRequest, fingerprint string) (Posting, bool, error) {
	p, err := draft(kind, r.Caller, r.AmountCents, r.Reason)
	if err != nil {
		return Posting{}, false, err
	}
	if p.Notes == "" {
		return Posting{}, false, fault.Invalid("reason", "A %s needs a reason.", kind)
	}
	owner, err := l.holderOf(ctx, NormalizeAccount(r.Account))
	if err != nil {
		return Posting{}, false, err
	}
	return l.postOnce(ctx, r.Caller, fingerprint, []string{owner}, func(b *batch) (Posting, error) {
		switch w := b.wallets[owner]; {
		case w == nil:
			return Posting{}, noSuchAccount()
		case kind == Debit:
			return b.post(p, w, nil)
		default:
			return b.post(p, nil, w)
		}
	})
}

// ByAccount returns the wallet that has the number, as a person may have typed it.
func (l *Ledger) ByAccount(ctx context.Context, account string) (Wallet, error) {
	owner, err := l.holderOf(ctx, NormalizeAccount(account))
	if err != nil {
		return Wallet{}, err
	}
	w, found, err := l.ByOwner(ctx, owner)
	if err == nil && !found {
		err = noSuchAccount()
	}
	return w, err
}

func noSuchAccount() error { return fault.New(fault.NotFound, "No wallet has this account number.") }

// SignedEntries lists an account's statement, newest first, with who made each
// credit and debit.
func (l *Ledger) SignedEntries(ctx context.Context, account string, request mongodb.PageRequest) (page mongodb.Page[Entry], err error) {
	w, err := l.ByAccount(ctx, account)
	if err != nil {
		return page, err
	}
	if page, err = l.entriesOf(ctx, w, request); err != nil {
		return page, err
	}
	var ids bson.A
	byPosting := map[string]*Entry{}
	for i, e := range page.Items {
		if e.Kind == Credit || e.Kind == Debit {
			ids, byPosting[e.PostingID] = append(ids, e.PostingID), &page.Items[i]
		}
	}
	if len(ids) == 0 {
		return page, nil
	}
	postings, err := mongodb.FindAll[Posting](ctx, l.postings, bson.M{"_id": bson.M{"$in": ids}})
	for _, p := range postings {
		byPosting[p.ID].By = p.Owner
	}
	return page, err
}
