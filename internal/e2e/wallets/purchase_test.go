package wallets

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
)

func TestABalancePaysForACourseAndTakesItsRefunds(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	h, order, key := b.open("learner-1", price), balanceOrder(), testkit.NewKey()

	bought := h.Enroll(order).Paid(t)
	assert.Equal(t, bought.ID, h.Enroll(order).Paid(t).ID)
	b.expect(h, 0)

	first := refund(b.api, bought.ID, key, part).Refunded(t)
	b.Clock.Advance(pastRetention)
	assert.Equal(t, first.ID, refund(b.api, bought.ID, key, part).Refunded(t).ID)
	b.expect(h, part)

	refund(b.api, bought.ID, testkit.NewKey(), price-part).Refunded(t)
	b.expect(h, price)
	assert.Equal(t, sekali.PaymentStatusRefunded, testkit.OK[sekali.Enrollment](t, h.Recheck(bought.ID)).PaymentStatus)
	assert.Zero(t, b.Provider.Charges())
}

func TestOneKeyCanNameATransferAndAPurchase(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	from, to, order := b.open("learner-1", price+part), b.open("learner-2", 0), balanceOrder()
	posted(t, transfer(from.User, to.account, *order.IdempotencyKey, part))
	from.Enroll(order).Paid(t)
	b.expect(from, 0)
}

func TestAUserWithNoWalletYetHasTooLittle(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	requireTooLittle(t, b.api.As("learner-2").Enroll(balanceOrder()))
	requireTooLittle(t, transfer(b.api.As("learner-3"), b.open("learner-1", 0).account, testkit.NewKey(), part))
}

func TestABalanceDoesNotPayInAnotherCurrency(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	terms := testkit.Terms()
	terms.Currency = new("USD")
	b.api.Sell(testkit.CourseID, terms)
	b.open("learner-1", price).Enroll(balanceOrder()).Invalid(t, "payment_method.type")
}

// A former lease holder's call can reach the ledger at any time, so these tests
// make such calls themselves.
func paymentOf(h holder, order sekali.EnrollmentRequest) gateway.Payment {
	return gateway.Payment{LearnerID: h.id, Key: idempotency.Key(*order.IdempotencyKey), Amount: money.Money{Cents: price, Currency: money.IDR}}
}

func TestALateChargeRepeatsTheFirstAnswer(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	h, balanceGateway := b.open("learner-1", price), b.api.App.Wallets.Gateway()
	paid, declined, cancelled := balanceOrder(), balanceOrder(), balanceOrder()
	h.Enroll(paid).Paid(t)
	requireTooLittle(t, h.Enroll(declined))
	_, err := balanceGateway.Cancel(t.Context(), paymentOf(h, cancelled))
	require.NoError(t, err)
	b.topUp(h, price)

	for status, order := range map[gateway.Status]sekali.EnrollmentRequest{gateway.Paid: paid, gateway.Declined: declined, gateway.Closed: cancelled} {
		report, err := balanceGateway.Charge(t.Context(), paymentOf(h, order))
		require.NoError(t, err)
		assert.Equal(t, status, report.Status)
		assert.NotEmpty(t, report.ProviderID)
	}
	b.expect(h, price)
}

func TestTheLedgerRefundsAReferenceOnceAndNoMoreThanWasPaid(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	h, order, key := b.open("learner-1", price), balanceOrder(), testkit.NewKey()
	bought := h.Enroll(order).Paid(t)
	require.Equal(t, http.StatusCreated, refund(b.api, bought.ID, key, part).Status)

	for reference, status := range map[string]gateway.RefundStatus{
		gateway.RefundReference("finance-1", idempotency.Key(key)): gateway.RefundSucceeded,
		"another": gateway.RefundFailed,
	} {
		payment := paymentOf(h, order)
		report, err := b.api.App.Wallets.Gateway().Refund(t.Context(), payment, gateway.Refund{Reference: reference, Amount: payment.Amount})
		require.NoError(t, err)
		assert.Equal(t, status, report.Status)
	}
	b.expect(h, part)
}
