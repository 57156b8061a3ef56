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
	return l.postOnce(ctx, p, r.Fingerprint(), func(ctx context.Context) (from, to Wallet, err error) {
		// Only a new key gets this far, so a transfer that was made still replays.
		if l.transfersOff {
			return from, to, fault.New(fault.NotConfigured, "Transfers between wallets are turned off. Nothing was sent.")
		}
		to, found, err := l.byAccount(ctx, account)
		switch {
		case err != nil:
		case !found:
			err = fault.Invalid("recipient_account", "No wallet has this account number.")
		case to.Owner == r.Owner:
			err = fault.Invalid("recipient_account", "This is your own account number.")
		default:
			from, err = l.open(ctx, r.Owner)
		}
		return from, to, err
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

// postOnce spends p's key on posting it between the wallets that parties reads.
// It answers with the stored posting, so that a replay cannot differ.
func (l *Ledger) postOnce(ctx context.Context, p Posting, fingerprint string, parties func(context.Context) (from, to Wallet, err error)) (Posting, bool, error) {
	id, replayed, err := idempotency.Once(ctx, l.db, p.Caller, fingerprint, func(ctx context.Context, id string) error {
		from, to, err := parties(ctx)
		if err == nil {
			p.ID = id
			_, err = l.post(ctx, p, from, to)
		}
		return err
	})
	if err != nil {
		return Posting{}, false, err
	}
	stored, found, err := l.Posting(ctx, p.Owner, id)
	if err == nil && !found {
		err = fmt.Errorf("posting %s is gone from the ledger", id)
	}
	return stored, replayed, err
}

// Posting returns one that a user made, and whether there is one.
func (l *Ledger) Posting(ctx context.Context, owner, id string) (Posting, bool, error) {
	return mongodb.FindSurely[Posting](ctx, l.postings, bson.M{"owner": owner, "_id": id})
}
