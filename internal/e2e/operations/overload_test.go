package operations

import (
	"net/http"
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/payment/processor"
)

// It runs alone, and its buyers come and go in waves, so that no request meets a
// time limit on a slow machine.
func TestStalledProviderRefusesOnlyThePurchasesThatNeedIt(t *testing.T) {
	const wave = 64
	w, api := testkit.StartSelling(t)
	user, earlier := api.As("learner-1"), testkit.Order()
	bought := user.Enroll(earlier).Paid(t)

	holds, calls := make([]*testkit.Hold, processor.MaxProviderCalls), make(chan testkit.Reply, processor.MaxProviderCalls)
	crowd := api.As("learner-2")
	for some := range slices.Chunk(holds, wave) {
		for i := range some {
			some[i] = w.Provider.HoldNext(testkit.BeforeCharge)
			go func() { calls <- crowd.Enroll(testkit.Order()) }()
		}
		for _, hold := range some {
			testkit.Await(t, hold.Reached())
		}
	}

	excess := testkit.Order()
	user.Enroll(excess).Unavailable(t)
	stored := testkit.Read(user.ListEnrollments(t.Context(), nil))
	require.Len(t, testkit.OK[sekali.EnrollmentList](t, stored).Data, 1, "only the earlier purchase")

	assert.Equal(t, bought, user.Enroll(earlier).Paid(t))
	enrollForFree(t, api, user)
	enrollByBalance(t, api, user)
	require.Empty(t, calls, "the provider was to be stalled all along")

	for some := range slices.Chunk(holds, wave) {
		for _, hold := range some {
			hold.Release()
		}
		for range some {
			testkit.Await(t, calls).Paid(t)
		}
	}
	retry := user.Enroll(excess)
	retry.Paid(t)
	assert.False(t, retry.Replayed())
	assert.Equal(t, processor.MaxProviderCalls+2, w.Provider.Charges())
}

func enrollForFree(t *testing.T, api *testkit.Instance, user testkit.User) {
	t.Helper()
	terms, order := testkit.Terms(), testkit.Order()
	terms.PriceCents, order.AmountCents, order.CourseID = 0, 0, "free-intro"
	api.Sell(order.CourseID, terms)
	user.Enroll(order).Paid(t)
}

func enrollByBalance(t *testing.T, api *testkit.Instance, user testkit.User) {
	t.Helper()
	account := testkit.OK[sekali.Wallet](t, testkit.Read(user.GetWallet(t.Context()))).Account
	credit := testkit.Read(api.As("finance-1", "finance").CreditWallet(t.Context(), account,
		&sekali.CreditWalletParams{IdempotencyKey: uuid.NewString()}, sekali.CreditRequest{AmountCents: testkit.Price, Reason: "Top-up"}))
	require.Equal(t, http.StatusCreated, credit.Status, credit)
	order := testkit.Order()
	order.PaymentMethod = &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeBalance}
	user.Enroll(order).Paid(t)
}
