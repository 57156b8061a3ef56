package outbox

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	redeliveriesCollection = "redeliveries"
	// requeueBatch is more than a worker sends in one pass, so that sending never
	// waits for a redelivery to get further, and few enough for a busy database to write in time.
	requeueBatch = 300
)

// RedeliveryIndexes has a migration make the collection, which a transaction that
// spans shards cannot.
var RedeliveryIndexes = []mongodb.Index{{Collection: redeliveriesCollection, Name: "by_date", Keys: []string{"note.at"}}}

var undelivered = bson.M{"$in": bson.A{Queued, Failed}}

// RedeliverAllRequest sends every waiting and failed event again.
type RedeliverAllRequest struct {
	idempotency.Caller
	Reason string
}

// Fingerprint tells this intent from any other under the same key.
func (r RedeliverAllRequest) Fingerprint() string {
	return idempotency.Fingerprint("redeliver all", r.Reason)
}

// Redelivery is one walk over the undelivered events. Only this record commits with
// the key, since the events may be more than a transaction or a request can write.
type Redelivery struct {
	ID string `bson:"_id"`
	// Events is how many had failed or were waiting when it was asked for.
	Events int64 `bson:"events"`
	// Note goes into each event's history.
	Note history.Event `bson:"note"`
	// Reached is the id of the last message that the walk has passed.
	Reached string `bson:"reached"`
	Done    bool   `bson:"done"`
}

// RedeliverAll starts a redelivery once for each user and key, and takes its first
// step. The events' workers take the others.
func (o *Outbox) RedeliverAll(ctx context.Context, r RedeliverAllRequest) (started Redelivery, replayed bool, err error) {
	redeliveries := o.db.Collection(redeliveriesCollection)
	id, replayed, err := idempotency.Once(ctx, o.db, r.Caller, r.Fingerprint(), func(ctx context.Context, id string) error {
		if !o.on[ChannelEvent] {
			return ErrOff(ChannelEvent)
		}
		at := history.Stamp{Time: o.cfg.Now(), By: r.Owner}
		waiting := bson.M{"status": undelivered, "channel": ChannelEvent, "$expr": bson.M{"$not": o.inFlight()}}
		count, err := o.messages.CountDocuments(ctx, waiting, options.Count().SetHint("status"))
		if err != nil {
			return fmt.Errorf("count the undelivered events: %w", err)
		}
		if _, err := redeliveries.InsertOne(ctx, Redelivery{ID: id, Events: count, Note: at.Event(Redelivered, history.WithoutContacts(r.Reason))}); err != nil {
			return fmt.Errorf("record a redelivery: %w", err)
		}
		return nil
	})
	if err == nil {
		started, _, err = mongodb.FindSurely[Redelivery](ctx, redeliveries, bson.M{"_id": id})
	}
	if err == nil {
		_, err = o.ContinueRedelivery(ctx, started)
	}
	return started, replayed, err
}

// LatestRedelivery is the zero value if there has been none. It covers whatever an
// earlier one has left, since each walk starts at the oldest event.
func (o *Outbox) LatestRedelivery(ctx context.Context) (Redelivery, error) {
	latest, err := mongodb.FindAll[Redelivery](ctx, o.db.Collection(redeliveriesCollection), bson.M{},
		options.Find().SetSort(bson.M{"_id": -1}).SetLimit(1))
	if len(latest) == 0 {
		return Redelivery{}, err
	}
	return latest[0], nil
}

// ContinueRedelivery takes one step of a walk, and returns how many messages it passed.
// It needs no lease: a step that is taken twice changes nothing the second time.
func (o *Outbox) ContinueRedelivery(ctx context.Context, r Redelivery) (int, error) {
	if r.ID == "" || r.Done {
		return 0, nil
	}
	// WhatsApp messages are passed over later, so that they too count towards the batch.
	batch, err := mongodb.FindAll[Message](ctx, o.messages, bson.M{"status": undelivered, "_id": bson.M{"$gt": r.Reached}},
		options.Find().SetHint("status").SetSort(bson.M{"_id": 1}).SetLimit(requeueBatch).SetProjection(bson.M{"_id": 1}))
	if err != nil {
		return 0, err
	}
	ids := make([]string, len(batch))
	for i, m := range batch {
		ids[i], r.Reached = m.ID, m.ID
	}
	if err := o.requeueEvents(ctx, r, ids); err != nil {
		return 0, err
	}
	progress := bson.M{"$max": bson.M{"reached": r.Reached, "done": len(batch) < requeueBatch}}
	if _, err := o.db.Collection(redeliveriesCollection).UpdateByID(ctx, r.ID, progress); err != nil {
		return 0, fmt.Errorf("record a redelivery's progress: %w", err)
	}
	return len(batch), nil
}

// requeueEvents leaves an event in flight to its holder, who finds the fresh budget
// should the attempt fail. Each event remembers the redelivery, and so gets it once.
func (o *Outbox) requeueEvents(ctx context.Context, r Redelivery, ids []string) error {
	now := o.cfg.Now()
	filter := bson.M{"_id": bson.M{"$in": ids}, "channel": ChannelEvent, "status": undelivered, "redelivery_id": bson.M{"$not": bson.M{"$gte": r.ID}}}
	// Without $literal, a reason that starts with $ would be read as a field.
	notes := bson.M{"$concatArrays": bson.A{bson.M{"$ifNull": bson.A{"$history", bson.A{}}}, bson.M{"$literal": history.Log{r.Note}}}}
	requeue := mongo.Pipeline{{{Key: "$set", Value: bson.M{
		"status": Queued, "needs_attention": false, "failure_reason": "$$REMOVE", "requeued_at": now, "redelivery_id": r.ID,
		"lease":   bson.M{"$cond": bson.A{o.inFlight(), "$lease", lease.Lease{DueAt: now}}},
		"history": bson.M{"$slice": bson.A{notes, -maxNotes}},
	}}}}
	if _, err := o.messages.UpdateMany(ctx, filter, requeue, options.UpdateMany().SetHint("_id_")); err != nil {
		return fmt.Errorf("queue events again: %w", err)
	}
	return nil
}

// inFlight is lease.Lease.Held as an expression.
func (o *Outbox) inFlight() bson.M {
	return bson.M{"$and": bson.A{"$lease.holder", bson.M{"$gt": bson.A{"$lease.due_at", o.cfg.Now()}}}}
}
