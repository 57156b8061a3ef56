// Package audit tests the audit on records that real requests made.
package audit

import (
	"io"
	"net/http"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/audit"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	price int64 = testkit.Price
	part        = price / 5
	code        = "HEMAT50"
)

// shop is one instance that sells testkit.CourseID.
type shop struct {
	*testkit.World
	t     *testing.T
	api   *testkit.Instance
	admin testkit.User
	// db is the audit's own connection: unlike an instance, it may scan collections.
	db *mongodb.DB
}

func open(t *testing.T, w *testkit.World, options ...testkit.Option) shop {
	t.Helper()
	api := w.Start(options...)
	terms := testkit.Terms()
	terms.Seats = new(int64(10_000))
	api.Sell(testkit.CourseID, terms)
	db, err := mongodb.Connect(t.Context(), w.Settings()["SEKALI_MONGODB_URI"], w.DB.Name())
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return shop{w, t, api, api.As("admin-1", "admin"), db}
}

func (s shop) tryAudit(providers *audit.Providers) (lines []string, counts audit.Counts, err error) {
	counts, err = audit.Run(s.t.Context(), audit.Config{
		DB: s.db, Schema: app.Schema, Now: s.Clock.Now, Progress: io.Discard, Providers: providers,
		Found: func(d audit.Discrepancy) { lines = append(lines, d.String()) },
	})
	return lines, counts, err
}

func (s shop) audit(providers *audit.Providers) ([]string, audit.Counts) {
	s.t.Helper()
	lines, counts, err := s.tryAudit(providers)
	require.NoError(s.t, err)
	require.Len(s.t, lines, counts.Discrepancies)
	return lines, counts
}

func (s shop) requireClean(providers *audit.Providers) audit.Counts {
	s.t.Helper()
	lines, counts := s.audit(providers)
	require.Empty(s.t, lines)
	return counts
}

// keep returns what puts a collection back as it is now.
func (s shop) keep(collection string) (restore func()) {
	documents := s.Documents(collection)
	return func() {
		_, err := s.DB.Collection(collection).DeleteMany(s.t.Context(), bson.M{})
		require.NoError(s.t, err)
		if len(documents) > 0 {
			_, err = s.DB.Collection(collection).InsertMany(s.t.Context(), documents)
			require.NoError(s.t, err)
		}
	}
}

// hashes has the server's digest of each collection.
func (s shop) hashes() map[string]string {
	var reply struct{ Collections map[string]string }
	require.NoError(s.t, s.DB.RunCommand(s.t.Context(), bson.M{"dbHash": 1}).Decode(&reply))
	require.NotEmpty(s.t, reply.Collections)
	return reply.Collections
}

func (s shop) issueVoucher() {
	request := sekali.VoucherRequest{Code: new(code), PercentOff: new(int64(50)), MaxUses: new(int64(9000)), MaxUsesPerLearner: new(int64(900))}
	reply := testkit.Read(s.admin.IssueVoucher(s.t.Context(), &sekali.IssueVoucherParams{IdempotencyKey: uuid.NewString()}, request))
	require.Equal(s.t, http.StatusCreated, reply.Status, reply)
}

// fund opens the user's wallet with that much in it, and returns its account.
func (s shop) fund(u testkit.User, cents int64) string {
	account := testkit.OK[sekali.Wallet](s.t, testkit.Read(u.GetWallet(s.t.Context()))).Account
	reply := testkit.Read(s.admin.CreditWallet(s.t.Context(), account,
		&sekali.CreditWalletParams{IdempotencyKey: uuid.NewString()}, sekali.CreditRequest{AmountCents: cents, Reason: "Top-up"}))
	require.Equal(s.t, http.StatusCreated, reply.Status, reply)
	return account
}

func (s shop) transfer(from testkit.User, account string, cents int64) testkit.Reply {
	return testkit.Read(from.CreateTransfer(s.t.Context(),
		&sekali.CreateTransferParams{IdempotencyKey: uuid.NewString()}, sekali.TransferRequest{RecipientAccount: account, AmountCents: cents}))
}

func (s shop) refund(id string, cents int64) testkit.Reply {
	return s.admin.Refund(id, uuid.NewString(), sekali.RefundRequest{AmountCents: &cents})
}

func byBalance() sekali.EnrollmentRequest {
	order := testkit.Order()
	order.PaymentMethod = &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeBalance}
	return order
}

func halved(order sekali.EnrollmentRequest) sekali.EnrollmentRequest {
	order.VoucherCode, order.AmountCents = new(code), price/2
	return order
}
