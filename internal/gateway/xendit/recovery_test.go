package xendit_test

import (
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/xenditsim"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/xendit"
)

type world struct {
	*xendit.Gateway
	t       *testing.T
	sim     *xenditsim.Simulator
	elapsed atomic.Int64
}

func simulated(t *testing.T) *world {
	w := &world{t: t}
	w.sim = xenditsim.New(func() time.Time { return start.Add(time.Duration(w.elapsed.Load())) })
	server := httptest.NewServer(w.sim)
	t.Cleanup(server.Close)
	settings := w.sim.Settings(server.URL)
	w.Gateway = xendit.New(xendit.Config{
		SecretKey: settings["SEKALI_XENDIT_SECRET_KEY"], CallbackToken: settings["SEKALI_XENDIT_CALLBACK_TOKEN"],
		APIURL: settings["SEKALI_XENDIT_API_URL"], ReturnURL: settings["SEKALI_RETURN_URL"],
	})
	return w
}

func (w *world) advance(d time.Duration) { w.elapsed.Add(int64(d)) }

func (w *world) must(report gateway.Report, err error) gateway.Report {
	w.t.Helper()
	require.NoError(w.t, err)
	return report
}

func (w *world) charged(p gateway.Payment) gateway.Payment {
	p.ProviderID = w.must(w.Charge(w.t.Context(), p)).ProviderID
	return p
}

// noticed is the payment as the newest webhook presents it.
func (w *world) noticed(p gateway.Payment) gateway.Payment {
	webhooks := w.sim.Webhooks.Take()
	require.NotEmpty(w.t, webhooks)
	var err error
	p.Notice, err = w.ReadWebhook(webhooks[len(webhooks)-1].Header, webhooks[len(webhooks)-1].Body)
	require.NoError(w.t, err)
	return p
}

func TestALostCardChargeIsUnknownUntilAWebhookOrTheListShowsIt(t *testing.T) {
	w, p := simulated(t), paymentBy(card)
	w.sim.Faults.Next(sim.OpCharge, sim.Fault{LoseReply: true})
	_, err := w.Charge(t.Context(), p)
	require.Error(t, err)

	_, err = w.Lookup(t.Context(), p)
	assert.Error(t, err)
	_, err = w.Cancel(t.Context(), p)
	assert.Error(t, err)

	byWebhook := w.must(w.Lookup(t.Context(), w.noticed(p)))
	require.Len(t, byWebhook.Receipts, 1)
	w.advance(xenditsim.ListLag)
	assert.Equal(t, byWebhook, w.must(w.Lookup(t.Context(), p)))

	refund, err := w.Refund(t.Context(), p, gateway.Refund{Reference: "refund-1", ReceiptID: byWebhook.Receipts[0].ID, Amount: price})
	require.NoError(t, err)
	assert.Equal(t, gateway.RefundSucceeded, refund.Status)
}

func TestInstructionsThatNobodySawAreNotFound(t *testing.T) {
	for _, method := range []gateway.Method{hosted, qris, account, wallet} {
		w, p := simulated(t), paymentBy(method)
		require.NotNil(t, w.must(w.Charge(t.Context(), p)).NextAction)
		assert.Equal(t, gateway.NotFound, w.must(w.Cancel(t.Context(), p)).Status, method.Type)
	}
}

func TestAWalletStaysPendingUntilItExpires(t *testing.T) {
	w := simulated(t)
	p := w.charged(paymentBy(wallet))
	assert.Equal(t, gateway.Pending, w.must(w.Cancel(t.Context(), p)).Status)
	w.advance(time.Hour)
	assert.Equal(t, gateway.Closed, w.must(w.Cancel(t.Context(), p)).Status)
}

func TestLateMoneyOutranksACancelledOrder(t *testing.T) {
	for _, method := range []gateway.Method{hosted, qris, account} {
		w := simulated(t)
		p := w.charged(paymentBy(method))
		require.Equal(t, gateway.Closed, w.must(w.Cancel(t.Context(), p)).Status)
		require.NoError(t, w.sim.Pay(p.Reference(), sim.Payment{Late: true}))

		report := w.must(w.Lookup(t.Context(), w.noticed(p)))
		assert.Equal(t, gateway.Paid, report.Status, method.Type)
		assert.Equal(t, p.ProviderID, report.ProviderID)
	}
}

func TestADenialOnTheHostedPageEndsNothing(t *testing.T) {
	w := simulated(t)
	p := w.charged(paymentBy(hosted))
	require.NoError(t, w.sim.Deny(p.Reference()))
	assert.Equal(t, gateway.Pending, w.must(w.Lookup(t.Context(), w.noticed(p))).Status)
	require.NoError(t, w.sim.Pay(p.Reference(), sim.Payment{}))
	assert.Equal(t, gateway.Paid, w.must(w.Lookup(t.Context(), p)).Status)
}

func TestANoticeCannotBorrowAnotherPaymentsObjects(t *testing.T) {
	w, theirs := simulated(t), paymentBy(card)
	theirs.LearnerID = "learner-2"
	ours := w.charged(paymentBy(card))
	paid := w.must(w.Charge(t.Context(), theirs))
	require.NoError(t, w.sim.RefundInDashboard(theirs.Reference(), price.Cents))

	for _, notice := range []gateway.Notice{
		{ProviderID: paid.ProviderID}, {ProviderID: paid.Receipts[0].ID}, {RefundID: w.noticed(theirs).Notice.RefundID},
	} {
		ours.Notice = notice
		_, err := w.Lookup(t.Context(), ours)
		assert.ErrorContains(t, err, "belongs to another payment", notice)
	}
}

func TestARefundCanFailInsideA200(t *testing.T) {
	w, p := simulated(t), paymentBy(card)
	paid := w.must(w.Charge(t.Context(), p))
	w.sim.FailRefunds.Store(true)

	refund, err := w.Refund(t.Context(), p, gateway.Refund{Reference: "refund-1", ReceiptID: paid.Receipts[0].ID, Amount: price})
	require.NoError(t, err)
	assert.Equal(t, gateway.RefundFailed, refund.Status)
	assert.NotEmpty(t, refund.ID)
	assert.Len(t, w.sim.Journal.Entries(), 1)
}
