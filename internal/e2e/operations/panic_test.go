package operations

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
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

func TestAPaymentThatAlwaysPanicsIsFlagged(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	w.Provider.Next(testkit.BeforeCharge, explode)
	w.Provider.Next(testkit.BeforeCharge, explode)
	api.As(testkit.Learner(1)).Enroll(testkit.Order()).Pending(t)
	w.Clock.Advance(lease.PanicBackoff)

	require.ErrorContains(t, api.App.RunOnce(t.Context()), "panicked")

	flags := w.Records()[0].Flags
	require.Len(t, flags, 1)
	assert.Equal(t, "unresolved", flags[0].Lookup("reason").StringValue())
}

// explosive is a provider that announces a payment, and panics when asked about it.
type explosive struct{ *sandbox.Gateway }

func (explosive) ReadWebhook(_ http.Header, reference []byte) (gateway.Notice, error) {
	return gateway.Notice{EventID: "1", Reference: string(reference), Announces: gateway.Announcement{Direction: gateway.In, ID: "sum"}}, nil
}

func (explosive) Lookup(context.Context, gateway.Payment) (gateway.Report, error) {
	panic("a bad reply")
}

func TestAWebhookThatAlwaysPanicsIsFlagged(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	api.As(testkit.Learner(1)).Enroll(testkit.CardOrder(sandbox.TokenDeclined)).Refused(t, http.StatusPaymentRequired, "payment_declined")
	settings, err := app.LoadSettings(w.Settings())
	require.NoError(t, err)
	faulty, err := app.New(t.Context(), settings, app.Options{
		Logger: slog.New(slog.DiscardHandler), Now: w.Clock.Now, Gateways: []gateway.PaymentGateway{explosive{sandbox.New()}},
	})
	require.NoError(t, err)
	t.Cleanup(faulty.Close)

	_, err = faulty.Enrollments.Payments.ReceiveWebhook(t.Context(), sandbox.Name, nil, []byte(w.Records()[0].Reference()))
	require.NoError(t, err, "the webhook is stored, so the provider need not repeat it")
	require.Empty(t, w.Records()[0].Flags)
	w.Clock.Advance(2 * lease.PanicBackoff)
	require.ErrorContains(t, faulty.RunOnce(t.Context()), "the webhook job")

	assert.Len(t, w.Records()[0].Flags, 1)
}
