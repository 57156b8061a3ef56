package bench

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/wallet"
)

const (
	// transferCents leaves a sender enough for ten million transfers.
	transferCents = 100
	fundsCents    = 10_000_000 * transferCents
)

// prepareTransfers funds a sender for each client, and gives each a recipient, or all the same one.
func (l *load) prepareTransfers(ctx context.Context, s side) error {
	open := openWallets(l.server)
	if s.fiber {
		open = openBalances(l.server)
	}
	bodies := make([][]byte, l.clients)
	for i := range bodies {
		if _, err := open(ctx, learnerID(i), fundsCents); err != nil {
			return fmt.Errorf("fund a sender: %w", err)
		}
		if s.oneWallet && i > 0 {
			bodies[i] = bodies[0]
			continue
		}
		account, err := open(ctx, learnerID(l.clients+i), transferCents)
		if err != nil {
			return fmt.Errorf("open a recipient's wallet: %w", err)
		}
		bodies[i] = fmt.Appendf(nil, `{"recipient_account":%q,"amount_cents":%d}`, account, transferCents)
	}
	l.next = func(i int) request {
		return request{method: http.MethodPost, path: "/api/transfers", authorization: l.learners[i], key: uuid.NewString(), body: bodies[i]}
	}
	return nil
}

// opener gives an owner that much money, and returns the account that a sender names.
type opener func(ctx context.Context, owner string, cents int64) (account string, err error)

func openWallets(srv *server) opener {
	ledger := wallet.NewLedger(srv.db, wallet.Config{Now: time.Now})
	return func(ctx context.Context, owner string, cents int64) (string, error) {
		w, err := ledger.Get(ctx, owner)
		if err == nil {
			finance := idempotency.Caller{Owner: "finance", Key: idempotency.Key(uuid.NewString())}
			_, _, err = ledger.Credit(ctx, wallet.CreditRequest{Caller: finance, Account: w.Account, AmountCents: cents, Reason: "Funds"})
		}
		return w.Account, err
	}
}

func openBalances(srv *server) opener {
	return func(ctx context.Context, owner string, cents int64) (string, error) {
		_, err := srv.db.Collection("balances").InsertOne(ctx, bson.M{"_id": owner, "cents": cents})
		return owner, err
	}
}
