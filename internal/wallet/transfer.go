package wallet

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// TransferRequest is a user's intent to send part of their balance to another.
type TransferRequest struct {
	idempotency.Caller
	RecipientAccount string
	AmountCents      int64
	Notes            string
}

// Fingerprint tells this intent from any other under the same key.
func (r TransferRequest) Fingerprint() string {
	return fingerprint(Transfer, r.RecipientAccount, r.AmountCents, r.Notes)
}

// Transfer moves money between wallets, once for each user and key. An error
// that is a refusal leaves the key unspent; the posting's own Refusal spends it.
func (l *Ledger) Transfer(ctx context.Context, r TransferRequest) (posting Posting, replayed bool, err error) {
	p, err := draft(Transfer, r.Caller, r.AmountCents, r.Notes)
	if err != nil {
		return Posting{}, false, err
	}
	account := NormalizeAccount(r.RecipientAccount)
	if !wellFormed(account) {
		return Posting{}, false, fault.Invalid("recipient_account", "This is not an account number. Check each of its %d digits.", accountDigits)
	}
	recipient, err := l.holderOf(ctx, account)
	if err != nil {
		return Posting{}, false, err
	}
	// Many pay one wallet more often than one pays many, so the recipient's comes first.
	return l.postOnce(ctx, r.Caller, r.Fingerprint(), []string{recipient, r.Owner}, func(b *batch) (Posting, error) {
		switch to := b.wallets[recipient]; {
		// Only a new key gets this far, so a transfer that was made still replays.
		case l.transfersOff:
			return Posting{}, fault.New(fault.NotConfigured, "Transfers between wallets are turned off. Nothing was sent.")
		case to == nil:
			return Posting{}, fault.Invalid("recipient_account", "No wallet has this account number.")
		case to.Owner == r.Owner:
			return Posting{}, fault.Invalid("recipient_account", "This is your own account number.")
		default:
			return b.post(p, b.open(r.Owner), to)
		}
	})
}

func fingerprint(kind Kind, account string, cents int64, notes string) string {
	return idempotency.Fingerprint(string(kind), NormalizeAccount(account), strconv.FormatInt(cents, 10), strings.TrimSpace(notes))
}

// draft starts a user's posting, and refuses an amount that cannot be moved.
func draft(kind Kind, caller idempotency.Caller, cents int64, notes string) (Posting, error) {
	if cents <= 0 {
		return Posting{}, fault.Invalid("amount_cents", "The amount must be more than 0.")
	}
	amount := money.Money{Cents: cents, Currency: money.IDR}
	return Posting{Caller: caller, Kind: kind, Amount: amount, Notes: strings.TrimSpace(notes)}, amount.Check("amount_cents")
}

// postOnce spends the caller's key on what post appends, unless the key has a posting already.
func (l *Ledger) postOnce(ctx context.Context, caller idempotency.Caller, fingerprint string, owners []string, post func(*batch) (Posting, error)) (Posting, bool, error) {
	intent := idempotency.NewIntent(ctx, caller, fingerprint)
	result, err := l.place(context.WithoutCancel(ctx), order{Caller: caller, keyed: true, owners: owners, decide: func(b *batch) outcome {
		switch id, spent, err := b.keys.Record(intent); {
		case err != nil:
			return outcome{err: err}
		case spent:
			return b.replay(caller, id)
		}
		p, err := post(b)
		if err == nil {
			b.keys.Spend(intent, p.ID)
		}
		return outcome{posting: p, err: err}
	}})
	return result.posting, result.replayed, err
}

func (b *batch) replay(caller idempotency.Caller, id string) outcome {
	for _, p := range b.postings[caller] {
		if p.ID == id {
			return outcome{posting: p, replayed: true}
		}
	}
	return outcome{err: fmt.Errorf("posting %s is gone from the ledger", id)}
}

// Posting returns one that a user made, and whether there is one.
func (l *Ledger) Posting(ctx context.Context, owner, id string) (Posting, bool, error) {
	return mongodb.FindSurely[Posting](ctx, l.postings, bson.M{"owner": owner, "_id": id})
}
