package midtranssim

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/money"
)

func TestExport(t *testing.T) {
	start := time.Date(2026, 3, 1, 1, 0, 0, 0, time.UTC)
	now := start
	s := New(func() time.Time { return now })
	for _, id := range []string{"refunded", "reversed", "expired"} {
		s.charge(call{body: fmt.Appendf(nil, `{"payment_type":"qris","transaction_details":{"order_id":%q,"gross_amount":150000}}`, id)})
	}
	now = now.Add(time.Hour)
	require.NoError(t, s.Pay("refunded", sim.Payment{}))
	require.NoError(t, s.RefundInDashboard("refunded", 50_000_00))
	require.NoError(t, s.Pay("reversed", sim.Payment{}))
	require.NoError(t, s.Reverse("reversed"))
	now = start.Add(25 * time.Hour)
	s.Webhooks.Take()
	export := func(until time.Time) (rows []string) {
		records, err := csv.NewReader(bytes.NewReader(s.Export(start, until))).ReadAll()
		require.NoError(t, err)
		for _, r := range records[1:] {
			rows = append(rows, fmt.Sprintf("%s %t", strings.Join(r[:6], ","), s.transactions[r[6]] != nil))
		}
		return rows
	}
	later := now.Add(time.Hour)

	truth := []string{
		"2026-03-01 09:00:00,refunded,qris,Refund,50000.00,partial_refund true",
		"2026-03-01 08:00:00,expired,qris,Payment,150000.00,expire true",
		"2026-03-01 08:00:00,reversed,qris,Payment,150000.00,deny true",
		"2026-03-01 08:00:00,refunded,qris,Payment,150000.00,settlement true",
	}
	assert.Equal(t, truth, export(later))
	assert.Equal(t, truth[1:], export(start.Add(time.Hour)))
	assert.Empty(t, s.Webhooks.Take())

	s.Books.Omit("expired", sim.Charge)
	s.Books.Omit("reversed", sim.Reversal)
	s.Books.Misstate("reversed", sim.Charge, 1_000_00)
	s.Books.Shift("refunded", sim.Refund, time.Minute)
	s.Books.Invent("refunded", sim.Reversal, money.Rupiah(100_000))
	s.Books.Invent("other", sim.Charge, money.Rupiah(7_000))
	assert.Equal(t, []string{
		"2026-03-02 09:00:00,other,credit_card,Payment,7000.00,settlement false",
		"2026-03-02 09:00:00,refunded,qris,Chargeback,100000.00,chargeback true",
		"2026-03-01 09:01:00,refunded,qris,Refund,50000.00,partial_refund true",
		"2026-03-01 08:00:00,reversed,qris,Payment,1000.00,settlement true",
		truth[3],
	}, export(later))

	s.Books.Mend()
	s.OneRowPerTransaction.Store(true)
	assert.Equal(t, []string{truth[1], truth[2], "2026-03-01 08:00:00,refunded,qris,Payment,150000.00,partial_refund true"}, export(later))
}
