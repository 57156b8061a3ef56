package audit

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/wallet"
)

// business stands for all of the business's accounts, which have no balance.
const business = "business"

var (
	ofBusiness = bson.M{"$regexMatch": bson.M{"input": "$account", "regex": "^" + business + ":"}}
	notRefused = bson.M{"refused": bson.M{"$exists": false}}
	negated    = op("$subtract", 0, "$amount_cents")
)

func (a *auditor) checkPostingSums(ctx context.Context) error {
	return a.addUp(ctx, grouping{
		collection: wallet.EntriesCollection, key: bson.D{{Key: "id", Value: "$posting_id"}}, sums: bson.M{"found": bson.M{"$sum": "$amount_cents"}},
		then:  where(bson.M{"found": bson.M{"$ne": 0}}),
		judge: func(t tally) { a.report("posting_unbalanced", fmt.Sprintf("posting=%q", t.Key.ID), 0, t.Found) },
	})
}

// checkPostingEntries finds what a sum of zero hides: entries that are both lost,
// both wrong, or on other accounts than their posting names.
func (a *auditor) checkPostingEntries(ctx context.Context) error {
	sides := append(where(notRefused),
		bson.M{"$project": bson.M{"side": bson.A{
			bson.M{"account": "$from_account", "cents": negated},
			bson.M{"account": "$to_account", "cents": "$amount_cents"},
		}}},
		bson.M{"$unwind": "$side"})
	return a.compare(ctx,
		source{wallet.PostingsCollection, sides, bson.M{"id": "$_id", "part": op("$ifNull", "$side.account", business), "expected": "$side.cents"}},
		source{wallet.EntriesCollection, nil, bson.M{"id": "$posting_id", "part": op("$cond", ofBusiness, business, "$account"), "found": "$amount_cents"}},
		func(t tally) {
			a.report("posting_entries", fmt.Sprintf("posting=%q account=%q", t.Key.ID, t.Key.Part), t.Expected, t.Found)
		})
}

func (a *auditor) checkBalances(ctx context.Context) error {
	return a.compare(ctx,
		source{wallet.EntriesCollection, where(bson.M{"$expr": op("$not", ofBusiness)}), bson.M{"id": "$account", "expected": "$amount_cents"}},
		source{wallet.WalletsCollection, nil, bson.M{"id": "$account", "found": "$balance.amount_cents", "least": 0}},
		func(t tally) {
			subject := fmt.Sprintf("account=%q", t.Key.ID)
			if t.differs() {
				a.report("balance", subject, t.Expected, t.Found)
			}
			if t.Found < 0 {
				a.report("balance_negative", subject, "at least 0", t.Found)
			}
		})
}

// checkBalancePayments holds what an enrollment has kept against what the ledger
// has. The ledger commits first, so it may be ahead by what is still pending.
func (a *auditor) checkBalancePayments(ctx context.Context) error {
	refunds := func(condition any) bson.M {
		return bson.M{"$sum": bson.M{"$map": bson.M{"input": "$refunds", "in": op("$cond", condition, "$$this.amount_cents", 0)}}}
	}
	awaitsMoney := op("$and", op("$eq", "$payment_status", payment.Pending), op("$eq", bson.M{"$sum": "$movements.amount_cents"}, 0))
	return a.compare(ctx,
		source{enrollment.Collection, where(bson.M{"payment.gateway": wallet.GatewayName}), bson.M{
			"id": "$learner_id", "part": "$idempotency_key", "name": "$_id",
			// A manual refund went back outside the ledger.
			"expected": op("$add", bson.M{"$sum": "$movements.amount_cents"}, refunds("$$this.manual")),
			"under":    refunds(op("$eq", "$$this.status", gateway.RefundPending)),
			"over":     op("$cond", awaitsMoney, "$amount_cents", 0),
		}},
		source{wallet.PostingsCollection, where(op("$and", notRefused, bson.M{"kind": op("$in", wallet.Purchase, wallet.Refund)})), bson.M{
			"id": "$owner", "part": "$idempotency_key",
			"found": op("$cond", op("$eq", "$kind", wallet.Refund), negated, "$amount_cents"),
		}},
		func(t tally) {
			a.report("balance_payment", fmt.Sprintf("enrollment=%q learner=%q key=%q", t.Name, t.Key.ID, t.Key.Part), t.Expected, t.Found)
		})
}
