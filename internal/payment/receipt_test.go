package payment

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/money"
)

func TestOnlyAWholeSecondPaymentOfThePriceCoversTheFirst(t *testing.T) {
	part := money.Rupiah(400)
	refund := func(receiptID string, amount money.Money) gateway.RefundReport {
		return gateway.RefundReport{ID: "refund of " + receiptID, ReceiptID: receiptID, Amount: amount, Status: gateway.RefundSucceeded}
	}
	for name, c := range map[string]struct {
		second    money.Money
		refunds   []gateway.RefundReport
		reversals []gateway.Receipt
		status    Status
		refundDue bool
	}{
		"first refunded":              {price, []gateway.RefundReport{refund("first", price)}, nil, Paid, false},
		"first refunded in part":      {price, []gateway.RefundReport{refund("first", part)}, nil, Paid, true},
		"first charged back":          {price, nil, []gateway.Receipt{{ID: "dispute", Of: "first"}}, Paid, false},
		"both refunded":               {price, []gateway.RefundReport{refund("first", price), refund("second", price)}, nil, Refunded, false},
		"second no longer whole":      {price, []gateway.RefundReport{refund("second", part), refund("first", price)}, nil, Refunded, true},
		"second of some other amount": {part, []gateway.RefundReport{refund("first", price)}, nil, Refunded, true},
	} {
		p := Payment{Amount: price, Status: Pending}
		report := gateway.Report{
			Status: gateway.Paid, Receipts: []gateway.Receipt{{ID: "first", Amount: price}, {ID: "second", Amount: c.second}},
			Refunds: c.refunds, Reversals: c.reversals,
		}
		p.Apply(report, history.Stamp{})
		p.Apply(report, history.Stamp{})

		assert.Equal(t, c.status, p.Status, name)
		assert.Equal(t, c.status != Paid, p.WentBackSince(Payment{}), name)
		assert.Equal(t, c.refundDue, p.Flags.Has(RefundDue), name)
		assert.Equal(t, "first", p.BoughtWith(), name)
	}
}
