package xendit_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
)

func setupFault(t *testing.T, err error) *gateway.SetupFault {
	t.Helper()
	var fault *gateway.SetupFault
	require.ErrorAs(t, err, &fault)
	assert.NotContains(t, err.Error(), "xnd_development_s")
	return fault
}

func TestAnOrderThatTheAccountCannotTakeIsASetupFault(t *testing.T) {
	for _, method := range methods {
		w := simulated(t)
		w.sim.Faults.MethodsOff.Store(true)
		report := w.charge(paymentBy(method))
		require.NotNil(t, report.Setup, method.Type)
		assert.Equal(t, report.Setup.Report(), report)
		assert.Contains(t, report.Setup.Fix, "Activate")

		w.sim.Faults.KeyRevoked.Store(true)
		assert.Contains(t, w.charge(paymentBy(method)).Setup.Fix, "SEKALI_XENDIT_SECRET_KEY")
	}
}

func TestOnlyACardCanBeThePayersFault(t *testing.T) {
	for _, c := range []struct {
		method gateway.Method
		status int
		code   string
		setup  bool
	}{
		{card, 400, "INVALID_TOKEN", false}, {card, 401, "INVALID_TOKEN", false}, {card, 403, "ACCOUNT_ACCESS_BLOCKED", false},
		{card, 201, "ACCOUNT_NOT_ACTIVATED", false}, {card, 201, "INVALID_MERCHANT_CREDENTIALS", true},
		{card, 403, "INVALID_MERCHANT_SETTINGS", true}, {card, 403, "REQUEST_FORBIDDEN_ERROR", true}, {card, 401, "SOMETHING_NEW", true},
		{qris, 400, "INVALID_VALUE_ERROR", true}, {hosted, 400, "INVALID_EXPIRY_DATE", true},
	} {
		body := fmt.Sprintf(`{"error_code":%q,"failure_code":%[1]q,"status":"FAILED","payment_request_id":"pr-1"}`, c.code)
		report, err := answering(t, c.status, body).Charge(t.Context(), paymentBy(c.method))
		require.NoError(t, err, c)
		assert.Equal(t, gateway.Declined, report.Status, c)
		assert.Equal(t, c.setup, report.Setup != nil, c)
	}
}

func TestASetupFaultEndsARefundAndLeavesEveryOtherCallUnknown(t *testing.T) {
	p := paymentBy(card)
	p.ProviderID = "pr-1"
	for status, code := range map[int]string{401: "INVALID_API_KEY", 403: "REQUEST_FORBIDDEN_ERROR"} {
		g := answering(t, status, `{"error_code":"`+code+`"}`)
		_, lookup := g.Lookup(t.Context(), p)
		_, cancel := g.Cancel(t.Context(), p)
		refund, err := g.Refund(t.Context(), p, gateway.Refund{ReceiptID: "py-1", Amount: money.Rupiah(1)})
		require.NoError(t, err)
		assert.Equal(t, gateway.RefundFailed, refund.Status)
		for _, err := range []error{lookup, cancel, refund.Setup} {
			assert.Equal(t, code, setupFault(t, err).Code)
		}
	}
}

func TestTheBudgetPausesUntilTheRateLimitResets(t *testing.T) {
	w := simulated(t)
	budget := gateway.NewBudget(0, w.sim.Now)
	w.sim.Faults.Next(sim.OpLookup, sim.Fault{Throttle: 58 * time.Second})
	_, err := w.Lookup(budget.Watch(t.Context()), paymentBy(qris))
	require.Error(t, err)

	w.advance(57 * time.Second)
	assert.True(t, budget.Paused())
	w.advance(time.Second)
	assert.False(t, budget.Paused())
}

// failures examines the account, and returns the fix of each subject that fails.
func (w *world) failures() map[string]string {
	fixes := map[string]string{}
	for _, finding := range w.Examine(w.t.Context()) {
		if finding.Err != nil {
			fixes[finding.Subject] = setupFault(w.t, finding.Err).Fix
		}
	}
	return fixes
}

func TestExamineNamesEachFaultAndChangesNothing(t *testing.T) {
	w := simulated(t)
	assert.Empty(t, w.failures())
	assert.Equal(t, "accepted, in test mode", w.Examine(t.Context())[0].Detail)

	w.sim.TransactionsForbidden.Store(true)
	w.sim.Faults.DisputesForbidden.Store(true)
	w.returnTo("http://localhost/return")
	fixes := w.failures()
	assert.Contains(t, fixes["transactions"], "Transaction Read")
	assert.Contains(t, fixes["disputes"], "disputes API")
	assert.Contains(t, fixes["return URL"], "SEKALI_RETURN_URL")

	w.sim.Faults.KeyRevoked.Store(true)
	assert.Contains(t, w.failures()["key"], "SEKALI_XENDIT_SECRET_KEY")
	assert.Zero(t, w.sim.Faults.Calls(sim.OpCharge))
	assert.Error(t, answering(t, 404, "<html>").Examine(t.Context())[0].Err, "only Xendit's own 404 accepts a key")
}

func TestEachTrialOpensAndMovesNoMoney(t *testing.T) {
	w := simulated(t)
	require.Len(t, w.Trials(), 12)
	for _, trial := range w.Trials() {
		p := paymentBy(trial.Method)
		p.Amount = trial.Amount
		report := w.charge(p)
		require.NotNil(t, report.NextAction, trial)
		p.ProviderID = report.ProviderID
		assert.Equal(t, trial.Method.Type != gateway.EWallet, w.must(w.Cancel(t.Context(), p)).Status == gateway.Closed, trial)
	}
	assert.Empty(t, w.sim.Journal.Entries())
	w.returnTo("")
	assert.Len(t, w.Trials(), 10, "wallets need a return URL")
}
