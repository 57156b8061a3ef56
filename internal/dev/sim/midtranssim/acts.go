package midtranssim

import (
	"cmp"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/dev/sim"
)

// Open implements sim.Provider.
func (s *Simulator) Open() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range s.maybeOpen {
		if o, _ := s.order(id); !o.open(s.Now()) {
			delete(s.maybeOpen, id)
		}
	}
	return slices.Sorted(maps.Keys(s.maybeOpen))
}

// Pay implements sim.Provider. A Snap page's payer who has picked no method pays
// by QRIS unless told otherwise, and a card held for review is approved.
func (s *Simulator) Pay(reference string, how sim.Payment) error {
	return s.act(reference, func(o *order) error {
		t, open := o.latest, o.open(s.Now())
		switch paid := o.taken() && !open; {
		case paid && !how.Again, !paid && !open && !how.Late:
			return sim.ErrWrongState
		case how.URL != "" && !o.isAt(how.URL):
			return sim.ErrVoidURL
		case paid:
			t = s.begin(o, t.channel, t.amount, t.expiresAt)
		case o.page != nil && !o.taken():
			c, offered := channels[cmp.Or(how.Channel, "qris")]
			if !offered {
				return sim.ErrUnsupported
			}
			t = s.begin(o, c, o.page.amount, o.page.payBy)
			t.feeCents = how.FeeCents
			t.amount.Cents += how.FeeCents
		case t.status == "deny", t.status == "cancel":
			// It may have held money before, and each sum needs an id of its own.
			t = s.begin(o, t.channel, t.amount, t.expiresAt)
		}
		if how.Amount != nil {
			t.amount = *how.Amount
		}
		s.collect(t)
		return nil
	})
}

// Pick has a Snap page's payer pick one of its channels, and not pay yet.
func (s *Simulator) Pick(reference, name string) error {
	return s.act(reference, func(o *order) error {
		if o.taken() || !o.open(s.Now()) {
			return sim.ErrWrongState
		}
		s.become(s.begin(o, channels[name], o.page.amount, o.page.payBy), "pending")
		return nil
	})
}

// Deny implements sim.Provider.
func (s *Simulator) Deny(reference string) error {
	return s.act(reference, func(o *order) error {
		if !o.open(s.Now()) {
			return sim.ErrWrongState
		}
		if !o.taken() {
			s.begin(o, channels["card"], o.page.amount, o.page.payBy).bankCode = "05"
		}
		s.become(o.latest, "deny")
		return nil
	})
}

// Reverse implements sim.Provider. A card is charged back, and any other payment
// turns into a denial.
func (s *Simulator) Reverse(reference string) error {
	return s.act(reference, func(o *order) error {
		t := o.latest
		if t == nil || !t.settled() && !t.voidable() {
			return sim.ErrWrongState
		}
		s.record(sim.Reversal, t, t.left())
		if t.kind == typeCard {
			s.addOutflow(t, "", t.left())
			s.become(t, "chargeback")
		} else {
			s.become(t, "deny")
		}
		return nil
	})
}

// ChargeBack has the bank take back a part of a settled card payment. It is
// confirmed at once, so that a later list shows it as it would a refund.
func (s *Simulator) ChargeBack(reference string, cents int64) error {
	return s.act(reference, func(o *order) error {
		t := o.latest
		if t == nil || t.kind != typeCard || !t.settled() || cents >= t.left() {
			return sim.ErrWrongState
		}
		s.record(sim.Reversal, t, cents)
		s.addOutflow(t, "", cents).confirmedAt = s.Now()
		s.become(t, "partial_chargeback")
		return nil
	})
}

// RefundInDashboard implements sim.Provider. A card that has not settled can only
// be voided in full.
func (s *Simulator) RefundInDashboard(reference string, cents int64) error {
	return s.act(reference, func(o *order) error {
		switch t := o.firstPaid; {
		case t == nil || cents <= 0 || cents > t.left():
			return sim.ErrWrongState
		case t.account != nil, cents != t.amount.Cents && t.refundsInFullOnly():
			return sim.ErrUnsupported
		case t.voidable() && cents == t.amount.Cents:
			s.cancel(t, nil)
		case t.refundable():
			s.startRefund(t, uuid.NewString(), cents)
		default:
			return sim.ErrWrongState
		}
		return nil
	})
}

// FinishRefunds implements sim.Provider. Midtrans documents no way for a refund
// that it accepted to fail.
func (s *Simulator) FinishRefunds(reference string, succeed bool) error {
	return s.act(reference, func(o *order) error {
		if !succeed {
			return sim.ErrUnsupported
		}
		if o.latest == nil || !slices.ContainsFunc(o.latest.refunds, (*refund).pending) {
			return sim.ErrWrongState
		}
		for _, r := range o.latest.refunds {
			if r.pending() {
				s.confirm(o.latest, r)
			}
		}
		return nil
	})
}

func (s *Simulator) act(reference string, do func(*order) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	o, known := s.order(reference)
	if !known {
		return sim.ErrNoSuchOrder
	}
	return do(o)
}
