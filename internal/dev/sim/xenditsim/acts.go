package xenditsim

import (
	"maps"
	"slices"

	"github.com/sekali-dev/sekali/internal/dev/sim"
)

// Open implements sim.Provider.
func (s *Simulator) Open() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	references := map[string]bool{}
	for _, o := range s.open {
		if s.expireIfDue(o); o.isOpen() {
			references[o.reference] = true
		}
	}
	return slices.Sorted(maps.Keys(references))
}

// act does something to the reference's first open order, or else to its last.
func (s *Simulator) act(reference string, do func(*order) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	orders := s.byReference[reference]
	for i, o := range orders {
		if s.expireIfDue(o); o.isOpen() || i == len(orders)-1 {
			return do(o)
		}
	}
	return sim.ErrNoSuchOrder
}

// Pay implements sim.Provider.
func (s *Simulator) Pay(reference string, how sim.Payment) error {
	return s.act(reference, func(o *order) error {
		paid := len(o.collected) > 0
		late := !paid && (o.status == "EXPIRED" || o.status == "CANCELED")
		if allowed := o.isOpen() || late && how.Late || paid && how.Again; !allowed {
			return sim.ErrWrongState
		}
		amount := o.amount
		if how.Amount != nil {
			amount = *how.Amount
		}
		s.collect(o, amount)
		return nil
	})
}

// Deny implements sim.Provider.
func (s *Simulator) Deny(reference string) error {
	return s.act(reference, func(o *order) error {
		if !o.isOpen() {
			return sim.ErrWrongState
		}
		s.deny(o, "USER_DECLINED_PAYMENT")
		return nil
	})
}

// Reverse is unsupported: Xendit keeps disputes in a separate API.
func (*Simulator) Reverse(string) error { return sim.ErrUnsupported }

// RefundInDashboard implements sim.Provider.
func (s *Simulator) RefundInDashboard(reference string, cents int64) error {
	return s.act(reference, func(o *order) error {
		if len(o.collected) == 0 || cents <= 0 || cents > o.collected[0].refundable() {
			return sim.ErrWrongState
		}
		if o.collected[0].byBankTransfer() {
			return sim.ErrUnsupported
		}
		s.startRefund(o.collected[0], s.newID("dashboard"), cents)
		return nil
	})
}

// FinishRefunds implements sim.Provider.
func (s *Simulator) FinishRefunds(reference string, succeed bool) error {
	return s.act(reference, func(o *order) error {
		err := sim.ErrWrongState
		for _, p := range o.collected {
			for _, r := range p.refunds {
				if r.status == "PENDING" {
					s.finishRefund(r, succeed)
					err = nil
				}
			}
		}
		return err
	})
}

// ForgetKeys has nothing to forget: Xendit keeps no keys.
func (*Simulator) ForgetKeys() {}
