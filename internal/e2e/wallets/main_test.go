// Package wallets tests credits, debits, transfers and paying by balance over HTTP. Each
// test ends with testkit's check of the whole ledger.
package wallets

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

const (
	price int64 = testkit.Price
	part        = price / 5
	// pastRetention outlasts a stored response, so that only the ledger can answer.
	pastRetention = 25 * time.Hour
)

func TestMain(m *testing.M) { testkit.Main(m) }

// bank is one instance that sells testkit.CourseID.
type bank struct {
	*testkit.World
	t   *testing.T
	api *testkit.Instance
}

func newBank(t *testing.T) bank {
	t.Helper()
	w := testkit.New(t)
	api := w.Start()
	api.Sell(testkit.CourseID, testkit.Terms())
	return bank{w, t, api}
}

// holder is a user with a wallet.
type holder struct {
	testkit.User
	id, account string
}

// open opens a user's wallet with that much in it.
func (b bank) open(id string, cents int64) holder {
	b.t.Helper()
	h := holder{User: b.api.As(id), id: id}
	h.account = b.wallet(h).Account
	if cents > 0 {
		b.topUp(h, cents)
	}
	return h
}

func (b bank) topUp(h holder, cents int64) {
	b.t.Helper()
	posted(b.t, credit(b.api, h.account, testkit.NewKey(), cents))
}

func (b bank) wallet(h holder) sekali.Wallet {
	b.t.Helper()
	return testkit.OK[sekali.Wallet](b.t, testkit.Read(h.GetWallet(b.t.Context())))
}

func (b bank) expect(h holder, cents int64) {
	b.t.Helper()
	assert.Equal(b.t, cents, b.wallet(h).BalanceCents, "the balance of %s", h.id)
}

func (b bank) statement(h holder, params sekali.ListWalletEntriesParams) sekali.WalletEntryList {
	b.t.Helper()
	return testkit.OK[sekali.WalletEntryList](b.t, testkit.Read(h.ListWalletEntries(b.t.Context(), &params)))
}

func finance(in *testkit.Instance) testkit.User { return in.As("finance-1", "finance") }

func credit(in *testkit.Instance, account, key string, cents int64) testkit.Reply {
	return creditAs(finance(in), account, key, sekali.CreditRequest{AmountCents: cents, Reason: "Top-up"})
}

func creditAs(u testkit.User, account, key string, request sekali.CreditRequest) testkit.Reply {
	return testkit.Read(u.CreditWallet(context.Background(), account, &sekali.CreditWalletParams{IdempotencyKey: key}, request))
}

func transfer(from testkit.User, account, key string, cents int64) testkit.Reply {
	return send(from, key, sekali.TransferRequest{RecipientAccount: account, AmountCents: cents})
}

func send(from testkit.User, key string, request sekali.TransferRequest) testkit.Reply {
	return testkit.Read(from.CreateTransfer(context.Background(), &sekali.CreateTransferParams{IdempotencyKey: key}, request))
}

func balanceOrder() sekali.EnrollmentRequest {
	order := testkit.Order()
	order.PaymentMethod = &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeBalance}
	return order
}

func refund(in *testkit.Instance, enrollmentID, key string, cents int64) testkit.Reply {
	return finance(in).Refund(enrollmentID, key, sekali.RefundRequest{AmountCents: &cents})
}

func posted(t *testing.T, reply testkit.Reply) sekali.Posting {
	t.Helper()
	return testkit.Expect[sekali.Posting](t, reply, http.StatusCreated)
}

func requireTooLittle(t *testing.T, reply testkit.Reply) {
	t.Helper()
	problem := reply.Refused(t, http.StatusPaymentRequired, "insufficient_funds")
	require.EqualValues(t, "new_key", problem.Retry)
}
