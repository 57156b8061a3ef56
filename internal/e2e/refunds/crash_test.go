package refunds

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/httpapi"
)

const sent = "after provider POST"

// The steps are traced, not listed, so that one added to the protocol is tested too.
func TestKilledAtAnyStepOfARefund(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		refundOn := func(victim *testkit.Instance, e sekali.Enrollment, key string) func() {
			return func() { victim.As("finance-1", "finance").Refund(e.ID, key, shop.Amount(shop.Part)) }
		}
		rehearsal := s.Another(testkit.Fragile)
		steps := rehearsal.Trace(refundOn(rehearsal, s.Buy(), testkit.NewKey()))
		require.Subset(t, steps, []string{testkit.Committed, sent})
		s.Sell(int64(1 + len(steps)))

		for i, step := range steps {
			t.Log("killed ", step)
			e, key, victim := s.Buy(), testkit.NewKey(), s.Another(testkit.Fragile)
			reached := victim.KillAt(i, refundOn(victim, e, key))
			if slices.Contains(reached, sent) {
				s.Notify()
			}
			s.API.WorkAfter(testkit.Lease)

			if slices.Contains(reached, testkit.Committed) && len(s.Simulator.Moved(testkit.Reference(e))) == 1 {
				// It died between noting the send and making it, and nobody can tell.
				require.NotContains(t, shop.Deduplicating, s.Simulator.Name)
				s.Wait()
				assert.Equal(t, []string{"refund_unresolved"}, s.Flags(e))
				s.Finance.Refund(e.ID, key, shop.Amount(shop.Part)).RefundPending(t)
				s.Expect(e, shop.Paid, shop.Price)
				continue
			}
			// The victim may have died holding the key's lock.
			s.Clock.Advance(httpapi.LockTerm(testkit.Lease))
			retry := s.Finance.Refund(e.ID, key, shop.Amount(shop.Part))
			retry.Refunded(t)
			assert.Equal(t, slices.Contains(reached, testkit.Committed), retry.Replayed())
			s.Expect(e, shop.PartiallyRefunded, shop.Price, -shop.Part)
		}
	})
}
