package xenditsim

import (
	"cmp"
	"maps"
	"slices"
	"time"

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

// Holding is the truth about a reference, which no call of Xendit's API tells.
type Holding struct {
	Orders int
	// Refunds are the references of the refunds of those orders.
	Refunds []string
}

// Holding returns all that the account has under the reference.
func (s *Simulator) Holding(reference string) Holding {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := Holding{Orders: len(s.byReference[reference])}
	for _, o := range s.byReference[reference] {
		for _, p := range o.collected {
			for _, r := range p.refunds {
				held.Refunds = append(held.Refunds, r.reference)
			}
		}
	}
	return held
}

// LapseChallenges expires the cards that have waited so long for 3-D Secure, as if the
// rest of their half hour had passed. It returns how many.
func (s *Simulator) LapseChallenges(waited time.Duration) (lapsed int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range s.open {
		if o.channel == cards && o.expiresAt.Sub(s.Now()) <= defaultLifetime-waited {
			o.expiresAt = s.Now()
			s.expireIfDue(o)
			lapsed++
		}
	}
	return lapsed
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

func (s *Simulator) actOnPaid(reference string, do func(*payment) error) error {
	return s.act(reference, func(o *order) error {
		if len(o.collected) == 0 {
			return sim.ErrWrongState
		}
		return do(o.collected[0])
	})
}

// Pay implements sim.Provider. A hosted page is paid by QRIS unless the payer picks
// another channel. No account adds a fee to an order that does not list one.
func (s *Simulator) Pay(reference string, how sim.Payment) error {
	picked, offered := channelCodes[cmp.Or(how.Channel, "qris")]
	if !offered || how.FeeCents != 0 {
		return sim.ErrUnsupported
	}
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
		s.collect(o, amount, cmp.Or(o.channel, picked))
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

// RefundInDashboard implements sim.Provider.
func (s *Simulator) RefundInDashboard(reference string, cents int64) error {
	return s.actOnPaid(reference, func(p *payment) error {
		switch s.refundRefusal(p, cents) {
		case "":
			s.startRefund(p, s.newID("dashboard"), cents)
			return nil
		case amountExceeded:
			return sim.ErrWrongState
		}
		return sim.ErrUnsupported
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
