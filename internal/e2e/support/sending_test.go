package support

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// unsentCharge is a flagged payment that the provider never got, and would take again.
func unsentCharge(s *shop.Shop) sekali.Enrollment {
	s.Simulator.Faults.Always(func(op sim.Op) sim.Fault { return sim.Fault{DropRequest: op == sim.OpCharge} })
	e := s.Learner.Enroll(shop.Card()).Pending(s.T)
	s.Wait()
	s.Simulator.Faults.Always(nil)
	require.Equal(s.T, []string{"unresolved"}, s.Flags(e))
	return e
}

// duringRecovery runs act while a recheck waits for the provider's reply to a call.
func duringRecovery(s *shop.Shop, e sekali.Enrollment, op sim.Op, act func()) {
	reached, release := s.Simulator.HoldReply(op)
	recheck := testkit.Go(func() testkit.Reply { return s.API.As("support-1", "support").Recheck(e.ID) })
	testkit.Await(s.T, reached)
	act()
	release()
	testkit.OK[sekali.Enrollment](s.T, testkit.Await(s.T, recheck))
}

func TestChargeIsNotSentAfterStaffResolvedIt(t *testing.T) {
	shop.On(t, shop.Deduplicating, func(t *testing.T, s *shop.Shop) {
		e := unsentCharge(s)

		duringRecovery(s, e, sim.OpLookup, func() {
			require.Equal(t, http.StatusCreated, clearFlag("support", e, "unresolved").send(s.API, testkit.NewKey()).Status)
		})
		s.Wait()

		s.Expect(e, shop.Cancelled)
	})
}

func TestRefundIsNotSentAfterStaffResolvedIt(t *testing.T) {
	shop.On(t, shop.Deduplicating, func(t *testing.T, s *shop.Shop) {
		e := unresolvedRefund(s, sim.Fault{DropRequest: true})

		duringRecovery(s, e, sim.OpLookup, func() { settleRefund(s, e, "").send(s.API, testkit.NewKey()).Paid(t) })
		s.Wait()

		s.Expect(e, shop.Paid, shop.Price)
		assert.Equal(t, 1, s.Calls(sim.OpRefund))
	})
}

func TestStaffCannotResolveWhatIsOnItsWay(t *testing.T) {
	shop.On(t, shop.Deduplicating, func(t *testing.T, s *shop.Shop) {
		e := unsentCharge(s)
		duringRecovery(s, e, sim.OpCharge, func() { clearFlag("support", e, "unresolved").send(s.API, testkit.NewKey()).Unavailable(t) })
		s.Expect(e, shop.Paid, shop.Price)

		e = unresolvedRefund(s, sim.Fault{DropRequest: true})
		duringRecovery(s, e, sim.OpRefund, func() { settleRefund(s, e, "").send(s.API, testkit.NewKey()).Unavailable(t) })
		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
	})
}
