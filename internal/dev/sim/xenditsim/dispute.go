package xenditsim

import (
	"net/http"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/money"
)

const actionRequired = "ACTION_REQUIRED"

var restricted = failure(http.StatusForbidden, "RESTRICTED_ACCESS", "This business may not read disputes.")

// dispute takes its amount from the balance as soon as it is raised.
type dispute struct {
	id, status       string
	payment          *payment
	amount           money.Money
	returnedCents    int64
	created, updated time.Time
}

func (d *dispute) view() object {
	amount := object{"initial": major(d.amount).String(), "terminal": nil}
	switch d.status {
	case "WON":
		amount["terminal"] = major(d.returned()).String()
	case "LOST":
		amount["terminal"] = major(money.Money{Cents: d.amount.Cents - d.returnedCents, Currency: d.amount.Currency}).String()
	}
	return object{
		"id": d.id, "status": d.status, "channel_code": d.payment.channel, "currency": d.amount.Currency, "amount": amount,
		"payment_id": d.payment.id, "reference_id": d.payment.reference, "created_at": d.created, "updated_at": d.updated,
	}
}

func (d *dispute) returned() money.Money {
	return money.Money{Cents: d.returnedCents, Currency: d.amount.Currency}
}

// Reverse implements sim.Provider, as a dispute of all that was not refunded. Only
// cards and QRIS have disputes in the API.
func (s *Simulator) Reverse(reference string) error {
	return s.actOnPaid(reference, func(p *payment) error {
		if p.channel != cards && p.channel != qris {
			return sim.ErrUnsupported
		}
		if p.refundable() <= 0 {
			return sim.ErrWrongState
		}
		d := &dispute{id: s.newID("mi-dspt"), payment: p, amount: money.Money{Cents: p.refundable(), Currency: p.amount.Currency}, created: s.Now().UTC()}
		s.disputes[d.id], p.disputes = d, append(p.disputes, d)
		s.bookDispute(d, sim.Reversal, d.amount)
		s.Journal.Add(sim.Entry{Kind: sim.Reversal, Reference: p.order.reference, Amount: d.amount, At: d.created})
		s.moveDispute(d, actionRequired)
		return nil
	})
}

// WinDispute brings back what Reverse took.
func (s *Simulator) WinDispute(reference string) error {
	return s.endDispute(reference, "WON", func(d *dispute) int64 { return d.amount.Cents })
}

// LoseDispute ends a dispute against the merchant, who gets only so much back.
func (s *Simulator) LoseDispute(reference string, returnedCents int64) error {
	return s.endDispute(reference, "LOST", func(*dispute) int64 { return returnedCents })
}

func (s *Simulator) endDispute(reference, status string, returned func(*dispute) int64) error {
	return s.actOnPaid(reference, func(p *payment) error {
		for _, d := range p.disputes {
			if d.status != actionRequired {
				continue
			}
			if d.returnedCents = returned(d); d.returnedCents > 0 {
				s.bookDispute(d, sim.Reinstatement, d.returned())
				s.Journal.Add(sim.Entry{Kind: sim.Reinstatement, Reference: p.order.reference, Amount: d.returned(), At: s.Now().UTC()})
			}
			s.moveDispute(d, status)
			return nil
		}
		return sim.ErrWrongState
	})
}

func (s *Simulator) bookDispute(d *dispute, kind sim.Kind, amount money.Money) {
	s.bookAgainst(d.payment, kind, amount, &transaction{productID: d.id, reference: d.payment.reference, dispute: d})
}

// moveDispute sends a flat event: the dispute's fields stand beside its name.
func (s *Simulator) moveDispute(d *dispute, status string) {
	d.status, d.updated = status, s.Now().UTC()
	event := d.view()
	event["event"] = "dispute." + strings.ToLower(status)
	s.send(event)
}

func (s *Simulator) getDispute(r *http.Request, _ []byte) reply {
	if s.Faults.DisputesForbidden.Load() {
		return restricted
	}
	if d := s.disputes[r.PathValue("id")]; d != nil {
		return reply{http.StatusOK, d.view()}
	}
	return notFound
}

// listDisputes lists nothing for the whole account, which is read only to see that
// the key may read it.
func (s *Simulator) listDisputes(r *http.Request, _ []byte) reply {
	if s.Faults.DisputesForbidden.Load() {
		return restricted
	}
	list := []object{}
	if p := s.payments[r.URL.Query().Get("payment_id")]; p != nil {
		for _, d := range p.disputes {
			list = append(list, d.view())
		}
	}
	return reply{http.StatusOK, object{"data": list, "pagination": object{"has_more": false, "next_cursor": nil}}}
}
