package reconcile

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/payment"
)

// These are shapes of a statement that no simulator gives.
func TestLinesWithoutUsableIDs(t *testing.T) {
	january := calendar.Period{From: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), Until: time.Date(2027, 2, 1, 0, 0, 0, 0, time.UTC)}
	during, before := january.From.AddDate(0, 0, 14), january.From.AddDate(0, 0, -14)
	out := func(kind payment.MovementKind, rupiah int64, at time.Time) payment.Movement {
		return payment.Movement{Kind: kind, ID: "out", ReceiptID: "tx", Amount: money.Rupiah(-rupiah), At: at}
	}
	line := func(kind gateway.LineKind, rupiah int64) gateway.Line {
		return gateway.Line{Kind: kind, PaymentID: "tx", Amount: money.Rupiah(rupiah)}
	}
	partlyGone := gateway.Line{Kind: gateway.LinePayment, Fate: gateway.PartlyGone, ID: "tx", SumID: "tx", PaymentID: "tx", Amount: money.Rupiah(50)}

	for name, c := range map[string]struct {
		recorded payment.Movement
		lines    []gateway.Line
		want     []verdict
	}{
		"two chargebacks that were recorded as their total": {
			out(payment.KindReversal, 250, during), []gateway.Line{line(gateway.LineReversal, 50), line(gateway.LineReversal, 200)}, []verdict{agreed, agreed},
		},
		"two that do not add up to it": {
			out(payment.KindReversal, 250, during), []gateway.Line{line(gateway.LineReversal, 50), line(gateway.LineReversal, 100)}, []verdict{differs, lacking},
		},
		"a chargeback that was recorded as a refund": {
			out(payment.KindRefund, 50, during), []gateway.Line{line(gateway.LineReversal, 50)}, []verdict{agreed},
		},
		"a refund like one of an earlier month": {
			out(payment.KindRefund, 50, before), []gateway.Line{line(gateway.LineRefund, 50)}, []verdict{lacking},
		},
		"a wrong amount does not take the right one's sum": {
			out(payment.KindRefund, 50, during), []gateway.Line{line(gateway.LineRefund, 60), line(gateway.LineRefund, 50)}, []verdict{lacking, agreed},
		},
		"a refund in a row that calls itself a payment": {
			out(payment.KindRefund, 50, during), []gateway.Line{partlyGone}, []verdict{agreed},
		},
	} {
		paid := payment.Movement{Kind: payment.KindPayment, ID: "tx", ReceiptID: "tx", Amount: money.Rupiah(250), At: before}
		p := payment.Payment{CreatedAt: before, Movements: []payment.Movement{paid, c.recorded}}
		window := func(m payment.Movement) calendar.Period { return listingWindow(p, m, false, false) }

		var got []verdict
		for _, pr := range (pairing{Payment: p, period: january, window: window, asked: true}).pairUp(c.lines) {
			got = append(got, pr.verdict)
		}

		assert.Equal(t, c.want, got, name)
	}
}
