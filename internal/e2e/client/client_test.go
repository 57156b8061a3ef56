// Package client_test runs the Go client's retry rules against the real server.
package client_test

import (
	"context"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/wallet"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const learner = "learner-1"

// network carries the client's requests to a real instance, and notes each status.
type network struct {
	*testkit.World
	instance *testkit.Instance
	client   *sekali.Client
	token    string
	statuses []int
	// carry may step in around the nth send, counted from 1. Its error loses the reply.
	carry func(n int, send func()) error
}

func connect(t *testing.T) *network {
	t.Parallel()
	n := &network{World: testkit.New(t)}
	n.instance = n.Start()
	n.instance.Sell(testkit.CourseID, testkit.Terms())

	var err error
	n.client, err = sekali.NewClient(n.instance.URL, sekali.WithHTTPClient(n), sekali.WithRetries(sekali.RetryConfig{
		Token: func(_ context.Context, refresh bool) (string, error) {
			if refresh || n.token == "" {
				n.token = testkit.Tokens.Mint(learner, time.Now().Add(time.Hour))
			}
			return n.token, nil
		},
	}))
	require.NoError(t, err)
	return n
}

func (n *network) Do(request *http.Request) (response *http.Response, err error) {
	lost := n.carry(len(n.statuses)+1, func() {
		if response, err = n.instance.WithToken("").Client.Client.Do(request); err == nil {
			n.statuses = append(n.statuses, response.StatusCode)
		}
	})
	if err == nil && lost != nil {
		_ = response.Body.Close()
		return nil, lost
	}
	return response, err
}

func loseFirst(n int, send func()) error {
	if send(); n == 1 {
		return io.EOF
	}
	return nil
}

func TestALostReplyGivesOneCharge(t *testing.T) {
	n := connect(t)
	n.carry = loseFirst
	reply := testkit.Read(n.client.EnrollLearner(t.Context(), nil, testkit.Order()))
	reply.Paid(t)
	require.True(t, reply.Replayed())
	require.Equal(t, []int{201, 201}, n.statuses)
	require.Equal(t, 1, n.Provider.Charges())
}

func TestATokenThatExpiresBetweenRetriesGivesOneCharge(t *testing.T) {
	n := connect(t)
	n.carry = func(attempt int, send func()) error {
		if attempt == 1 {
			// Tokens are judged by the wall clock, so the cached one is aged by hand.
			n.token = testkit.Tokens.Mint(learner, time.Now().Add(-time.Hour))
		}
		return loseFirst(attempt, send)
	}
	testkit.Read(n.client.EnrollLearner(t.Context(), nil, testkit.Order())).Paid(t)
	require.Equal(t, []int{201, 401, 201}, n.statuses)
	require.Equal(t, 1, n.Provider.Charges())
}

func TestA409ThenAReplayGivesOneTransfer(t *testing.T) {
	n := connect(t)
	ctx := t.Context()
	walletOf := func(owner string) sekali.Wallet {
		return testkit.OK[sekali.Wallet](t, testkit.Read(n.instance.As(owner).GetWallet(ctx)))
	}
	testkit.Expect[sekali.Posting](t, testkit.Read(n.instance.As("finance-1", "finance").CreditWallet(ctx, walletOf(learner).Account,
		&sekali.CreditWalletParams{IdempotencyKey: sekali.NewKey()}, sekali.CreditRequest{AmountCents: 10_000, Reason: "Top-up"})), http.StatusCreated)
	params := &sekali.CreateTransferParams{IdempotencyKey: sekali.NewKey()}
	order := sekali.TransferRequest{RecipientAccount: walletOf("learner-2").Account, AmountCents: 100}
	twin := wallet.TransferRequest{
		Caller:           idempotency.Caller{Owner: learner, Key: idempotency.Key(params.IdempotencyKey)},
		RecipientAccount: order.RecipientAccount,
		AmountCents:      order.AmountCents,
	}

	// The first send meets a twin's lock, and the twin finishes before the second.
	var original sekali.Posting
	n.carry = func(attempt int, send func()) error {
		if attempt > 1 {
			send()
			return nil
		}
		_, _, err := n.instance.App.Guard.Do(ctx, twin.Caller, twin.Fingerprint(), func() idempotency.Response {
			send()
			return idempotency.Response{}
		})
		require.NoError(t, err)
		original = testkit.Expect[sekali.Posting](t, testkit.Read(n.instance.As(learner).CreateTransfer(ctx, params, order)), http.StatusCreated)
		return nil
	}
	reply := testkit.Read(n.client.CreateTransfer(ctx, params, order))
	require.Equal(t, original, testkit.Expect[sekali.Posting](t, reply, http.StatusCreated))
	require.True(t, reply.Replayed())
	require.Equal(t, []int{409, 201}, n.statuses)
	require.EqualValues(t, 100, walletOf("learner-2").BalanceCents)
}

func TestAPendingPaymentIsPolledToPaid(t *testing.T) {
	n := connect(t)
	var pending sekali.Enrollment
	n.carry = func(attempt int, send func()) error {
		if attempt == 3 {
			n.Provider.PayPending()
			testkit.OK[sekali.Enrollment](t, n.instance.As(learner).Recheck(pending.ID))
		}
		send()
		return nil
	}
	pending = testkit.Read(n.client.EnrollLearner(t.Context(), nil, testkit.QRISOrder())).Pending(t)
	paid, err := sekali.AwaitEnrollment(t.Context(), n.client, pending.ID)
	require.NoError(t, err)
	require.Equal(t, sekali.PaymentStatusPaid, paid.PaymentStatus)
	require.Equal(t, []int{202, 200, 200}, n.statuses)
	require.Equal(t, 1, n.Provider.Charges())
}

func TestPayingAnotherWayOutlastsALostReplyAndASecondKey(t *testing.T) {
	n := connect(t)
	n.carry = loseFirst
	old := n.instance.As(learner).Enroll(testkit.QRISOrder()).Pending(t)
	paid, err := sekali.PayAnotherWay(t.Context(), n.client, old, testkit.Order())
	require.NoError(t, err)
	require.Equal(t, sekali.PaymentStatusPaid, paid.PaymentStatus)
	require.Equal(t, &old.ID, paid.Replaces)

	again, err := sekali.PayAnotherWay(t.Context(), n.client, old, testkit.Order())
	require.NoError(t, err)
	require.Equal(t, paid.ID, again.ID)
	require.Equal(t, []int{201, 201, 409, 200}, n.statuses)
	n.Provider.PayPending()
	require.Len(t, n.Provider.Collected(), 1)
}

func TestPayingAnotherWayFindsAnOrderThatWasPaid(t *testing.T) {
	n := connect(t)
	n.carry = loseFirst
	old := n.instance.As(learner).Enroll(testkit.QRISOrder()).Pending(t)
	n.Provider.PayPending()
	paid, err := sekali.PayAnotherWay(t.Context(), n.client, old, testkit.Order())
	require.NoError(t, err)
	require.Equal(t, old.ID, paid.ID)
	require.Equal(t, sekali.PaymentStatusPaid, paid.PaymentStatus)
	require.Len(t, n.Provider.Collected(), 1)
}

func TestTheClientWritesAmountsAsTheServerDoes(t *testing.T) {
	for _, code := range []string{"IDR", "USD", "SGD", "EUR", "JPY", "KWD"} {
		for _, cents := range []int64{0, 1, 150, -25_000_000, 1_000_000_000_000} {
			got, err := sekali.FormatAmount(cents, code)
			require.NoError(t, err)
			require.Equal(t, money.Money{Cents: cents, Currency: code}.String(), got)
		}
	}
}
