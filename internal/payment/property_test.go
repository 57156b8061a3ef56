package payment

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/money"
)

// story is one payment's life at a provider, and what Sekali has heard of it.
type story struct {
	t      *testing.T
	random *rand.Rand
	p      Payment
	now    time.Time

	// truth is the provider's present state, and net its effect on the merchant.
	truth gateway.Report
	net   int64
	// inFlight are replies and webhooks, each true when it was made.
	inFlight []gateway.Report
}

var price = money.Rupiah(1000)

func (s *story) at() history.Stamp { return history.Stamp{Time: s.now, By: history.Provider} }

func (s *story) snapshot() gateway.Report {
	report := s.truth
	report.Receipts, report.Refunds, report.Reversals = slices.Clone(report.Receipts), slices.Clone(report.Refunds), slices.Clone(report.Reversals)
	return report
}

// left is what the provider would still refund of a receipt.
func (s *story) left(receipt gateway.Receipt) int64 {
	cents := receipt.Amount.Cents
	for _, r := range s.truth.Refunds {
		if r.ReceiptID == receipt.ID && r.Status != gateway.RefundFailed {
			cents -= r.Amount.Cents
		}
	}
	return cents
}

func (s *story) pay() {
	amount, ordered := price, money.Money{}
	switch s.random.IntN(6) {
	case 0:
		amount = money.Rupiah(400)
	case 1:
		amount, ordered = money.Rupiah([]int64{800, 1200}[s.random.IntN(2)]), price
	}
	if len(s.truth.Receipts) < 3 {
		s.truth.Status = gateway.Paid
		s.truth.Receipts = append(s.truth.Receipts, gateway.Receipt{ID: fmt.Sprint("pay-", len(s.truth.Receipts)), Amount: amount, Ordered: ordered})
		s.net += amount.Cents
	}
}

func (s *story) endUnpaid() {
	if s.truth.Status == gateway.Pending {
		s.truth.Status = []gateway.Status{gateway.Closed, gateway.Declined}[s.random.IntN(2)]
	}
}

func (s *story) expireHere() { s.p.close(s.at()) }

func (s *story) providerRefunds(receiptID, reference string, amount money.Money) gateway.RefundReport {
	i := slices.IndexFunc(s.truth.Receipts, func(r gateway.Receipt) bool { return r.ID == receiptID })
	if amount.Cents > s.left(s.truth.Receipts[i]) {
		return gateway.RefundReport{Status: gateway.RefundFailed, Reference: reference}
	}
	refund := gateway.RefundReport{
		Status: gateway.RefundPending, ID: fmt.Sprint("refund-", len(s.truth.Refunds)),
		Reference: reference, ReceiptID: receiptID, Amount: amount,
	}
	s.truth.Refunds = append(s.truth.Refunds, refund)
	return refund
}

func (s *story) askRefund() {
	receiptID, amount, err := s.p.planRefund(new(int64(1+s.random.IntN(5)) * 200 * money.CentsPerRupiah))
	if err != nil {
		return
	}
	id := fmt.Sprint("ours-", s.now.Unix())
	s.p.Refunds = append(s.p.Refunds, Refund{ID: id, Reference: id, ReceiptID: receiptID, Amount: amount, Status: gateway.RefundPending})
	require.GreaterOrEqual(s.t, s.p.refundable(receiptID), int64(0), "a refund was accepted beyond what was paid")
	// A reply may be lost, unless it is a refusal, which nothing would repeat.
	if reply := s.providerRefunds(receiptID, id, amount); reply.ID == "" || s.random.IntN(2) == 0 {
		s.p.ApplyRefund(reply, s.at())
	}
}

func (s *story) refundInDashboard() {
	if n := len(s.truth.Receipts); n > 0 {
		s.providerRefunds(s.truth.Receipts[s.random.IntN(n)].ID, "", money.Rupiah(200))
	}
}

func (s *story) advanceRefund() {
	if len(s.truth.Refunds) == 0 {
		return
	}
	r := &s.truth.Refunds[s.random.IntN(len(s.truth.Refunds))]
	switch fails := s.random.IntN(5) == 0; {
	case r.Status == gateway.RefundPending && !fails:
		r.Status, s.net = gateway.RefundSucceeded, s.net-r.Amount.Cents
	case r.Status == gateway.RefundSucceeded && fails:
		r.Status, s.net = gateway.RefundFailed, s.net+r.Amount.Cents
	case fails:
		r.Status = gateway.RefundFailed
	}
}

func (s *story) chargeBack() {
	if len(s.truth.Receipts) > 0 && len(s.truth.Reversals) == 0 && s.random.IntN(3) == 0 {
		s.truth.Reversals = []gateway.Receipt{{ID: "dispute", Amount: s.truth.Receipts[0].Amount}}
		s.net -= s.truth.Receipts[0].Amount.Cents
	}
}

func (s *story) send() { s.inFlight = append(s.inFlight, s.snapshot()) }

// deliver leaves the report in flight, so that it can arrive again, ever staler.
func (s *story) deliver() {
	if len(s.inFlight) > 0 {
		s.hear(s.inFlight[s.random.IntN(len(s.inFlight))])
	}
}

func (s *story) hear(report gateway.Report) {
	before := slices.Clone(s.p.Movements)
	s.p.Apply(report, s.at())
	require.True(s.t, slices.Equal(before, s.p.Movements[:len(before)]), "a movement was edited")
	again := s.p.Clone()
	again.Apply(report, s.at())
	require.Equal(s.t, s.p, again, "a repeated report changed something")
	if s.p.Status == Paid || s.p.Status == PartiallyRefunded {
		require.Positive(s.t, s.p.kept(s.p.Charge.PaidWith), "paid without money")
	}
}

func TestNoOrderOfNewsLosesMoneyOrCountsItTwice(t *testing.T) {
	reached := map[Status]bool{}
	for seed := range uint64(600) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &story{
				t: t, random: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1_800_000_000, 0),
				p:     Payment{Amount: price, Status: Pending},
				truth: gateway.Report{Status: gateway.Pending, ProviderID: "order"},
			}
			acts := []func(){
				s.pay, s.endUnpaid, s.expireHere, s.askRefund, s.askRefund, s.refundInDashboard, s.advanceRefund,
				s.advanceRefund, s.advanceRefund, s.chargeBack, s.send, s.send, s.send, s.deliver, s.deliver, s.deliver,
			}
			for range 5 + s.random.IntN(60) {
				s.now = s.now.Add(time.Second)
				acts[s.random.IntN(len(acts))]()
			}
			// Polling ends with the truth, and a stale webhook may still follow it.
			s.hear(s.snapshot())
			s.deliver()

			var net int64
			for _, m := range s.p.Movements {
				net += m.Amount.Cents
			}
			require.Equal(t, s.net, net, "the records and the provider disagree")
			require.Len(t, s.p.receipts(), len(s.truth.Receipts))
			for _, refund := range s.truth.Refunds {
				ours := slices.DeleteFunc(slices.Clone(s.p.Refunds), func(r Refund) bool { return r.ProviderID != refund.ID })
				require.Len(t, ours, 1)
				require.Equal(t, refund.Status, ours[0].Status)
			}
			if s.p.keepsSurplus() {
				require.NotEmpty(t, s.p.Flags, "money that bought nothing is not flagged")
			}
			reached[s.p.Status] = true
		})
	}
	require.Len(t, reached, 7, "the stories reach every status but cancelled")
}

func TestAFullRefundCountsThoughTheSameReportUndoesPartOfIt(t *testing.T) {
	half := money.Money{Cents: price.Cents / 2, Currency: price.Currency}
	refund := func(id string, status gateway.RefundStatus) gateway.RefundReport {
		return gateway.RefundReport{ID: id, Status: status, Amount: half}
	}
	paid := gateway.Report{Status: gateway.Paid, Receipts: []gateway.Receipt{{ID: "pay", Amount: price}}}
	p := Payment{Amount: price, Status: Pending}
	paid.Refunds = []gateway.RefundReport{refund("first", gateway.RefundSucceeded)}
	p.Apply(paid, history.Stamp{})
	require.False(t, p.WentBackSince(Payment{}))
	before := p.Clone()

	paid.Refunds = []gateway.RefundReport{refund("second", gateway.RefundSucceeded), refund("first", gateway.RefundFailed)}
	p.Apply(paid, history.Stamp{})

	require.Equal(t, PartiallyRefunded, p.Status)
	require.True(t, p.WentBackSince(before))
}
