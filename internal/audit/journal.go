package audit

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/payment"
)

// checkJournal wants one row for each movement but an imported payment, and no other. A
// row that says something else than its movement shows twice: as missing, and as unexplained.
func (a *auditor) checkJournal(ctx context.Context) error {
	eachMovement := bson.A{
		bson.M{"$unwind": "$movements"},
		bson.M{"$match": op("$nor", bson.M{"payment.gateway": payment.Imported, "movements.kind": payment.KindPayment})},
	}
	return a.compare(ctx,
		source{enrollment.Collection, eachMovement, bson.M{
			"id":       "$_id",
			"part":     words("$movements.kind", "$movements.id", "$movements.amount_cents", "$movements.currency", "$movements.at", "$learner_id", "$course_id"),
			"expected": 1,
			// Without the mark, the row may be yet to come.
			"under": op("$cond", "$movements.journaled", 0, 1),
		}},
		source{journal.Collection, nil, bson.M{
			"id":    "$enrollment_id",
			"part":  words("$kind", "$movement_id", "$amount_cents", "$currency", "$at", "$learner_id", "$course_id"),
			"found": 1,
		}},
		func(t tally) {
			a.report("journal_rows", fmt.Sprintf("enrollment=%q movement=%q", t.Key.ID, t.Key.Part), t.Expected, t.Found)
		})
}

// words is an expression for the fields as text, with spaces between them.
func words(fields ...string) bson.M {
	var parts bson.A
	for _, field := range fields {
		parts = append(parts, " ", bson.M{"$convert": bson.M{"input": field, "to": "string", "onError": "?", "onNull": "?"}})
	}
	return bson.M{"$concat": parts[1:]}
}
