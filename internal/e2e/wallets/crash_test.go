package wallets

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// request is one intent, which any instance can be sent.
type request func(*testkit.Instance) testkit.Reply

// atEveryStep traces a request, then kills a new one at each of its steps. The
// holder's balance must change by cents just when the request had committed, and
// no further for a retry.
func atEveryStep(t *testing.T, cents int64, prepare func(bank, holder) request) {
	t.Parallel()
	b := newBank(t)
	rehearsal, work := b.Start(testkit.Fragile), prepare(b, b.open("learner-0", 2*price))
	steps := rehearsal.Trace(func() { work(rehearsal) })
	require.Subset(t, steps, []string{"after update wallets", "after insert ledger_entries", testkit.Committed})

	for i, step := range steps {
		t.Log("killed ", step)
		h, victim := b.open(fmt.Sprint("learner-", i+1), 2*price), b.Start(testkit.Fragile)
		work := prepare(b, h)
		before := b.wallet(h).BalanceCents

		survived := slices.Contains(victim.KillAt(i, func() { work(victim) }), testkit.Committed)
		b.api.WorkAfter(testkit.Lease)
		if survived {
			b.expect(h, before+cents)
		} else {
			b.expect(h, before)
		}

		// The dead instance may still hold the key's lock.
		b.Clock.Advance(time.Hour)
		retry := work(b.api)
		require.Equal(t, http.StatusCreated, retry.Status, retry)
		require.Equal(t, survived, retry.Replayed())
		b.expect(h, before+cents)
	}
}

func TestKilledAtAnyStepOfACredit(t *testing.T) {
	atEveryStep(t, part, func(_ bank, h holder) request {
		key := testkit.NewKey()
		return func(in *testkit.Instance) testkit.Reply { return credit(in, h.account, key, part) }
	})
}

func TestKilledAtAnyStepOfATransfer(t *testing.T) {
	atEveryStep(t, -part, func(b bank, h holder) request {
		to, key := b.open("recipient-1", 0), testkit.NewKey()
		return func(in *testkit.Instance) testkit.Reply { return transfer(in.As(h.id), to.account, key, part) }
	})
}

func TestKilledAtAnyStepOfABalancePurchase(t *testing.T) {
	atEveryStep(t, -price, func(_ bank, h holder) request {
		order := balanceOrder()
		return func(in *testkit.Instance) testkit.Reply { return in.As(h.id).Enroll(order) }
	})
}

func TestKilledAtAnyStepOfARefundToABalance(t *testing.T) {
	atEveryStep(t, part, func(b bank, h holder) request {
		bought, key := h.Enroll(balanceOrder()).Paid(b.t), testkit.NewKey()
		return func(in *testkit.Instance) testkit.Reply { return refund(in, bought.ID, key, part) }
	})
}
