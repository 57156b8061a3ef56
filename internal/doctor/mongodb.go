package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	// schemaTimeout bounds reading the migrations and all of their indexes.
	schemaTimeout = 15 * time.Second

	lifetimeParameter = "transactionLifetimeLimitSeconds"
	// advisedLifetime leaves our longest transaction as much time again.
	advisedLifetime = 2 * mongodb.Timeout
)

var errRollBack = errors.New("roll the transaction back")

var mongoRefusals = []cause{
	{"the user or the password was refused: mend them in SEKALI_MONGODB_URI, with the password percent-encoded, and see that its authSource is the user's database", []string{"auth error"}},
	{"the user may not do this: put a user in SEKALI_MONGODB_URI that has the role readWrite on SEKALI_MONGODB_DATABASE", []string{"(Unauthorized)", "(AtlasError)"}},
	{"the replica set has no primary: run rs.initiate() if it is new, or else bring a majority of its members back", []string{"RSGhost", "RSSecondary", "(NotWritablePrimary)", "(NotPrimary"}},
	{"the server is not in the replica set that SEKALI_MONGODB_URI names: mend its replicaSet, or start mongod with --replSet and run rs.initiate()", []string{"Servers: []"}},
}

// MongoDB checks that the database can be reached, takes transactions and has its schema.
func (d *Doctor) MongoDB(ctx context.Context, uri, database string, schema mongodb.Schema) {
	db, err := mongodb.Connect(ctx, uri, database)
	if err != nil {
		d.Say(Fail, "mongodb connection", "%s", explainMongoDB(err))
		return
	}
	defer db.Close()
	d.Say(OK, "mongodb connection", "a primary answers")

	if err := tryTransaction(ctx, db); err != nil {
		d.Say(Fail, "mongodb transactions", "%s", explainMongoDB(err))
	} else {
		d.Say(OK, "mongodb transactions", "the user can write in one")
	}
	d.lifetime(ctx, db)
	d.migrations(ctx, db, schema)
}

// lifetime only advises: no value of it can lose or repeat a payment.
func (d *Doctor) lifetime(ctx context.Context, db *mongodb.DB) {
	const subject = "mongodb lock time"
	advice := fmt.Sprintf("set %s to %.0f on every mongod", lifetimeParameter, advisedLifetime.Seconds())
	reply, err := db.Client().Database("admin").RunCommand(ctx, bson.D{{Key: "getParameter", Value: 1}, {Key: lifetimeParameter, Value: 1}}).Raw()
	seconds, found := reply.Lookup(lifetimeParameter).AsInt64OK()
	switch lifetime := time.Duration(seconds) * time.Second; {
	case err != nil || !found:
		d.Say(Skip, subject, "it cannot be read through mongos, or without the role clusterMonitor: %s, if you have not", advice)
	case lifetime > advisedLifetime:
		d.Say(Warn, subject, "a frozen instance keeps its locks for %d s or more: %s", seconds, advice)
	case lifetime < mongodb.Timeout:
		d.Say(Warn, subject, "MongoDB ends a transaction after %d s, and Sekali's may take %.0f: %s", seconds, mongodb.Timeout.Seconds(), advice)
	default:
		d.Say(OK, subject, "MongoDB ends a frozen instance's transaction after %d s", seconds)
	}
}

// tryTransaction has the server judge the user's right to write, by an update that
// matches nothing and is rolled back even so.
func tryTransaction(ctx context.Context, db *mongodb.DB) error {
	err := db.Transact(ctx, func(ctx context.Context) error {
		_, err := db.Collection("migrations").UpdateByID(ctx, "doctor", bson.M{"$set": bson.M{"name": ""}})
		return cmp.Or(err, errRollBack)
	})
	if errors.Is(err, errRollBack) {
		return nil
	}
	return fmt.Errorf("write in a transaction: %w", err)
}

func (d *Doctor) migrations(ctx context.Context, db *mongodb.DB, schema mongodb.Schema) {
	const subject = "mongodb migrations"
	ctx, cancel := context.WithTimeout(ctx, schemaTimeout)
	defer cancel()
	statuses, err := schema.Status(ctx, db)
	var applied mongodb.Schema
	for _, status := range statuses {
		if status.Applied {
			applied = append(applied, status.Migration)
		}
	}
	if err == nil {
		err = applied.Verify(ctx, db)
	}
	// What is pending is no failure, since serve applies it.
	switch {
	case err != nil:
		d.Say(Fail, subject, "%s", explainMongoDB(err))
	case len(applied) == 0:
		d.Say(Warn, subject, "none is applied in the database %s: run sekali migrate up, or check SEKALI_MONGODB_DATABASE if this shop is not new", db.Name())
	case len(applied) < len(schema):
		d.Say(Warn, subject, "%d of %d are applied: run sekali migrate up", len(applied), len(schema))
	default:
		d.Say(OK, subject, "all %d are applied, and their unique indexes are in place", len(schema))
		d.upgrade(ctx, db)
	}
}

func (d *Doctor) upgrade(ctx context.Context, db *mongodb.DB) {
	const subject = "mongodb upgrade"
	switch finished, err := course.HasTallies(ctx, db); {
	case err != nil:
		d.Say(Fail, subject, "%s", explainMongoDB(err))
	case !finished:
		d.Say(Warn, subject, "each sale locks its course, as the former release needs: once that is gone, run sekali migrate finish")
	}
}

func explainMongoDB(err error) string {
	// Every error of the driver comes wrapped. Any other is ours, and names its fix.
	if errors.Unwrap(err) == nil {
		return err.Error()
	}
	return cmp.Or(causeOf(err, mongoRefusals), cmp.Or(causeOf(err, unreachable), "the call failed")+
		": check the hosts and the tls option in SEKALI_MONGODB_URI, and that MongoDB runs and lets this host in")
}
