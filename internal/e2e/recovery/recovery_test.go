package recovery

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestUnknownOutcomeIsResolvedWithoutTheClient(t *testing.T) {
	t.Parallel()
	for _, stage := range []testkit.ChargeStage{testkit.BeforeCharge, testkit.AfterCharge} {
		t.Run("lost "+string(stage), func(t *testing.T) {
			w, api := testkit.StartSelling(t)
			w.Provider.LoseNext(stage)
			api.As("learner-1").Enroll(testkit.CardOrder("tok_visa")).Pending(t)

			w.Start().WorkAfter(testkit.Lease)

			w.RequirePaidOnce(t)
		})
	}
}

func TestProviderTimeoutIsUnknownNotFailed(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t, testkit.Setting("SEKALI_GATEWAY_TIMEOUT", "1s"))
	w.Provider.Next(testkit.AfterCharge, func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	})
	api.As("learner-1").Enroll(testkit.Order()).Pending(t)

	api.WorkAfter(testkit.Lease)

	w.RequirePaidOnce(t)
}

func TestRetriesAndWorkersRacingToRecoverChargeOnce(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	instances, order := []*testkit.Instance{api, w.Start()}, testkit.Order()
	w.Provider.LoseNext(testkit.BeforeCharge)
	api.As("learner-1").Enroll(order).Pending(t)
	w.Clock.Advance(testkit.Lease)

	errs := testkit.Race(16, func(i int) error {
		if i < 4 {
			return instances[i%2].App.RunOnce(t.Context())
		}
		reply := instances[i%2].As("learner-1").Enroll(order)
		assert.Contains(t, []int{http.StatusCreated, http.StatusAccepted}, reply.Status, reply)
		return reply.Err
	})

	require.NoError(t, errors.Join(errs...))
	w.RequirePaidOnce(t)
}

func TestChargeIsNotResentToAProviderThatMayCollectTwice(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	w.Provider.SetDeduplicates(false)
	api.Sell(testkit.CourseID, testkit.TermsWithSeats(1))
	user, order := api.As("learner-1"), testkit.Order()
	w.Provider.LoseNext(testkit.BeforeCharge)
	pending := user.Enroll(order).Pending(t)

	api.WorkAfter(testkit.Lease)
	w.Clock.Advance(testkit.Lease)
	user.Enroll(order).Pending(t)
	api.WorkAfter(w.PastDeadline(pending))

	assert.Zero(t, w.Provider.Charges())
	assert.Equal(t, sekali.PaymentStatusExpired, user.StatusOf(t, pending.ID))
	assert.Equal(t, 1, api.SeatsLeft(t))
}

func TestChargeIsNotResentAfterTheDeadline(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	user := api.As("learner-1")
	w.Provider.LoseNext(testkit.BeforeCharge)
	pending := user.Enroll(testkit.Order()).Pending(t)

	api.WorkAfter(w.PastDeadline(pending))

	assert.Zero(t, w.Provider.Charges())
	assert.Equal(t, sekali.PaymentStatusExpired, user.StatusOf(t, pending.ID))
}

func TestFrozenHolderChangesNothingThatItsSuccessorWrote(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		order  sekali.EnrollmentRequest
		frozen testkit.ChargeStage
	}{
		"its charge arrives late":     {testkit.Order(), testkit.BeforeCharge},
		"it wakes with the same news": {testkit.Order(), testkit.AfterCharge},
		"it wakes with stale news":    {testkit.QRISOrder(), testkit.AfterCharge},
	} {
		t.Run(name, func(t *testing.T) {
			w, api := testkit.StartSelling(t)
			hold := w.Provider.HoldNext(c.frozen)
			call := testkit.Go(func() testkit.Reply { return api.As("learner-1").Enroll(c.order) })
			testkit.Await(t, hold.Reached())
			w.Provider.PayPending()
			w.Start().WorkAfter(testkit.Lease)
			require.Equal(t, "paid", w.Records()[0].Status)
			written := w.Documents("enrollments")[0].String()

			w.Clock.Advance(testkit.Lease)
			hold.Release()

			testkit.Await(t, call).Paid(t)
			assert.JSONEq(t, written, w.Documents("enrollments")[0].String())
		})
	}
}

func TestChargeThatLandsAfterExpiryIsStillRecorded(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	hold := w.Provider.HoldNext(testkit.BeforeCharge)
	call := testkit.Go(func() testkit.Reply { return api.As("learner-1").Enroll(testkit.Order()) })
	testkit.Await(t, hold.Reached())
	w.Start().WorkAfter(48 * time.Hour)
	require.Equal(t, "expired", w.Records()[0].Status)

	hold.Release()

	testkit.Await(t, call).Paid(t)
	w.RequirePaidOnce(t)
}
