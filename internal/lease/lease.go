// Package lease decides who may work on a record: a payment, a webhook or a message.
//
// Invariants:
//   - A record has one holder at a time, and a holder that dies leaves work that
//     falls due by itself.
//   - A call to the outside ends before the lease does.
//   - A former holder can neither renew nor release its successor's lease.
//   - Each write here raises the record's "version", so a save that was prepared
//     before it no longer matches.
//   - A panic is its job's error. The job backs off, and the others go on.
package lease

import (
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/metrics"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Lease is the right to work on one record. It is stored in the record's "lease" field.
//
// One time serves two ends: while there is a Holder it is when the lease runs
// out, and otherwise it is when the record next needs a worker. With no time,
// nothing is left to do.
type Lease struct {
	Holder string    `bson:"holder,omitempty"`
	DueAt  time.Time `bson:"due_at,omitempty"`
	// Routine marks work that can wait for all that is not. Taking the lease clears
	// it, since nobody knows what a holder that dies had begun.
	Routine bool `bson:"routine,omitempty"`
	// Sending marks a holder that has decided to move money, and can no longer be stopped.
	Sending bool `bson:"sending,omitempty"`
}

// Held reports whether somebody holds the lease at the given time.
func (l Lease) Held(now time.Time) bool { return l.Holder != "" && l.DueAt.After(now) }

// Scheduled matches the records that still need a worker, now or later.
var Scheduled = bson.M{"lease.due_at": bson.M{"$exists": true}}

// DueIndex is the index by which a queue finds a collection's due records.
func DueIndex(collection string) mongodb.Index {
	return mongodb.Index{Collection: collection, Name: "due", Keys: []string{"lease.due_at"}, Partial: Scheduled}
}

// Record is a document with a lease.
type Record interface {
	// Filter is a new map that matches the record by its "_id" and its shard key.
	Filter() bson.M
	CurrentLease() Lease
}

// Config is what all the leases of an instance share.
type Config struct {
	// Term is longer than CallTimeout, which bounds one call to the outside.
	Term, CallTimeout time.Duration
	Now               func() time.Time
	Logger            *slog.Logger
	Metrics           *metrics.Metrics
}

// Leases hands out the leases on one kind of job.
type Leases[T Record] struct {
	cfg        Config
	kind       string
	collection *mongo.Collection
}

// On returns the leases on a collection. Kind names its jobs in logs and metrics.
func On[T Record](collection *mongo.Collection, kind string, cfg Config) *Leases[T] {
	cfg.Metrics.AddJob(kind)
	return &Leases[T]{cfg: cfg, kind: kind, collection: collection}
}

// New returns a lease for a record that is about to be inserted.
func (l *Leases[T]) New() Lease {
	return Lease{Holder: rand.Text(), DueAt: l.cfg.Now().Add(l.cfg.Term)}
}

// Claim takes the lease on the record that matches, unless somebody holds it.
func (l *Leases[T]) Claim(ctx context.Context, filter bson.M) (T, bool, error) {
	free := bson.A{bson.M{"lease.holder": bson.M{"$exists": false}}, l.due()}
	return mongodb.Modify[T](ctx, l.collection, bson.M{"$and": bson.A{filter, bson.M{"$or": free}}}, l.take())
}

func (l *Leases[T]) due() bson.M { return bson.M{"lease.due_at": bson.M{"$lte": l.cfg.Now()}} }

func (l *Leases[T]) take() bson.M { return setting(bson.M{"lease": l.New()}) }

func setting(fields bson.M) bson.M {
	return bson.M{"$set": fields, "$inc": bson.M{"version": int64(1)}}
}
