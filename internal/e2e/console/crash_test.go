package console

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/httpapi"
)

// killAtEveryStep traces a confirmation, and then kills a new one at each of its steps.
// The way back must say whether it had committed, and pressing again must do it once.
func killAtEveryStep(t *testing.T, headline string, start func(*office) errand) {
	t.Parallel()
	o := newOffice(t, shop.Stripe)
	pressOn := func(victim *testkit.Instance, press form) func() {
		return func() { press.in(press.b.via(victim).staying()).submit() }
	}
	job, rehearsal := start(o), o.another(testkit.Fragile)
	_, press := o.as("finance").open(job.path).prepare(job.typed)
	steps := rehearsal.Trace(pressOn(rehearsal, press))
	require.Contains(t, steps, testkit.Committed)

	for i, step := range steps {
		// Dying before a step, or after a read, leaves what dying after the write before it does.
		if !strings.HasPrefix(step, "after") || strings.HasPrefix(step, "after find") {
			continue
		}
		t.Log("killed ", step)
		job, victim := start(o), o.another(testkit.Fragile)
		review, press := o.as("finance").open(job.path).prepare(job.typed)
		committed := slices.Contains(victim.KillAt(i, pressOn(victim, press)), testkit.Committed)

		require.Equal(t, committed, strings.Contains(review.reload().text(), saidOnce))
		// The victim may have died holding the key's lock.
		o.API.WorkAfter(httpapi.LockTerm(testkit.Lease))
		result := press.submit().says(headline)
		require.Equal(t, committed, strings.Contains(result.text(), saidTwice))
		require.EqualValues(t, 1, job.effects())
	}
}

func TestKilledAtAnyStepOfARefund(t *testing.T) {
	killAtEveryStep(t, "Rp50.000 has been refunded.", func(o *office) errand {
		return o.refundErrand(entries{"amount": "50.000", "reason": "Late start"}, shop.Part)
	})
}

func TestKilledAtAnyStepOfACredit(t *testing.T) {
	killAtEveryStep(t, "Rp50.000 has been added", func(o *office) errand { return o.postingErrand("credit", 1) })
}

// A browser hangs up on the first click of a double click, and shows the second's answer.
func TestARefundOutlivesItsBrowser(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Stripe)
	job := o.refundErrand(withReason(), shop.Price)
	review, press := o.as("finance").open(job.path).prepare(job.typed)
	reached, release := o.Simulator.HoldReply(sim.OpRefund)
	hasty := press.b
	ctx, hangUp := context.WithCancel(t.Context())
	hasty.ctx = ctx

	first := testkit.Go(press.in(hasty).submit)
	testkit.Await(t, reached)
	hangUp()
	require.ErrorIs(t, testkit.Await(t, first).Err, context.Canceled)
	review.reload().says("is on its way", "Do not refund it again.")
	second := testkit.Go(press.submit)
	release()

	testkit.Await(t, second).expect(http.StatusOK).says("Rp250.000 has been refunded.", saidTwice)
	assert.EqualValues(t, 1, job.effects())
	assert.Equal(t, 1, o.Calls(sim.OpRefund))
}

func TestVouchersThatWereCutShortAreFinishedAsTheyWereAsked(t *testing.T) {
	t.Parallel()
	o := newOffice(t, shop.Stripe)
	victim := o.another(testkit.Fragile)
	review, press := o.as("admin").open("/console/new/vouchers").prepare(entries{"count": "1.002", "percent_off": "10"})
	victim.KillWhen(func(steps []string) bool { return slices.Contains(steps, testkit.Committed) }, func() { press.in(press.b.via(victim)).submit() })
	o.loseCache()
	require.EqualValues(t, 501, o.vouchers())
	review.reload().says("Check this before you confirm")

	for _, changed := range []entries{{"count": "5"}, {"count": "2.100"}, {"percent_off": "90"}} {
		press.fill(changed).submit().says("Send it again with the same entries.")
		require.EqualValues(t, 501, o.vouchers(), changed)
	}
	press.submit().says("1,002 vouchers are issued.")

	// Each of these has a first part like that of the form which was carried out.
	for _, count := range []string{"501", "1.001"} {
		press.fill(entries{"count": count}).submit().says("1,002 vouchers are issued.", saidChanged)
	}
	assert.EqualValues(t, 1002, o.vouchers())
}
