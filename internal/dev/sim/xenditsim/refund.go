package xenditsim

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/money"
)

var refundReasons = []string{"REQUESTED_BY_CUSTOMER", "DUPLICATE", "FRAUDULENT", "CANCELLATION", "OTHERS"}

type refund struct {
	id, reference, status string
	payment               *payment
	amount                money.Money
	updated               time.Time
}

func (r *refund) view() object {
	view := object{
		"refund_id": r.id, "payment_id": r.payment.id, "reference_id": r.reference, "status": r.status,
		"amount": major(r.amount), "currency": r.amount.Currency, "updated": r.updated,
	}
	if r.status == "FAILED" {
		view["failure_code"] = "REFUND_FAILED"
	}
	return view
}

func (p *payment) refundable() int64 {
	cents := p.amount.Cents
	for _, r := range p.refunds {
		if r.status != "FAILED" {
			cents -= r.amount.Cents
		}
	}
	return cents
}

func (p *payment) byBankTransfer() bool { return strings.HasSuffix(p.order.channel, accountSuffix) }

func (s *Simulator) createRefund(_ *http.Request, body []byte) reply {
	var in struct {
		Reference string `json:"reference_id"`
		PaymentID string `json:"payment_id"`
		Reason    string `json:"reason"`
		Amount    *int64 `json:"amount"`
	}
	if json.Unmarshal(body, &in) != nil || in.Reference == "" || !slices.Contains(refundReasons, in.Reason) {
		return invalid("reference_id, payment_id and a listed reason are required.")
	}
	p := s.payments[in.PaymentID]
	if p == nil || p.failureCode != "" {
		return notFound
	}
	cents := p.refundable()
	if in.Amount != nil {
		cents = money.Rupiah(*in.Amount).Cents
	}
	switch {
	case p.byBankTransfer():
		return failure(http.StatusBadRequest, "REFUND_NOT_SUPPORTED", "The channel has no refunds.")
	case cents <= 0 || cents > p.refundable():
		return failure(http.StatusBadRequest, "REFUND_AMOUNT_EXCEEDED", "The amount is not within what is left.")
	}
	return reply{http.StatusOK, s.startRefund(p, in.Reference, cents).view()}
}

func (s *Simulator) startRefund(p *payment, reference string, cents int64) *refund {
	r := &refund{
		id: s.newID("rfd"), reference: reference, status: "PENDING", payment: p,
		amount: money.Money{Cents: cents, Currency: p.amount.Currency}, updated: s.Now().UTC(),
	}
	s.refunds[r.id], p.refunds = r, append(p.refunds, r)
	if failing := s.FailRefunds.Load(); failing || !s.Faults.SlowRefunds.Load() {
		s.finishRefund(r, !failing)
	}
	return r
}

func (s *Simulator) finishRefund(r *refund, succeed bool) {
	r.status, r.updated = "FAILED", s.Now().UTC()
	if succeed {
		r.status = "SUCCEEDED"
		s.Journal.Add(sim.Entry{Kind: sim.Refund, Reference: r.payment.order.reference, Amount: r.amount, At: r.updated})
	}
	s.notify("refund."+strings.ToLower(r.status), r.view())
}

func (s *Simulator) getRefund(r *http.Request, _ []byte) reply {
	if found := s.refunds[r.PathValue("id")]; found != nil {
		return reply{http.StatusOK, found.view()}
	}
	return notFound
}
