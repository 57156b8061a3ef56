package payment

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/money"
)

func TestAPreviewSaysWhatARefundWouldDoAndChangesNothing(t *testing.T) {
	part := price.Cents / 5
	for name, c := range map[string]struct {
		receipts []string
		pending  int64
		cents    *int64
		want     int64
		goesBack bool
		refusal  fault.Code
	}{
		"all":                         {receipts: []string{"first"}, want: price.Cents, goesBack: true},
		"a part":                      {receipts: []string{"first"}, cents: &part, want: part},
		"the rest of one in flight":   {receipts: []string{"first"}, pending: part, want: price.Cents - part, goesBack: true},
		"a part beside one in flight": {receipts: []string{"first"}, pending: part, cents: &part, want: part},
		"a second payment":            {receipts: []string{"first", "second"}, want: price.Cents},
		"the first, after the second": {receipts: []string{"first", "second"}, pending: price.Cents, want: price.Cents, goesBack: true},
		"what is in flight":           {receipts: []string{"first"}, pending: part, cents: &price.Cents, refusal: fault.RefundExceedsPayment},
		"an unpaid order":             {refusal: fault.NotRefundable},
	} {
		build := func() Payment {
			p := Payment{Amount: price, Status: Pending}
			p.Charge.Gateway = "stripe"
			report := gateway.Report{Status: gateway.Pending}
			for _, id := range c.receipts {
				report.Status, report.Receipts = gateway.Paid, append(report.Receipts, gateway.Receipt{ID: id, Amount: price})
			}
			p.Apply(report, history.Stamp{})
			if c.pending > 0 {
				require.NoError(t, p.ReserveRefund(RefundOrder{ID: "earlier", AmountCents: &c.pending}, history.Stamp{}), name)
			}
			return p
		}
		p := build()

		preview, err := p.PreviewRefund(c.cents, time.Now())

		assert.Equal(t, build(), p, name)
		if assert.Equal(t, c.refusal, fault.CodeOf(err), name); err == nil {
			assert.Equal(t, RefundPreview{money.Money{Cents: c.want, Currency: price.Currency}, c.goesBack}, preview, name)
		}
	}
}
