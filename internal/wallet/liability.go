package wallet

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const businessIndex = "business_by_time"

// LiabilityIndexes hold all that Liability reads. Account numbers sort before
// letters, so a wallet's own entries, and with them transfers, are left out.
var LiabilityIndexes = []mongodb.Index{{
	Collection: entriesCollection, Name: businessIndex, Keys: []string{"account", "created_at", "amount_cents"},
	Partial: bson.M{"account": bson.M{"$gte": "business:"}}, Hinted: true,
}}

// Liability is how the sum of all balances changed in a period.
type Liability struct{ OpeningCents, CreditedCents, DebitedCents, SpentCents, RefundedCents int64 }

// ClosingCents is the sum of all balances when the period ended.
func (l Liability) ClosingCents() int64 {
	return l.OpeningCents + l.CreditedCents - l.DebitedCents - l.SpentCents + l.RefundedCents
}

// Liability reads the business's side of the ledger, which mirrors the wallets', from
// its beginning to the period's end. The caller's context sets the time limit.
func (l *Ledger) Liability(ctx context.Context, period calendar.Period) (owed Liability, err error) {
	var sums []struct {
		Of struct {
			Account string `bson:"account"`
			Earlier bool   `bson:"earlier"`
		} `bson:"_id"`
		Cents int64 `bson:"cents"`
	}
	// There are eight groups at most, and a debug build of MongoDB would spill even those.
	cursor, err := l.entries.Aggregate(ctx, bson.A{
		bson.M{"$match": bson.M{
			"account":    bson.M{"$in": slices.Sorted(maps.Values(businessAccounts))},
			"created_at": mongodb.Within(calendar.Period{Until: period.Until}),
		}},
		bson.M{"$group": bson.M{
			"_id":   bson.M{"account": "$account", "earlier": bson.M{"$lt": bson.A{"$created_at", period.From}}},
			"cents": bson.M{"$sum": "$amount_cents"},
		}},
	}, options.Aggregate().SetHint(businessIndex).SetAllowDiskUse(false))
	if err == nil {
		err = cursor.All(ctx, &sums)
	}
	if err != nil {
		return Liability{}, fmt.Errorf("sum the ledger: %w", err)
	}
	during := map[string]int64{}
	for _, sum := range sums {
		if sum.Of.Earlier {
			owed.OpeningCents -= sum.Cents
		} else {
			during[sum.Of.Account] = sum.Cents
		}
	}
	owed.CreditedCents, owed.RefundedCents = -during[businessAccounts[Credit]], -during[businessAccounts[Refund]]
	owed.DebitedCents, owed.SpentCents = during[businessAccounts[Debit]], during[businessAccounts[Purchase]]
	return owed, nil
}
