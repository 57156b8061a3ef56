package xenditsim

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/money"
)

// payment is one attempt to pay an order. It failed if it has a failureCode.
type payment struct {
	id, requestID, reference string
	channel, failureCode     string
	order                    *order
	amount                   money.Money
	at                       time.Time
	refunds                  []*refund
	disputes                 []*dispute
}

func (p *payment) view() object {
	view := object{
		"payment_id": p.id, "payment_request_id": p.requestID, "reference_id": p.reference,
		"currency": p.amount.Currency, "request_amount": major(p.order.amount), "created": p.at, "channel_code": p.channel,
	}
	if p.failureCode != "" {
		view["status"], view["failure_code"] = "FAILED", p.failureCode
		return view
	}
	view["status"] = "SUCCEEDED"
	view["captures"] = []object{{"capture_id": "cptr-" + p.id, "capture_amount": major(p.amount), "capture_timestamp": p.at}}
	return view
}

// attempt records a payment. A session makes a request for each attempt, and
// nothing promises that this has the session's reference, so here it does not.
func (s *Simulator) attempt(o *order, amount money.Money, channel, failureCode string) *payment {
	p := &payment{id: s.newID("py"), order: o, amount: amount, channel: channel, failureCode: failureCode, at: s.Now().UTC()}
	request := o
	if o.isSession() {
		request = &order{id: s.newID("pr"), reference: o.reference + "_" + rand.Text(), channel: channel, amount: o.amount, status: "REQUIRES_ACTION"}
		if !o.isOpen() && len(o.collected) == 0 {
			request.status = "EXPIRED"
		}
		s.orders[request.id] = request
	}
	p.requestID, p.reference = request.id, request.reference
	s.payments[p.id] = p
	s.bookPayment(p)
	status, event := "SUCCEEDED", "payment.capture"
	if failureCode != "" {
		status, event = "FAILED", "payment.failure"
	}
	if request.isOpen() {
		request.paymentID, request.failureCode = p.id, failureCode
		s.end(request, status)
	}
	s.notify(event, p.view())
	return p
}

func (s *Simulator) deny(o *order, code string) {
	s.attempt(o, o.amount, cmp.Or(o.channel, qris), code)
}

func (s *Simulator) collect(o *order, amount money.Money, channel string) {
	p := s.attempt(o, amount, channel, "")
	o.collected, o.requestID = append(o.collected, p), cmp.Or(o.requestID, p.requestID)
	s.Journal.Add(sim.Entry{Kind: sim.Charge, Reference: o.reference, Amount: amount, At: p.at})
	if o.isSession() && o.isOpen() {
		o.paymentID = p.id
		s.end(o, "COMPLETED")
		s.notify("payment_session.completed", o.view())
	}
}

func (s *Simulator) getPayment(r *http.Request, _ []byte) reply {
	if p := s.payments[r.PathValue("id")]; p != nil {
		return reply{http.StatusOK, p.view()}
	}
	return notFound
}
