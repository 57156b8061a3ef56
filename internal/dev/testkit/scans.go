package testkit

import (
	"context"
	"fmt"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
)

const (
	collectionScan = "COLLSCAN"
	idScan         = "IXSCAN { _id: 1 }"
)

// watchForScans has the profiler note each operation that may have read a whole
// collection. A mongos has no profiler.
//
// The server's notablescan parameter would miss a walk of the _id index, and would
// also stop the tests and the audit, which scan on purpose.
func (d database) watchForScans(ctx context.Context) error {
	if shared.sharded {
		return nil
	}
	suspect := bson.M{"$or": bson.A{
		bson.M{"planSummary": collectionScan, "appName": bson.M{"$regex": "^" + instancePrefix}},
		bson.M{"planSummary": idScan, "command.sort._id": bson.M{"$exists": true}},
	}}
	return d.RunCommand(ctx, bson.D{{Key: "profile", Value: 1}, {Key: "filter", Value: suspect}}).Err()
}

// Scans describes the queries of this World's instances, since the last call,
// whose cost grows with the collection. Any that a test leaves uncollected fail it.
func (w *World) Scans() (scans []string) {
	if shared.sharded {
		return nil
	}
	filter := bson.M{
		"appName": bson.M{"$regex": "^" + w.name},
		// Every start reads the few migrations.
		"ns": bson.M{"$ne": w.DB.Name() + ".migrations"},
		// Asking whether there is any document at all reads one.
		"$nor": bson.A{bson.M{"command.filter": bson.M{}, "command.limit": 1, "command.sort": nil}},
		"$or": bson.A{
			bson.M{"planSummary": collectionScan},
			// A list that filters what it fetches in _id order, because no other index
			// was on offer. On a handful of records the planner may prefer it to one that is.
			bson.M{
				"execStats.inputStage.filter": bson.M{"$exists": true},
				"fromMultiPlanner":            bson.M{"$ne": true},
				"fromPlanCache":               bson.M{"$ne": true},
			},
		},
	}
	var operations []struct {
		Namespace string   `bson:"ns"`
		Plan      string   `bson:"planSummary"`
		Command   bson.Raw `bson:"command"`
	}
	ctx := context.Background()
	cursor, err := w.DB.Collection("system.profile").Find(ctx, filter)
	require.NoError(w.t, err)
	require.NoError(w.t, cursor.All(ctx, &operations))
	for _, op := range operations[w.scansSeen:] {
		scans = append(scans, fmt.Sprintf("%s of %s by %s", op.Plan, op.Namespace, op.Command))
	}
	w.scansSeen = len(operations)
	return scans
}

func (w *World) checkScans() {
	assert.Empty(w.t, w.Scans(), "a request or a worker scanned a collection")
}
