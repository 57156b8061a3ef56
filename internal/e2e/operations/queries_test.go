package operations

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// Every test ends with the check for scans. This one shows that it can fail.
func TestQueryThatLosesItsIndexIsCaughtScanning(t *testing.T) {
	t.Parallel()
	w, api := testkit.StartSelling(t)
	admin := api.As("admin-1", "admin")
	caught := func(collection, index, plan string, act func()) {
		t.Helper()
		act()
		require.Empty(t, w.Scans())
		require.NoError(t, w.DB.Collection(collection).Indexes().DropOne(t.Context(), index))
		act()
		scans := w.Scans()
		require.Len(t, scans, 1)
		assert.Contains(t, scans[0], plan+" of "+w.DB.Name()+"."+collection)
	}

	caught("ledger_entries", "by_account", "IXSCAN { _id: 1 }", func() {
		require.Equal(t, http.StatusOK, api.As("learner-1").Send(http.MethodGet, "/api/wallet/entries", "").Status)
	})
	// A credit finds its wallet inside a transaction.
	caught("wallet_accounts", "unique_account", "COLLSCAN", func() {
		account := w.Documents("wallets")[0].Lookup("account").StringValue()
		reply := admin.Send(http.MethodPost, "/api/wallets/"+account+"/credits", `{"amount_cents": 100, "reason": "Top-up"}`,
			testkit.Header("Idempotency-Key", *testkit.Order().IdempotencyKey))
		require.Equal(t, http.StatusCreated, reply.Status, reply)
	})
}
