package operations

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/lease"
)

const jobPanics = "sekali_job_panics_total"

func explode(context.Context) error { panic("a bad record") }

func TestAJobThatPanicsLeavesTheProcessServingAndTheOtherJobsDone(t *testing.T) {
	t.Parallel()
	const jobs = 4
	w, api := testkit.StartSelling(t)
	for i := range jobs {
		w.Provider.LoseNext(testkit.BeforeCharge)
		api.As(testkit.Learner(i)).Enroll(testkit.Order()).Pending(t)
	}
	paid := func() (count int) {
		return len(slices.DeleteFunc(w.Records(), func(r testkit.Record) bool { return r.Status != "paid" }))
	}
	w.Provider.Next(testkit.BeforeCharge, explode)
	w.Clock.Advance(testkit.Lease)

	require.ErrorContains(t, api.App.RunOnce(t.Context()), "panicked")

	assert.Equal(t, jobs-1, paid())
	assert.Equal(t, samples{"payment": 1}, scrape(t, api).nonZero(jobPanics))
	assert.Regexp(t, `"msg":"a job panicked".*"panic":"a bad record".*explode`, w.Log())
	api.As(testkit.Learner(jobs)).Enroll(testkit.Order()).Paid(t)

	api.WorkAfter(lease.PanicBackoff - time.Second)
	assert.Equal(t, jobs, paid(), "the job is left alone")
	api.WorkAfter(time.Second)
	assert.Equal(t, jobs+1, paid())
}

func TestAPanicAfterTheChargeLeavesARecordThatARetrySettles(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	learner, order := api.As(testkit.Learner(1)), testkit.Order()
	w.Provider.Next(testkit.AfterCharge, explode)

	pending := learner.Enroll(order).Pending(t)

	assert.Equal(t, pending.ID, learner.Enroll(order).Paid(t).ID)
	w.RequirePaidOnce(t)
}
