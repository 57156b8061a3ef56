package testkit

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
)

type storedWallet struct {
	Owner   string      `bson:"owner"`
	Account string      `bson:"account"`
	Balance money.Money `bson:"balance"`
}

type storedPosting struct {
	ID      string          `bson:"_id"`
	Key     idempotency.Key `bson:"idempotency_key"`
	Kind    string          `bson:"kind"`
	Cents   int64           `bson:"amount_cents"`
	Refused string          `bson:"refused"`
}

type storedEntry struct {
	ID           string `bson:"_id"`
	Account      string `bson:"account"`
	PostingID    string `bson:"posting_id"`
	Cents        int64  `bson:"amount_cents"`
	BalanceAfter int64  `bson:"balance_after_cents"`
}

// enrollmentKinds are the kinds of posting that an enrollment must show too.
var enrollmentKinds = map[string]sim.Kind{"purchase": sim.Charge, "refund": sim.Refund}

// checkLedger requires that each posting's entries cancel out, and that each
// balance is the sum of its entries and was never negative. It returns what the
// wallets paid for enrollments and got back.
func (w *World) checkLedger() (sums []sum) {
	postings, wanted := map[string]storedPosting{}, map[string][]int64{}
	for _, p := range readAll[storedPosting](w, "ledger_postings") {
		if postings[p.ID] = p; p.Refused == "" {
			wanted[p.ID] = []int64{-p.Cents, p.Cents}
		}
	}
	wallets, owners := readAll[storedWallet](w, "wallets"), map[string]string{}
	for _, wallet := range wallets {
		owners[wallet.Account] = wallet.Owner
	}

	entries := readAll[storedEntry](w, "ledger_entries")
	slices.SortFunc(entries, func(a, b storedEntry) int { return strings.Compare(a.ID, b.ID) })
	sides, balances := map[string][]int64{}, map[string]int64{}
	for _, e := range entries {
		sides[e.PostingID] = append(sides[e.PostingID], e.Cents)
		slices.Sort(sides[e.PostingID])
		if strings.HasPrefix(e.Account, "business:") {
			continue
		}
		balances[e.Account] += e.Cents
		assert.Contains(w.t, owners, e.Account, "entry %s has no wallet", e.ID)
		assert.Equal(w.t, balances[e.Account], e.BalanceAfter, "the balance after entry %s", e.ID)
		assert.GreaterOrEqual(w.t, balances[e.Account], int64(0), "entry %s overdraws its wallet", e.ID)
		p := postings[e.PostingID]
		if kind, ok := enrollmentKinds[p.Kind]; ok {
			reference := gateway.Payment{LearnerID: owners[e.Account], Key: p.Key}.Reference()
			sums = append(sums, sum{"balance", reference, kind, money.Money{Cents: -e.Cents, Currency: money.IDR}})
		}
	}
	assert.Equal(w.t, wanted, sides, "the postings and their entries differ")
	for _, wallet := range wallets {
		assert.Equal(w.t, balances[wallet.Account], wallet.Balance.Cents, "the balance of %s", wallet.Owner)
	}
	return sums
}
