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

const (
	notSupported   = "REFUND_NOT_SUPPORTED"
	amountExceeded = "REFUND_AMOUNT_EXCEEDED"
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
	for _, d := range p.disputes {
		cents -= d.amount.Cents - d.returnedCents
	}
	return cents
}

// refundRefusal is the error code that a refund would meet, if any.
func (s *Simulator) refundRefusal(p *payment, cents int64) string {
	switch rules := channels[p.channel]; {
	case cents <= 0 || cents > p.refundable():
		return amountExceeded
	case rules.refundDays == 0:
		return notSupported
	case s.Now().After(p.at.AddDate(0, 0, rules.refundDays)):
		return "INELIGIBLE_TRANSACTION_STATUS"
	case cents < p.amount.Cents && !rules.partialRefunds:
		return "PARTIAL_REFUND_NOT_SUPPORTED"
	}
	return ""
}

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
	if code := s.refundRefusal(p, cents); code != "" {
		return failure(http.StatusBadRequest, code, "The payment does not allow this refund.")
	}
	return reply{http.StatusOK, s.startRefund(p, in.Reference, cents).view()}
}

func (s *Simulator) startRefund(p *payment, reference string, cents int64) *refund {
	r := &refund{
		id: s.newID("rfd"), reference: reference, status: "PENDING", payment: p,
		amount: money.Money{Cents: cents, Currency: p.amount.Currency}, updated: s.Now().UTC(),
	}
	s.refunds[r.id], p.refunds = r, append(p.refunds, r)
	s.bookAgainst(p, sim.Refund, r.amount, &transaction{productID: r.id, reference: reference, refund: r})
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
	event := r.view()
	if r.payment.channel == directDebit {
		// As in Xendit's sample: other ids, and no payment request.
		event["id"], event["payment_id"] = r.id, s.newID("ddpy")
		delete(event, "refund_id")
	}
	s.notify("refund."+strings.ToLower(r.status), event)
}

// listRefunds answers with a bare array.
func (s *Simulator) listRefunds(r *http.Request, _ []byte) reply {
	p := s.payments[r.URL.Query().Get("payment_id")]
	if p == nil {
		return notFound
	}
	if channels[p.channel].refundDays == 0 {
		return failure(http.StatusBadRequest, notSupported, "The channel has no refunds.")
	}
	list := []object{}
	for _, made := range p.refunds {
		list = append(list, made.view())
	}
	return reply{http.StatusOK, list}
}

func (s *Simulator) getRefund(r *http.Request, _ []byte) reply {
	if found := s.refunds[r.PathValue("id")]; found != nil {
		return reply{http.StatusOK, found.view()}
	}
	return notFound
}
