package audit

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
)

// tally is what two collections say about one thing, such as a course's seats.
type tally struct {
	Key struct {
		ID string `bson:"id"`
		// Part narrows the ID, as a learner narrows a voucher.
		Part string `bson:"part"`
	} `bson:"_id"`
	// Expected is added up from the records, and Found from what must agree with them.
	Expected int64 `bson:"expected"`
	Found    int64 `bson:"found"`
	// Under and Over are how far work in flight lets Found differ from Expected.
	Under int64 `bson:"under"`
	Over  int64 `bson:"over"`
	// Limit is the most that Expected may be, and Least the least that Found may.
	// Each is nil where there is none.
	Least *int64 `bson:"least"`
	Limit *int64 `bson:"limit"`
	// Name is what to print in place of an ID that is a secret.
	Name string `bson:"name"`
}

func (t tally) differs() bool   { return t.Found < t.Expected-t.Under || t.Found > t.Expected+t.Over }
func (t tally) overLimit() bool { return t.Limit != nil && t.Expected > *t.Limit }

// suspect is differs, overLimit or a sum below its least, for the server to filter by.
var suspect = bson.M{"$or": bson.A{
	op("$lt", "$found", op("$subtract", "$expected", "$under")),
	op("$gt", "$found", op("$add", "$expected", "$over")),
	op("$gt", "$expected", op("$ifNull", "$limit", "$expected")),
	op("$lt", "$found", op("$ifNull", "$least", "$found")),
}}

// source is one collection's share of the tallies. Each document that passes the
// stages gives an "id", perhaps a "part", and any of a tally's other fields.
type source struct {
	collection string
	stages     bson.A
	gives      bson.M
}

func (s source) pipeline() bson.A {
	return append(slices.Clip(s.stages), bson.M{"$replaceWith": s.gives})
}

// union is the stage that adds the source to another collection's pipeline.
func (s source) union() bson.M {
	return bson.M{"$unionWith": bson.M{"coll": s.collection, "pipeline": s.pipeline()}}
}

// compare adds up both sources by key, applies any further stages, and gives
// judge the tallies that are suspect. One aggregation reads both sides of a
// tally, and so at the same snapshot time.
func (a *auditor) compare(ctx context.Context, records, counters source, judge func(tally), then ...any) error {
	return a.addUp(ctx, comparison(records, counters, judge, then...))
}

func comparison(records, counters source, judge func(tally), then ...any) grouping {
	both := append(records.pipeline(), counters.union())
	return grouping{
		collection: records.collection, stages: both, key: bson.D{{Key: "id", Value: "$id"}, {Key: "part", Value: "$part"}},
		sums: bson.M{
			"expected": bson.M{"$sum": "$expected"}, "found": bson.M{"$sum": "$found"},
			"under": bson.M{"$sum": "$under"}, "over": bson.M{"$sum": "$over"},
			"limit": bson.M{"$max": "$limit"}, "least": bson.M{"$max": "$least"}, "name": bson.M{"$max": "$name"},
		},
		then: slices.Concat(then, where(bson.M{"$expr": suspect})), judge: judge,
	}
}

// snapshot has a whole aggregation see the database as it was at one moment.
func (a *auditor) snapshot(collection string) *mongo.Collection {
	return a.DB.Collection(collection, options.Collection().SetReadConcern(readconcern.Snapshot()))
}

func op(name string, args ...any) bson.M { return bson.M{name: bson.A(args)} }
