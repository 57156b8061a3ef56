package sandbox

import (
	"io"
	"log/slog"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/audit"
	"github.com/sekali-dev/sekali/internal/dev/token"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/payment"
)

// quietLog takes the launcher's progress, and fails the test on any line of the API's.
type quietLog struct{ t *testing.T }

func (l quietLog) Write(line []byte) (int, error) {
	assert.NotContains(l.t, string(line), `"level"`)
	return len(line), nil
}

func startWithSales(t *testing.T, dir string) (api *app.App, stop func()) {
	t.Helper()
	ready := make(chan *app.App, 1)
	stopped, stop := runInBackground(t, Options{
		Dir: dir, Sales: true, Log: quietLog{t}, LogLevel: slog.LevelWarn,
		Ready: func(api *app.App, _ token.Issuer, _ string) error { ready <- api; return nil },
	})
	select {
	case api = <-ready:
	case <-stopped:
		t.FailNow()
	}
	require.NoError(t, api.RunOnce(t.Context()))
	return api, stop
}

func cleanAudit(t *testing.T, api *app.App) audit.Counts {
	t.Helper()
	counts, err := audit.Run(t.Context(), audit.Config{
		DB: api.DB, Schema: app.Schema, Now: time.Now, Progress: io.Discard, Found: func(d audit.Discrepancy) { t.Error(d) },
	})
	require.NoError(t, err)
	return counts
}

func TestTheSampleSalesAreStoredOnceAndStaffCanClearTheirFlags(t *testing.T) {
	ctx, dir, page := t.Context(), t.TempDir(), mongodb.PageRequest{Limit: 100}
	admin := func() idempotency.Caller {
		return idempotency.Caller{Owner: "admin-1", Key: idempotency.Key(uuid.NewString())}
	}
	stored := audit.Counts{Enrollments: 134, Pending: 2, FlaggedEnrollments: 4, FlaggedMessages: 1}
	api, stop := startWithSales(t, dir)
	require.Equal(t, stored, cleanAudit(t, api))
	stop()
	api, _ = startWithSales(t, dir)
	require.Equal(t, stored, cleanAudit(t, api))

	flagged, err := api.Enrollments.List(ctx, enrollment.Filter{NeedsAttention: true}, page)
	require.NoError(t, err)
	var reasons []history.Reason
	for _, e := range flagged.Items {
		e, err = api.Enrollments.Payments.Recheck(ctx, e)
		require.NoError(t, err)
		require.Len(t, e.Flags, 1)
		reason := e.Flags[0].Reason
		reasons = append(reasons, reason)
		if reason == payment.Reinstated {
			_, _, err = api.Enrollments.Resolve(ctx, enrollment.ResolveRequest{Caller: admin(), EnrollmentID: e.ID, Resolution: payment.Resolution{Flag: reason, Reason: "Seen"}})
		} else {
			_, _, err = api.Enrollments.Refund(ctx, enrollment.RefundRequest{Caller: admin(), EnrollmentID: e.ID, Reason: "Owed"})
		}
		require.NoError(t, err, reason)
	}
	require.ElementsMatch(t, []history.Reason{payment.RefundDue, payment.AmountMismatch, payment.RefundFailed, payment.Reinstated}, reasons)

	failed, err := api.Outbox.List(ctx, outbox.Filter{NeedsAttention: true}, page)
	require.NoError(t, err)
	require.Len(t, failed.Items, 1)
	again, _, err := api.Outbox.Redeliver(ctx, outbox.RedeliverRequest{Caller: admin(), MessageID: failed.Items[0].ID, Reason: "Number confirmed"})
	require.NoError(t, err)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		m, err := api.Outbox.Get(ctx, again.ID)
		require.NoError(c, err)
		require.Equal(c, outbox.Delivered, m.Status)
	}, 30*time.Second, 20*time.Millisecond)

	require.Equal(t, audit.Counts{Enrollments: stored.Enrollments, Pending: 1}, cleanAudit(t, api))
}
