package testkit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// database serves one World at a time. Building the indexes costs more than most
// tests do, so between Worlds it is emptied instead of being made again.
type database struct {
	*mongo.Database
	// migrated is the schema that a World must leave behind for the database to be
	// used again. It is nil for one that never is.
	migrated schema
}

// schema has the options and indexes of each collection that has any.
type schema map[string]string

// spare holds the empty, migrated databases that no World is using.
var spare struct {
	sync.Mutex
	databases []database
}

func newDatabase(ctx context.Context) (database, error) {
	d := database{Database: shared.client.Database("test_" + rand.Text())}
	return d, d.watchForScans(ctx)
}

// takeDatabase returns an empty database that is migrated and, on a cluster, sharded.
func takeDatabase(ctx context.Context) (database, error) {
	if d, ok := takeSpare(); ok {
		return d, nil
	}
	d, err := newDatabase(ctx)
	if err != nil {
		return d, err
	}
	prepare := app.Migrate
	if shared.sharded {
		prepare = app.Shard
	}
	if err := prepare(ctx, &mongodb.DB{Database: d.Database}); err != nil {
		return d, err
	}
	d.migrated, _, err = d.inspect(ctx)
	return d, err
}

func takeSpare() (d database, ok bool) {
	spare.Lock()
	defer spare.Unlock()
	if ok = len(spare.databases) > 0; ok {
		d, spare.databases = spare.databases[0], spare.databases[1:]
	}
	return d, ok
}

// giveBack makes the database a spare, or drops it if its schema was changed.
func (d database) giveBack(ctx context.Context) error {
	now, collections, err := d.inspect(ctx)
	if err != nil {
		return err
	}
	if d.migrated == nil || !maps.Equal(now, d.migrated) {
		return d.Drop(ctx)
	}
	var deletions []mongo.ClientBulkWrite
	for _, name := range collections {
		if name != "migrations" {
			deletions = append(deletions, mongo.ClientBulkWrite{
				Database: d.Name(), Collection: name, Model: mongo.NewClientDeleteManyModel().SetFilter(bson.M{}),
			})
		}
	}
	if _, err := d.Client().BulkWrite(ctx, deletions, options.ClientBulkWrite().SetWriteConcern(writeconcern.Majority())); err != nil {
		return fmt.Errorf("empty the database: %w", err)
	}
	if err := course.StartTallies(ctx, &mongodb.DB{Database: d.Database}); err != nil {
		return err
	}
	spare.Lock()
	defer spare.Unlock()
	spare.databases = append(spare.databases, d)
	return nil
}

// inspect returns the schema and the names of all collections but the server's own.
func (d database) inspect(ctx context.Context) (s schema, names []string, err error) {
	collections, err := d.ListCollectionSpecifications(ctx, bson.M{})
	if err != nil {
		return nil, nil, err
	}
	s = schema{}
	for _, c := range collections {
		if strings.HasPrefix(c.Name, "system.") {
			continue
		}
		names = append(names, c.Name)
		var reply struct {
			Cursor struct {
				Indexes []bson.Raw `bson:"firstBatch"`
			} `bson:"cursor"`
		}
		if err := d.RunCommand(ctx, bson.M{"listIndexes": c.Name}).Decode(&reply); err != nil {
			return nil, nil, err
		}
		// A collection that a first insert made is as good as none.
		if set, _ := c.Options.Elements(); len(set) > 0 || len(reply.Cursor.Indexes) > 1 {
			s[c.Name] = string(c.Options) + string(slices.Concat(reply.Cursor.Indexes...))
		}
	}
	return s, names, nil
}

// dropSpares tidies a server that outlives the tests.
func dropSpares(ctx context.Context) (err error) {
	for d, ok := takeSpare(); ok; d, ok = takeSpare() {
		if d.Name() != shared.lent {
			err = errors.Join(err, d.Drop(ctx))
		}
	}
	return err
}
