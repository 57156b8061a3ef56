package stripesim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sekali-dev/sekali/internal/dev/sim"
)

// act runs what a payer, a bank or the merchant does to an order.
func (s *Simulator) act(reference string, do func(*order) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.orders[reference]
	if o == nil {
		return sim.ErrNoSuchOrder
	}
	return do(o)
}

func (s *Simulator) actOnPaid(reference string, do func(*intent) error) error {
	return s.act(reference, func(o *order) error {
		if !o.paid() {
			return sim.ErrWrongState
		}
		return do(o.intent)
	})
}

func (o *order) paid() bool { return o.intent != nil && o.intent.status == succeeded }

func (s *Simulator) isOpen(o *order) bool {
	if o.session == nil {
		return o.intent.status == needsAction || o.intent.status == needsCard
	}
	s.age(o.session)
	return o.session.status == "open"
}

// attempt is the intent that the payer's card goes to.
func (s *Simulator) attempt(o *order) *intent {
	if c := o.session; o.intent == nil {
		c.intent = s.newIntent(c.intentReference, c.amount, c.currency)
		o.intent = c.intent
	}
	return o.intent
}

// Open implements sim.Provider.
func (s *Simulator) Open() (references []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for reference := range s.waiting {
		if s.isOpen(s.orders[reference]) {
			references = append(references, reference)
		} else {
			delete(s.waiting, reference)
		}
	}
	slices.Sort(references)
	return references
}

// Pay implements sim.Provider. Stripe promises that no payment is late, short or
// doubled, so those test only that Sekali does not depend on the promise. A second
// payment is a second intent with the same metadata. No account adds a fee or a
// promotion to a session that does not ask for one.
func (s *Simulator) Pay(reference string, how sim.Payment) error {
	if how.FeeCents != 0 {
		return sim.ErrUnsupported
	}
	return s.act(reference, func(o *order) error {
		again := o.paid()
		if again && !how.Again || !again && !s.isOpen(o) && !how.Late {
			return sim.ErrWrongState
		}
		in := s.attempt(o)
		if again {
			in = s.newIntent(in.reference, in.amount, in.currency)
		}
		amount := in.amount
		if how.Amount != nil {
			amount, in.currency = toUnits(how.Amount.Cents, how.Amount.Currency), strings.ToLower(how.Amount.Currency)
		}
		s.collect(in, amount, cmp.Or(how.Channel, "card"))
		if o.session != nil && !again {
			o.session.status = "complete"
			s.emit("checkout.session.completed", o.session.render(false, false))
		}
		return nil
	})
}

// Deny implements sim.Provider. For a card it fails 3-D Secure, which makes no charge.
func (s *Simulator) Deny(reference string) error {
	return s.act(reference, func(o *order) error {
		switch {
		case !s.isOpen(o):
			return sim.ErrWrongState
		case o.session != nil:
			s.decline(s.attempt(o), "generic_decline")
		default:
			s.fail(o.intent, object{"type": "invalid_request_error", "code": "payment_intent_authentication_failure"})
		}
		return nil
	})
}

// Reverse implements sim.Provider, as a chargeback of all that was not refunded.
func (s *Simulator) Reverse(reference string) error {
	return s.actOnPaid(reference, func(in *intent) error {
		if in.refundable() <= 0 {
			return sim.ErrWrongState
		}
		d := &dispute{id: s.newID("dp"), status: "needs_response", amount: in.refundable()}
		in.disputes = append(in.disputes, d)
		s.transact(sim.Reversal, in, d, -d.amount)
		s.journal(sim.Reversal, in, d.amount)
		s.emit("charge.dispute.created", d.render(in))
		return nil
	})
}

// Inquire has the bank ask about a paid order, which moves no money.
func (s *Simulator) Inquire(reference string) error {
	return s.actOnPaid(reference, func(in *intent) error {
		d := &dispute{id: s.newID("dp"), status: "warning_needs_response", amount: in.received}
		in.disputes = append(in.disputes, d)
		s.emit("charge.dispute.created", d.render(in))
		return nil
	})
}

// WinDispute brings back what Reverse took.
func (s *Simulator) WinDispute(reference string) error {
	return s.actOnPaid(reference, func(in *intent) error {
		d := in.chargeback()
		if d == nil {
			return sim.ErrWrongState
		}
		d.status = "won"
		s.transact(sim.Reinstatement, in, d, d.amount)
		s.journal(sim.Reinstatement, in, d.amount)
		s.emit("charge.dispute.closed", d.render(in))
		return nil
	})
}

func (s *Simulator) transact(kind sim.Kind, in *intent, d *dispute, amount int64) {
	id := s.book(kind, d.amount, source{id: d.id, intent: in, dispute: d})
	d.transactions = append(d.transactions, object{"id": id, "object": "balance_transaction", "amount": amount, "created": s.Now().Unix()})
}

// RefundInDashboard implements sim.Provider.
func (s *Simulator) RefundInDashboard(reference string, cents int64) error {
	return s.actOnPaid(reference, func(in *intent) error {
		amount := toUnits(cents, in.currency)
		if amount < 1 || amount > in.refundable() {
			return sim.ErrWrongState
		}
		s.refund(in, amount, "")
		return nil
	})
}

// FinishRefunds implements sim.Provider.
func (s *Simulator) FinishRefunds(reference string, succeed bool) error {
	return s.changeRefunds(reference, "pending", func(in *intent, r *refund) {
		if !succeed {
			s.failRefund(in, r)
			return
		}
		r.status = succeeded
		s.journal(sim.Refund, in, r.amount)
		s.emit("refund.updated", r.render(in))
	})
}

// ReturnRefunds has the bank send back the refunds that had succeeded.
func (s *Simulator) ReturnRefunds(reference string) error {
	return s.changeRefunds(reference, succeeded, func(in *intent, r *refund) {
		s.journal(sim.Return, in, r.amount)
		s.failRefund(in, r)
	})
}

func (s *Simulator) failRefund(in *intent, r *refund) {
	r.status = "failed"
	s.book(sim.Return, r.amount, source{id: r.id, intent: in, refund: r})
	s.emit("refund.failed", r.render(in))
}

func (s *Simulator) changeRefunds(reference, status string, change func(*intent, *refund)) error {
	return s.actOnPaid(reference, func(in *intent) error {
		err := sim.ErrWrongState
		for _, r := range in.refunds {
			if r.status == status {
				change(in, r)
				err = nil
			}
		}
		return err
	})
}
