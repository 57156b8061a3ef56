package xenditsim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/money"
)

func get(t *testing.T, s *Simulator, path string) (status int, body object) {
	r, w := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	r.SetBasicAuth(secretKey, "")
	r.Header.Set("Api-Version", apiVersion)
	s.ServeHTTP(w, r)
	require.NoError(t, json.Unmarshal(w.Body.Bytes(), &body))
	return w.Code, body
}

// read follows every page, and returns the rows with a summary of each.
func read(t *testing.T, s *Simulator, query string) (rows []object, summaries []string) {
	cursor := ""
	for range 10 {
		status, page := get(t, s, "/transactions?limit=2&"+query+cursor)
		require.Equal(t, http.StatusOK, status, page)
		for _, item := range page["data"].([]any) {
			r := item.(object)
			rows, cursor = append(rows, r), fmt.Sprint("&after_id=", r["id"])
			summaries = append(summaries, fmt.Sprintf("%.5s %v %v %v %v %v", r["created"].(string)[11:], r["type"], r["status"], r["cashflow"], r["amount"], r["net_amount"]))
		}
		if page["has_more"] == false {
			break
		}
	}
	return rows, summaries
}

func TestStatement(t *testing.T) {
	now := time.Date(2026, 3, 1, 1, 0, 0, 0, time.UTC)
	s := New(func() time.Time { return now })
	s.createSession(nil, []byte(`{"reference_id":"a","session_type":"PAY","mode":"PAYMENT_LINK","country":"ID","currency":"IDR","amount":150000}`))
	require.NoError(t, s.Deny("a"))
	require.NoError(t, s.Pay("a", sim.Payment{Channel: "card"}))
	now = now.Add(time.Hour)
	s.Faults.SlowRefunds.Store(true)
	require.NoError(t, s.RefundInDashboard("a", 50_000_00))
	require.NoError(t, s.Reverse("a"))
	require.NoError(t, s.WinDispute("a"))
	s.Withdraw(money.Rupiah(20_000))
	summary := func(query string) []string {
		_, summaries := read(t, s, query)
		return summaries
	}

	truth := []string{
		"02:00 WITHDRAWAL SUCCESS MONEY_OUT 20000 20000",
		"02:00 CHARGEBACK SUCCESS MONEY_IN 100000 100000",
		"02:00 CHARGEBACK SUCCESS MONEY_OUT 100000 100000",
		"02:00 REFUND PENDING MONEY_OUT 50000 50000",
		"01:00 PAYMENT SUCCESS MONEY_IN 150000 145172",
		"01:00 PAYMENT FAILED MONEY_IN 150000 150000",
	}
	assert.Equal(t, truth[4:], summary(""), "new rows lag")
	now = now.Add(ListLag)
	rows, summaries := read(t, s, "")
	require.Equal(t, truth, summaries)
	assert.Equal(t, 1+3, s.Faults.Calls(sim.OpStatement))
	assert.EqualValues(t, 4_828_00, s.FeeCents(sim.Charge, 150_000_00))
	assert.Equal(t, truth[3:5], summary("types=PAYMENT&types=REFUND&statuses=SUCCESS&statuses=PENDING"))
	assert.Equal(t, truth[:4], summary("created[gte]=2026-03-01T02:00:00Z&created[lte]=2026-03-01T02:00:00Z"))
	payment := rows[4]
	for path, r := range map[string]object{"/v1/disputes/": rows[2], "/v3/refunds/": rows[3]} {
		_, found := get(t, s, fmt.Sprint(path, r["product_id"]))
		assert.Equal(t, payment["product_id"], found["payment_id"], path)
	}
	status, _ := get(t, s, "/transactions?limit=51")
	assert.Equal(t, http.StatusBadRequest, status)

	s.Books.Omit("a", sim.Refund)
	s.Books.Misstate("a", sim.Charge, 100_000_00)
	s.Books.Shift("a", sim.Charge, -time.Minute)
	s.Books.Invent("a", sim.Refund, money.Rupiah(7_000))
	now = now.Add(ListLag)
	rows, summaries = read(t, s, "types=PAYMENT&types=REFUND&statuses=SUCCESS&statuses=PENDING")
	require.Equal(t, []string{"02:00 REFUND SUCCESS MONEY_OUT 7000 7000", "00:59 PAYMENT SUCCESS MONEY_IN 100000 96781"}, summaries)
	assert.Equal(t, payment["product_data"], rows[0]["product_data"])
	assert.True(t, strings.HasPrefix(rows[0]["reference_id"].(string), "a_"))
	assert.Equal(t, truth[4:5], summary(fmt.Sprint("reference_id=", payment["reference_id"])))

	s.Books.Mend()
	assert.Equal(t, truth, summary(""))
	s.ReverseWonChargebacks.Store(true)
	assert.Equal(t, []string{"02:00 CHARGEBACK REVERSED MONEY_OUT 100000 100000"}, summary("types=CHARGEBACK"))
}
