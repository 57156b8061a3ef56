package recovery

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
)

// crash is one run of some work on an instance that is about to die.
type crash struct {
	*testkit.World
	victim, survivor *testkit.Instance
}

// atEveryStep traces the work that prepare returns. Then, for each of its steps,
// it kills the work there in a new world, lets another instance's worker run, and
// has verify judge the result. So a step added to the protocol is tested too.
func atEveryStep(t *testing.T, prepare func(*testing.T, crash) func(), verify func(t *testing.T, c crash, reached []string)) {
	t.Helper()
	stage := func(t *testing.T) (crash, func()) {
		t.Helper()
		w, survivor := testkit.StartSelling(t)
		c := crash{World: w, survivor: survivor, victim: w.Start(testkit.Fragile)}
		return c, prepare(t, c)
	}
	rehearsal, work := stage(t)
	steps := rehearsal.victim.Trace(work)
	require.Subset(t, steps, []string{string(testkit.BeforeCharge), string(testkit.AfterCharge)})

	for i, step := range steps {
		t.Run(fmt.Sprint(i, " ", step), func(t *testing.T) {
			t.Parallel()
			c, work := stage(t)
			reached := c.victim.KillAt(i, work)
			c.survivor.WorkAfter(testkit.Lease)
			verify(t, c, reached)
		})
	}
}

func TestKilledAtAnyStepOfAPurchase(t *testing.T) {
	t.Parallel()
	order := testkit.CardOrder("tok_visa")
	atEveryStep(t, func(_ *testing.T, c crash) func() {
		return func() { c.victim.As("learner-1").Enroll(order) }
	}, func(t *testing.T, c crash, reached []string) {
		if slices.Contains(reached, testkit.Committed) {
			c.RequirePaidOnce(t)
		} else {
			require.Empty(t, c.Records())
			require.Zero(t, c.Provider.Charges())
		}
		c.survivor.As("learner-1").Enroll(order).Paid(t)
		c.RequirePaidOnce(t)
	})
}

func TestKilledAtAnyStepOfRecoveringADecline(t *testing.T) {
	t.Parallel()
	order := testkit.CardOrder(sandbox.TokenDeclined)
	atEveryStep(t, func(t *testing.T, c crash) func() {
		c.survivor.Sell(testkit.CourseID, testkit.TermsWithSeats(1))
		c.Provider.LoseNext(testkit.BeforeCharge)
		c.survivor.As("learner-1").Enroll(order).Pending(t)
		c.Clock.Advance(testkit.Lease)
		// A retry recovers it, so that the steps come in one order.
		return func() { c.victim.As("learner-1").Enroll(order) }
	}, func(t *testing.T, c crash, _ []string) {
		assert.Equal(t, 1, c.survivor.SeatsLeft(t))
		c.survivor.As("learner-1").Enroll(order).Refused(t, http.StatusPaymentRequired, "payment_declined")
		assert.Equal(t, 1, c.Provider.Charges())
	})
}

func TestKilledAfterTheChargeTenTimesLeavesTenRecords(t *testing.T) {
	t.Parallel()
	const kills = 10
	w, survivor := testkit.StartSelling(t)
	for i := range kills {
		victim := w.Start(testkit.Fragile)
		w.Provider.Next(testkit.AfterCharge, func(context.Context) error {
			victim.Kill()
			return nil
		})
		require.Error(t, victim.As(testkit.Learner(i)).Enroll(testkit.Order()).Err)
	}
	require.Len(t, w.Provider.Collected(), kills)
	for _, record := range w.Records() {
		require.Equal(t, "pending", record.Status)
	}

	survivor.WorkAfter(testkit.Lease)

	assert.Equal(t, kills, w.Provider.Charges())
	for i := range kills {
		assert.True(t, survivor.As(testkit.Learner(i)).HasAccess(t))
	}
}
