package midtrans_test

import (
	"crypto/sha512"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/midtranssim"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/midtrans"
	"github.com/sekali-dev/sekali/internal/money"
)

var (
	_ gateway.PaymentGateway = (*midtrans.Gateway)(nil)
	_ gateway.Notifier       = (*midtrans.Gateway)(nil)
	_ sim.Provider           = (*midtranssim.Simulator)(nil)

	start  = time.Date(2026, 12, 31, 17, 30, 0, 0, time.UTC)
	price  = money.Rupiah(150_000)
	card   = gateway.Method{Type: gateway.Card, Token: "tok_secret"}
	qris   = gateway.Method{Type: gateway.QRIS}
	hosted = gateway.Method{Type: gateway.Hosted}
)

// rig is the adapter and one payment, which it keeps as an enrollment would.
type rig struct {
	*midtrans.Gateway
	t       *testing.T
	cfg     midtrans.Config
	sim     *midtranssim.Simulator
	payment gateway.Payment
	elapsed atomic.Int64
}

func newRig(t *testing.T, method gateway.Method) *rig {
	r := &rig{t: t, payment: gateway.Payment{
		LearnerID: "learner-1", Key: "0b9f6a52-7c1e-4d38-a6f0-3e5d2c8b7a14", Amount: price,
		Method: method, CreatedAt: start, ExpiresAt: start.Add(time.Hour + 20*time.Second),
	}}
	r.sim = midtranssim.New(r.now)
	r.connect(r.sim)
	return r
}

func (r *rig) now() time.Time { return start.Add(time.Duration(r.elapsed.Load())) }

func (r *rig) connect(provider http.Handler) {
	server := httptest.NewServer(provider)
	r.t.Cleanup(server.Close)
	r.cfg = midtrans.Config{ServerKey: midtranssim.ServerKey, APIURL: server.URL, SnapURL: server.URL, Now: r.now}
	r.Gateway = midtrans.New(r.cfg)
}

// answer has the provider give one reply to every call.
func (r *rig) answer(status int, body string) {
	r.connect(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
}

func (r *rig) record(report gateway.Report, err error) gateway.Report {
	r.t.Helper()
	require.NoError(r.t, err)
	if r.payment.ProviderID == "" {
		r.payment.ProviderID = report.ProviderID
	}
	for _, receipt := range report.Receipts {
		r.payment.ReceiptIDs = append(r.payment.ReceiptIDs, receipt.ID)
	}
	return report
}

func (r *rig) charge() gateway.Report { return r.record(r.Charge(r.t.Context(), r.payment)) }
func (r *rig) lookup() gateway.Report { return r.record(r.Lookup(r.t.Context(), r.payment)) }
func (r *rig) cancel() gateway.Report { return r.record(r.Cancel(r.t.Context(), r.payment)) }
func (r *rig) pay() error             { return r.sim.Pay(r.payment.Reference(), sim.Payment{}) }

func (r *rig) refundOf(amount money.Money) gateway.Refund {
	return gateway.Refund{Reference: "refund-1", ReceiptID: r.payment.ReceiptIDs[0], Amount: amount, Full: amount == price}
}

func TestStatusesMapToReports(t *testing.T) {
	const outflow = `,"refunds":[{"refund_chargeback_id":7,"refund_amount":"50000.00"}]`
	for _, c := range []struct {
		status, extra string
		received      bool
		want          gateway.Status
		reversed      []int64
	}{
		{status: "pending", want: gateway.Pending},
		{status: "authorize", want: gateway.Pending},
		{status: "capture", extra: `,"fraud_status":"challenge"`, want: gateway.Pending},
		{status: "capture", extra: `,"fraud_status":"accept"`, want: gateway.Paid},
		{status: "PENDING", want: gateway.Pending},
		{status: "settlement", want: gateway.Paid},
		{status: "deny", extra: `,"settlement_time":"soon"`, want: gateway.Paid, reversed: []int64{0}},
		{status: "partial_chargeback", extra: `,"refund_amount":"20000.00"`, want: gateway.Paid, reversed: []int64{2_000_000}},
		{status: "partial_chargeback", want: gateway.Paid},
		{status: "deny", want: gateway.Declined},
		{status: "failure", want: gateway.Declined},
		{status: "cancel", want: gateway.Closed},
		{status: "expire", want: gateway.Closed},
		{status: "deny", received: true, want: gateway.Paid, reversed: []int64{0}},
		{status: "cancel", received: true, want: gateway.Paid, reversed: []int64{0}},
		{status: "chargeback", extra: outflow, want: gateway.Paid, reversed: []int64{0}},
		{status: "partial_chargeback", extra: outflow, want: gateway.Paid, reversed: []int64{5_000_000}},
	} {
		r := newRig(t, qris)
		if c.received {
			r.payment.ReceiptIDs = []string{"t-1"}
		}
		r.answer(http.StatusOK, fmt.Sprintf(`{"status_code":"200","transaction_id":"t-1","order_id":%q,"transaction_status":%q,
			"gross_amount":"150000.5"%s}`, r.payment.Reference(), c.status, c.extra))
		report := r.lookup()
		assert.Equal(t, c.want, report.Status, c)
		var reversed []int64
		for _, reversal := range report.Reversals {
			reversed = append(reversed, reversal.Amount.Cents)
		}
		assert.Equal(t, c.reversed, reversed, c)
		assert.Empty(t, report.Refunds, c)
		assert.Equal(t, c.status == "partial_chargeback" && c.extra == "", report.Incomplete != nil, c)
		if c.want == gateway.Paid {
			assert.Equal(t, []gateway.Receipt{{ID: "t-1", Amount: money.Money{Cents: 15_000_050, Currency: money.IDR}}}, report.Receipts, c)
		} else {
			assert.Empty(t, report.Receipts, c)
		}
	}
}

func TestAReceiptGivesItsTimeAndTheAmountThatWasOrdered(t *testing.T) {
	const extra = `"extra_info":{"gross_amount_info":{"original_amount":%s}}`
	for _, info := range []string{fmt.Sprintf(extra, `"150000"`), fmt.Sprintf(`"metadata":{`+extra+`}`, "150000.00")} {
		r := newRig(t, hosted)
		r.answer(http.StatusOK, fmt.Sprintf(`{"transaction_id":"t-1","order_id":%q,"transaction_status":"settlement","payment_type":"NewPay",
			"gross_amount":"151057.00","settlement_time":"2027-01-01 00:30:00",%s}`, r.payment.Reference(), info))
		want := gateway.Receipt{ID: "t-1", Amount: money.Rupiah(151_057), At: start, Ordered: price, Channel: "newpay"}
		assert.Equal(t, []gateway.Receipt{want}, r.lookup().Receipts)
	}
}

func TestAChargebackRecordedFromAListIsNoRefundInALaterOne(t *testing.T) {
	r := newRig(t, card)
	r.payment.Outflows = []gateway.Outflow{{ID: "t-1:7", ReceiptID: "t-1", Cents: 5_000_000, Reversal: true}}
	r.answer(http.StatusOK, fmt.Sprintf(`{"transaction_id":"t-1","order_id":%q,"transaction_status":"partial_refund","gross_amount":"150000.00","refunds":[
		{"refund_chargeback_id":7,"refund_amount":"50000.00"},{"refund_chargeback_id":8,"refund_amount":"50000.00"}]}`, r.payment.Reference()))
	refunds := r.lookup().Refunds
	require.Len(t, refunds, 1)
	assert.Equal(t, "t-1:8", refunds[0].ID)
}

func TestSumsRecordedFromARunningTotalAreTheOldestOfALaterList(t *testing.T) {
	for total, addsUp := range map[int64]bool{2_000_000: true, 1_500_000: false} {
		r := newRig(t, card)
		r.payment.Outflows = []gateway.Outflow{{ID: fmt.Sprint("t-1:total-", total), ReceiptID: "t-1", Cents: total, Reversal: true}}
		r.answer(http.StatusOK, fmt.Sprintf(`{"transaction_id":"t-1","order_id":%q,"transaction_status":"partial_refund","gross_amount":"150000.00","refunds":[
			{"refund_chargeback_id":7,"refund_amount":"10000.00","refund_key":"a"},{"refund_chargeback_id":8,"refund_amount":"10000.00"},
			{"refund_chargeback_id":9,"refund_amount":"10000.00","refund_key":"b"}]}`, r.payment.Reference()))
		report := r.lookup()
		require.Len(t, report.Refunds, 1)
		assert.Equal(t, "t-1:9", report.Refunds[0].ID)
		assert.Equal(t, addsUp, report.Incomplete == nil)
	}
}

func TestUncertainRepliesAreErrorsThatHoldNoSecret(t *testing.T) {
	const echo = "tok_secret " + midtranssim.ServerKey
	for _, c := range []struct {
		status int
		code   string
	}{{200, "406"}, {200, "429"}, {200, "500"}, {200, "200"}, {202, "400"}, {202, "401"}, {500, "402"}, {429, "400"}, {503, "400"}} {
		for _, method := range []gateway.Method{card, hosted} {
			r := newRig(t, method)
			r.answer(c.status, fmt.Sprintf(`{"status_code":%q,"status_message":%q,"error_messages":[%[2]q]}`, c.code, echo))
			_, err := r.Charge(t.Context(), r.payment)
			require.Error(t, err, c)
			assert.NotContains(t, err.Error(), "tok_secret")
			assert.NotContains(t, err.Error(), midtranssim.ServerKey)
		}
	}

	r := newRig(t, hosted)
	r.charge()
	r.sim.Faults.Next(sim.OpCancel, sim.Fault{DropRequest: true})
	_, err := r.Cancel(t.Context(), r.payment)
	require.Error(t, err)
	assert.NotContains(t, err.Error(), r.payment.ProviderID)
}

func TestCheckNamesTheField(t *testing.T) {
	g := newRig(t, card)
	for _, c := range []struct {
		field  string
		method gateway.Method
		amount money.Money
	}{
		{"payment_method.type", gateway.Method{Type: "cash"}, price},
		{"payment_method.bank", gateway.Method{Type: gateway.VirtualAccount, Bank: "bsi"}, price},
		{"payment_method.wallet", gateway.Method{Type: gateway.EWallet, Wallet: "ovo"}, price},
		{"amount_cents", card, money.Rupiah(9_999)},
		{"amount_cents", qris, money.Rupiah(10_000_001)},
		{"amount_cents", qris, money.Money{Cents: 150, Currency: money.IDR}},
		{"amount_cents", hosted, money.Money{Cents: 1000, Currency: "USD"}},
	} {
		var refusal *fault.Error
		require.ErrorAs(t, g.Check(c.method, c.amount), &refusal, c)
		assert.Contains(t, refusal.Fields, c.field, c)
	}
	assert.NoError(t, g.Check(card, money.Rupiah(10_000)))
	assert.NoError(t, g.Check(qris, money.Rupiah(10_000_000)))
}

func TestADuplicateChargeRebuildsTheInstructionsAndKeepsTheDeadline(t *testing.T) {
	methods := []gateway.Method{qris, {Type: gateway.EWallet, Wallet: "gopay"}}
	for _, bank := range []string{"bca", "bni", "bri", "cimb", "mandiri", "permata"} {
		methods = append(methods, gateway.Method{Type: gateway.VirtualAccount, Bank: bank})
	}
	for _, method := range methods {
		r := newRig(t, method)
		r.elapsed.Store(int64(10 * time.Minute))
		first, err := r.Charge(t.Context(), r.payment)
		require.NoError(t, err)
		second := r.charge()
		assert.Equal(t, first.ProviderID, second.ProviderID)
		require.NotNil(t, second.NextAction, method)
		if method.Type == gateway.VirtualAccount {
			assert.Equal(t, first.NextAction, second.NextAction)
			assert.Equal(t, method.Bank, second.NextAction.Bank)
		} else {
			assert.Contains(t, second.NextAction.URL, first.ProviderID+"/qr-code")
		}

		r.elapsed.Store(int64(time.Hour + 19*time.Second))
		assert.Equal(t, gateway.Pending, r.lookup().Status)
		r.elapsed.Add(int64(time.Second))
		assert.Equal(t, gateway.Closed, r.lookup().Status)
	}
}

func TestAnEarlyWebhookGivesNoMakeshiftInstructions(t *testing.T) {
	r := newRig(t, qris)
	r.charge()
	r.payment.Notice = gateway.Notice{EventID: "event-1"}
	assert.Nil(t, r.lookup().NextAction)
}

func TestANoticeCannotBorrowAnotherOrdersPayment(t *testing.T) {
	r := newRig(t, qris)
	other := r.payment
	other.LearnerID, other.Method = "learner-2", card
	paid, err := r.Charge(t.Context(), other)
	require.NoError(t, err)
	r.charge()
	r.payment.Notice = gateway.Notice{EventID: "event-1", ProviderID: paid.ProviderID}
	assert.False(t, r.lookup().MovesMoney())
}

func TestASnapPageOutlivesDenialsAndIsMadeOnce(t *testing.T) {
	r := newRig(t, hosted)
	assert.Equal(t, gateway.NotFound, r.lookup().Status)
	r.charge()
	assert.Equal(t, gateway.Report{Status: gateway.Pending}, r.charge())
	assert.Equal(t, 1, r.sim.Faults.Calls(sim.OpCharge))
	for range 2 {
		require.NoError(t, r.sim.Deny(r.payment.Reference()))
		assert.Equal(t, gateway.Report{Status: gateway.Pending}, r.lookup())
	}
	require.NoError(t, r.pay())
	report := r.lookup()
	assert.Equal(t, gateway.Paid, report.Status)
	assert.Empty(t, report.ProviderID)
}

func TestCancelClosesTheSnapPageAndItsTransaction(t *testing.T) {
	r := newRig(t, hosted)
	r.charge()
	require.NoError(t, r.sim.Pick(r.payment.Reference(), "bni_va"))
	assert.Equal(t, gateway.Closed, r.cancel().Status)
	assert.Equal(t, gateway.Closed, r.cancel().Status)
	assert.ErrorIs(t, r.pay(), sim.ErrWrongState)
}

func TestAChargeThatArrivesAfterTheCancelReopensNothingThatThePayerHas(t *testing.T) {
	for _, method := range []gateway.Method{hosted, qris} {
		r := newRig(t, method)
		delayed := r.payment
		given := r.charge().NextAction.URL
		require.Equal(t, gateway.Closed, r.cancel().Status)
		unseen, err := r.Charge(t.Context(), delayed)
		require.NoError(t, err)
		assert.ErrorIs(t, r.sim.Pay(r.payment.Reference(), sim.Payment{URL: given}), sim.ErrVoidURL)
		assert.NoError(t, r.sim.Pay(r.payment.Reference(), sim.Payment{URL: unseen.NextAction.URL}))
		assert.Equal(t, gateway.Paid, r.lookup().Status)
	}
}

func TestCancelLeavesAQuickerPayerPaid(t *testing.T) {
	for _, method := range []gateway.Method{hosted, {Type: gateway.Card, Token: sim.TokenChallenge}} {
		r := newRig(t, method)
		r.charge()
		r.sim.Faults.Next(sim.OpCancel, sim.Fault{Before: func() { assert.NoError(t, r.pay()) }})
		assert.Equal(t, gateway.Paid, r.cancel().Status)
		assert.Len(t, r.sim.Journal.Entries(), 1)
	}
}

func TestACardHeldForReviewIsPendingUntilCancelled(t *testing.T) {
	r := newRig(t, gateway.Method{Type: gateway.Card, Token: midtranssim.TokenFraudReview})
	assert.Equal(t, gateway.Pending, r.charge().Status)
	assert.Equal(t, gateway.Closed, r.cancel().Status)
	assert.ErrorIs(t, r.pay(), sim.ErrWrongState)
}

func TestACaptureIsVoidedOnceAndNeverCountsAsAReversal(t *testing.T) {
	r := newRig(t, card)
	r.charge()
	partial, err := r.Refund(t.Context(), r.payment, r.refundOf(money.Rupiah(1000)))
	require.NoError(t, err)
	assert.Equal(t, gateway.RefundReport{Status: gateway.RefundFailed, Reason: "card_not_settled_yet", NeverPossible: true}, partial)

	r.sim.Faults.Next(sim.OpRefund, sim.Fault{LoseReply: true})
	_, err = r.Refund(t.Context(), r.payment, r.refundOf(price))
	require.Error(t, err)
	unaware := r.lookup()
	r.payment.Refunds = []gateway.Refund{r.refundOf(price)}
	aware := r.lookup()
	resent, err := r.Refund(t.Context(), r.payment, r.refundOf(price))
	require.NoError(t, err)

	assert.Equal(t, gateway.RefundSucceeded, resent.Status)
	assert.Equal(t, "refund-1", resent.Reference)
	assert.Equal(t, []gateway.RefundReport{resent}, aware.Refunds)
	require.Len(t, unaware.Refunds, 1)
	assert.Equal(t, resent.ID, unaware.Refunds[0].ID)
	assert.Empty(t, append(unaware.Reversals, aware.Reversals...))
	assert.Len(t, r.sim.Journal.Entries(), 2)
}

func TestACaptureThatSettlesDuringTheVoidIsRefunded(t *testing.T) {
	r := newRig(t, card)
	r.charge()
	r.sim.Faults.Next(sim.OpRefund, sim.Fault{Before: func() { r.elapsed.Store(int64(25 * time.Hour)) }})
	report, err := r.Refund(t.Context(), r.payment, r.refundOf(price))
	require.NoError(t, err)
	assert.Equal(t, gateway.RefundSucceeded, report.Status)
	assert.Len(t, r.sim.Journal.Entries(), 2)
}

func TestARefundOvertakenByItsTwinIsFoundBehindThe406(t *testing.T) {
	r := newRig(t, qris)
	r.charge()
	require.NoError(t, r.pay())
	r.lookup()
	refund := r.refundOf(money.Rupiah(1000))
	r.sim.Faults.Next(sim.OpRefund, sim.Fault{Before: func() {
		_, err := r.Refund(t.Context(), r.payment, refund)
		assert.NoError(t, err)
	}})
	report, err := r.Refund(t.Context(), r.payment, refund)
	require.NoError(t, err)
	assert.Equal(t, []gateway.RefundReport{report}, r.lookup().Refunds)
	assert.Equal(t, refund.Amount, report.Amount)
}

func TestWebhooksAreVerifiedOverTheStringsAsReceived(t *testing.T) {
	g := newRig(t, qris)
	body := fmt.Sprintf(`{"order_id":"order-1","status_code":"200","gross_amount":"150000.00","transaction_id":"t-1",
		"transaction_status":"capture","new_field":[1],"signature_key":"%x"}`, sha512.Sum512([]byte("order-1200150000.00"+midtranssim.ServerKey)))
	read := func(old, replacement string) (gateway.Notice, error) {
		return g.ReadWebhook(nil, []byte(strings.Replace(body, old, replacement, 1)))
	}
	captured, err := read("", "")
	require.NoError(t, err)
	assert.Equal(t, gateway.Notice{
		EventID: captured.EventID, Reference: "order-1", ProviderID: "t-1",
		Announces: gateway.Announcement{Direction: gateway.In, ID: "t-1"}, SignedCents: price.Cents,
	}, captured)
	repeat, _ := read("[1]", "[2]")
	assert.Equal(t, captured, repeat)
	settled, err := read("capture", "settlement")
	require.NoError(t, err)
	assert.NotEqual(t, captured.EventID, settled.EventID)

	for old, replacement := range map[string]string{"150000.00": "150000", "order-1": "order-2", `"200"`: `"201"`, "signature_key": "other", "{": ""} {
		_, err := read(old, replacement)
		assert.Equal(t, fault.InvalidSignature, fault.CodeOf(err), old)
	}
}
