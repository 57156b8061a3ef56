package wallet

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// holder says whose wallet an account number names. It never changes, so it is read
// outside any transaction.
type holder struct {
	Account string `bson:"account"`
	Owner   string `bson:"owner"`
}

// holderOf returns the owner of a normalised account number, or "" if it has none.
func (l *Ledger) holderOf(ctx context.Context, account string) (string, error) {
	if !wellFormed(account) {
		return "", nil
	}
	if owner, err := l.holders.Do(ctx, account); owner != "" || err != nil {
		return owner, err
	}
	h, _, err := mongodb.FindSurely[holder](ctx, l.accounts, bson.M{"account": account})
	return h.Owner, err
}

func (l *Ledger) findHolders(ctx context.Context, accounts []string) ([]string, error) {
	found, err := mongodb.FindAll[holder](ctx, l.accounts, bson.M{"account": bson.M{"$in": accounts}}, inOneReply())
	byAccount, owners := make(map[string]string, len(found)), make([]string, len(accounts))
	for _, h := range found {
		byAccount[h.Account] = h.Owner
	}
	for i, account := range accounts {
		owners[i] = byAccount[account]
	}
	return owners, err
}
