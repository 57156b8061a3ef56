package stripesim

import (
	"net/http"
	"slices"

	"github.com/sekali-dev/sekali/internal/dev/sim"
)

const (
	defaultPageSize = 10
	maxPageSize     = 100
)

type refund struct {
	id, reference, status string
	amount, created       int64
}

func (r *refund) render(in *intent) object {
	o := object{
		"id": r.id, "object": "refund", "status": r.status, "amount": r.amount, "currency": in.currency,
		"created": r.created, "payment_intent": in.id, "metadata": metadata(r.reference),
	}
	if r.status == "failed" {
		o["failure_reason"] = "expired_or_canceled_card"
	}
	return o
}

type dispute struct {
	id, status   string
	amount       int64
	transactions []object
}

func (d *dispute) render(in *intent) object {
	return object{
		"id": d.id, "object": "dispute", "status": d.status, "amount": d.amount, "currency": in.currency,
		"payment_intent": in.id, "metadata": object{}, "balance_transactions": d.transactions,
	}
}

// refundable is what neither a refund nor a chargeback has claimed.
func (in *intent) refundable() int64 {
	left := in.received
	for _, r := range in.refunds {
		if r.status != "failed" {
			left -= r.amount
		}
	}
	if d := in.chargeback(); d != nil {
		left -= d.amount
	}
	return left
}

// chargeback is the dispute that holds the intent's money, if there is one.
func (in *intent) chargeback() *dispute {
	if i := slices.IndexFunc(in.disputes, func(d *dispute) bool { return d.status == "needs_response" }); i >= 0 {
		return in.disputes[i]
	}
	return nil
}

func (s *Simulator) createRefund(r *http.Request) reply {
	in := s.intents[r.Form.Get("payment_intent")]
	if in == nil {
		return invalidParam("payment_intent", "resource_missing", "No such payment intent.")
	}
	amount := in.refundable()
	if r.Form.Has("amount") {
		amount = number(r, "amount")
	}
	switch {
	case in.chargeback() != nil:
		return invalid("charge_disputed", "A charge that was charged back cannot be refunded.")
	case in.status == succeeded && in.refundable() == 0:
		return invalid("charge_already_refunded", "The charge has been refunded in full.")
	case amount < 1 || amount > in.refundable():
		return invalid("amount_too_large", "The amount is not within what is left of the charge.")
	}
	return success(s.refund(in, amount, r.Form.Get("metadata["+referenceField+"]")).render(in))
}

func (s *Simulator) refund(in *intent, amount int64, reference string) *refund {
	r := &refund{id: s.newID("re"), reference: reference, status: "pending", amount: amount, created: s.Now().Unix()}
	in.refunds = append(in.refunds, r)
	// The balance pays for a refund at once, also for one that is pending.
	s.book(sim.Refund, amount, source{id: r.id, intent: in, refund: r})
	if !s.Faults.SlowRefunds.Load() {
		r.status = succeeded
		s.journal(sim.Refund, in, amount)
	}
	s.emit("refund.created", r.render(in))
	return r
}

func (s *Simulator) listRefunds(r *http.Request) reply {
	return list(s, r, func(in *intent) []*refund { return in.refunds })
}

func (s *Simulator) listDisputes(r *http.Request) reply {
	if s.Faults.DisputesForbidden.Load() {
		return lacksPermission(r, "rak_dispute_read")
	}
	return list(s, r, func(in *intent) []*dispute { return in.disputes })
}

func pageSize(r *http.Request) int {
	if limit := number(r, "limit"); limit > 0 {
		return int(min(limit, maxPageSize))
	}
	return defaultPageSize
}

// list answers with one page of an intent's refunds or disputes, newest first.
func list[T interface{ render(*intent) object }](s *Simulator, r *http.Request, of func(*intent) []T) reply {
	if !r.Form.Has("payment_intent") {
		return emptyList(r)
	}
	in := s.intents[r.Form.Get("payment_intent")]
	if in == nil {
		return invalidParam("payment_intent", "resource_missing", "No such payment intent.")
	}
	data := []object{}
	for _, item := range slices.Backward(of(in)) {
		data = append(data, item.render(in))
	}
	data = data[slices.IndexFunc(data, func(o object) bool { return o["id"] == r.Form.Get("starting_after") })+1:]
	size := pageSize(r)
	return success(object{"object": "list", "url": r.URL.Path, "has_more": len(data) > size, "data": data[:min(size, len(data))]})
}
