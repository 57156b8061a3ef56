package contract

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/httpapi"
)

const (
	committed = "after commitTransaction"
	sent      = "after provider POST"
)

// The steps are traced, not listed, so that one added to the protocol is tested too.
func TestKilledAtAnyStepOfARefund(t *testing.T) {
	on(t, all, func(t *testing.T, s *shop) {
		refundOn := func(victim *testkit.Instance, e sekali.Enrollment, key string) func() {
			return func() { victim.As("finance-1", "finance").Refund(e.ID, key, amount(part)) }
		}
		rehearsal := s.another(testkit.Fragile)
		steps := rehearsal.Trace(refundOn(rehearsal, s.buy(), newKey()))
		require.Subset(t, steps, []string{committed, sent})

		for i, step := range steps {
			t.Log("killed ", step)
			e, key, victim := s.buy(), newKey(), s.another(testkit.Fragile)
			reached := victim.KillAt(i, refundOn(victim, e, key))
			if slices.Contains(reached, sent) {
				s.notify()
			}
			s.api.WorkAfter(testkit.Lease)

			if slices.Contains(reached, committed) && len(s.provider.Moved(reference(e))) == 1 {
				// It died between noting the send and making it, and nobody can tell.
				require.NotContains(t, deduplicating, s.provider.Name)
				s.wait()
				assert.Equal(t, []string{"refund_unresolved"}, s.flags(e))
				s.finance.Refund(e.ID, key, amount(part)).RefundPending(t)
				s.expect(e, paid, price)
				continue
			}
			// The victim may have died holding the key's lock.
			s.Clock.Advance(httpapi.LockTerm(testkit.Lease))
			retry := s.finance.Refund(e.ID, key, amount(part))
			retry.Refunded(t)
			assert.Equal(t, slices.Contains(reached, committed), retry.Replayed())
			s.expect(e, partiallyRefunded, price, -part)
		}
	})
}
