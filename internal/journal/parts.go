package journal

import (
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/calendar"
)

// Part is the rows that occurred in one period and were recorded in another.
type Part struct{ Occurred, Recorded calendar.Period }

// Subtotal adds up only what never changes in a row, so that it can be stored.
type Subtotal struct {
	Subject     `bson:",inline"`
	AmountCents int64 `bson:"amount_cents"`
}

// Subject is what the rows of a Subtotal share.
type Subject struct {
	Currency string `bson:"currency"`
	CourseID string `bson:"course_id"`
	Kind     string `bson:"kind"`
}

// SumParts returns the subtotals of each part, in one read of the rows that are within
// a selection. The parts must not overlap, and the last should be the likeliest.
func (j *Journal) SumParts(ctx context.Context, within Selection, parts []Part) ([][]Subtotal, error) {
	var branches bson.A
	for i, part := range slices.Backward(parts) {
		branches = append(branches, bson.M{"case": bson.M{"$and": append(holds(part.Occurred, "$at"), holds(part.Recorded, "$recorded_at")...)}, "then": i})
	}
	const none = -1
	pipeline := bson.A{bson.M{"$match": within.filter()}, bson.M{"$group": bson.M{
		"_id": bson.M{
			"part":     bson.M{"$switch": bson.M{"branches": branches, "default": none}},
			"currency": "$currency", "course_id": "$course_id", "kind": "$kind",
		},
		"amount_cents": bson.M{"$sum": "$amount_cents"},
	}}}
	cursor, err := j.rows.Aggregate(ctx, pipeline, inMemory(within))
	if err != nil {
		return nil, fmt.Errorf("sum parts of the journal: %w", err)
	}
	type group struct {
		Of struct {
			Part    int `bson:"part"`
			Subject `bson:",inline"`
		} `bson:"_id"`
		AmountCents int64 `bson:"amount_cents"`
	}
	sums := make([][]Subtotal, len(parts))
	return sums, visitAll(ctx, cursor, func(g group) error {
		if g.Of.Part != none {
			sums[g.Of.Part] = append(sums[g.Of.Part], Subtotal{g.Of.Subject, g.AmountCents})
		}
		return nil
	})
}

// holds returns the expressions that are all true of a field within the period.
func holds(p calendar.Period, field string) (all bson.A) {
	if !p.From.IsZero() {
		all = append(all, bson.M{"$gte": bson.A{field, p.From}})
	}
	if !p.Until.IsZero() {
		all = append(all, bson.M{"$lt": bson.A{field, p.Until}})
	}
	return all
}
