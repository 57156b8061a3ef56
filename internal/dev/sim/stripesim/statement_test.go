package stripesim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/stripe/stripe-go/v86"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/money"
)

func send(s *Simulator, method, path string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer "+secretKey)
	s.ServeHTTP(w, r)
	return w
}

// read follows every page, and sums each row up as Stripe's own types decode it.
func read(t *testing.T, s *Simulator, query string) (rows []string) {
	cursor := ""
	for range 10 {
		w := send(s, http.MethodGet, "/v1/balance_transactions?limit=4&expand[]=data.source&expand[]=data.source.payment_intent"+query+cursor)
		require.Equal(t, http.StatusOK, w.Code, w.Body)
		var page stripe.BalanceTransactionList
		require.NoError(t, json.Unmarshal(w.Body.Bytes(), &page))
		for _, r := range page.Data {
			amount, in := int64(0), &stripe.PaymentIntent{}
			switch from := r.Source; {
			case from.Charge != nil:
				amount, in = from.Charge.Amount, from.Charge.PaymentIntent
			case from.Refund != nil:
				amount, in = from.Refund.Amount, from.Refund.PaymentIntent
			case from.Dispute != nil:
				amount, in = from.Dispute.Amount, from.Dispute.PaymentIntent
			}
			rows = append(rows, fmt.Sprintf("%d %s %s %d-%d=%d of %d for %q %t",
				r.Created, r.ReportingCategory, r.Currency, r.Amount, r.Fee, r.Net, amount, in.Metadata[referenceField], s.intents[in.ID] != nil))
			cursor = "&starting_after=" + r.ID
		}
		if !page.HasMore {
			break
		}
	}
	return rows
}

func TestStatement(t *testing.T) {
	now := time.Unix(100, 0)
	s := New(func() time.Time { return now })
	send(s, http.MethodPost, "/v1/payment_intents?amount=10000&currency=usd&payment_method=pm_card&confirm=true&metadata[sekali_reference]=a")
	now = time.Unix(200, 0)
	require.NoError(t, s.RefundInDashboard("a", 2500))
	require.NoError(t, s.ReturnRefunds("a"))
	now = time.Unix(300, 0)
	require.NoError(t, s.Reverse("a"))
	require.NoError(t, s.WinDispute("a"))
	s.Withdraw(money.Money{Cents: 900, Currency: "USD"})

	truth := []string{
		`300 payout usd -900-0=-900 of 0 for "" false`,
		`300 dispute_reversal usd 10000--1500=11500 of 10000 for "a" true`,
		`300 dispute usd -10000-1500=-11500 of 10000 for "a" true`,
		`200 refund_failure usd 2500-0=2500 of 2500 for "a" true`,
		`200 refund usd -2500-0=-2500 of 2500 for "a" true`,
		`100 charge usd 10000-290=9710 of 10000 for "a" true`,
	}
	assert.Equal(t, truth, read(t, s, ""))
	assert.Equal(t, 2, s.Faults.Calls(sim.OpStatement))
	assert.Equal(t, truth[3:5], read(t, s, "&created[gte]=200&created[lt]=300"))

	now = time.Unix(400, 0)
	s.Books.Misstate("a", sim.Charge, 2000)
	s.Books.Shift("a", sim.Charge, 400*time.Second)
	s.Books.Shift("a", sim.Refund, 400*time.Second)
	s.Books.Omit("a", sim.Refund)
	s.Books.Invent("a", sim.Refund, money.Money{Cents: 700, Currency: "USD"})
	s.Books.Invent("other", sim.Charge, money.Money{Cents: 1000, Currency: "USD"})
	assert.Equal(t, []string{
		`500 charge usd 2000-58=1942 of 2000 for "a" true`,
		`400 charge usd 1000-29=971 of 1000 for "other" false`,
		`400 refund usd -700-0=-700 of 700 for "a" true`,
	}, read(t, s, "&created[gte]=400"))

	s.Books.Mend()
	s.SettleIn("SGD", 1.3)
	assert.Equal(t, []string{`100 charge sgd 13000-377=12623 of 10000 for "a" true`}, read(t, s, "&created[lt]=200"))

	s.Faults.StatementForbidden.Store(true)
	assert.Equal(t, http.StatusForbidden, send(s, http.MethodGet, "/v1/balance_transactions").Code)
}
