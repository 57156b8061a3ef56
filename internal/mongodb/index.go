package mongodb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const (
	// indexTimeout leaves room to index a large collection.
	indexTimeout = time.Hour

	codeNamespaceNotFound = 26
	codeIndexNotFound     = 27
	codeNamespaceExists   = 48
)

// Index is an ascending index that a feature needs.
type Index struct {
	Collection string
	Name       string
	Keys       []string
	Unique     bool
	// Hinted marks an index that a query names and fails without.
	Hinted bool
	// Partial limits the index to the documents that match it.
	Partial bson.M
	// Expires has the server delete a document once the indexed time has passed.
	Expires bool
}

// Create makes a collection that no index would, unless it exists.
func (db *DB) Create(ctx context.Context, collection string) error {
	if err := db.CreateCollection(ctx, collection); err != nil && !hasCode(err, codeNamespaceExists) {
		return fmt.Errorf("create %s: %w", collection, err)
	}
	return nil
}

func ascending(keys []string) (pattern bson.D) {
	for _, key := range keys {
		pattern = append(pattern, bson.E{Key: key, Value: 1})
	}
	return pattern
}

// Create builds the index, unless it exists.
func (i Index) Create(ctx context.Context, db *DB) error {
	ctx, cancel := context.WithTimeout(ctx, indexTimeout)
	defer cancel()
	opts := options.Index().SetName(i.Name).SetUnique(i.Unique)
	if i.Partial != nil {
		opts.SetPartialFilterExpression(i.Partial)
	}
	if i.Expires {
		opts.SetExpireAfterSeconds(0)
	}
	if _, err := db.Collection(i.Collection).Indexes().CreateOne(ctx, mongo.IndexModel{Keys: ascending(i.Keys), Options: opts}); err != nil {
		return fmt.Errorf("create index %s on %s: %w", i.Name, i.Collection, err)
	}
	return nil
}

// Drop removes the index, if it exists.
func (i Index) Drop(ctx context.Context, db *DB) error {
	err := db.Collection(i.Collection).Indexes().DropOne(ctx, i.Name)
	server, ok := errors.AsType[mongo.ServerError](err)
	if err == nil || ok && (server.HasErrorCode(codeIndexNotFound) || server.HasErrorCode(codeNamespaceNotFound)) {
		return nil
	}
	return fmt.Errorf("drop index %s on %s: %w", i.Name, i.Collection, err)
}

func (i Index) verify(ctx context.Context, db *DB) error {
	var stored []struct {
		Name    string `bson:"name"`
		Key     bson.D `bson:"key"`
		Unique  bool   `bson:"unique"`
		Partial bson.D `bson:"partialFilterExpression"`
	}
	cursor, err := db.Collection(i.Collection).Indexes().List(ctx)
	if err == nil {
		err = cursor.All(ctx, &stored)
	}
	if err != nil {
		return fmt.Errorf("list indexes of %s: %w", i.Collection, err)
	}
	for _, index := range stored {
		sameKeys := slices.EqualFunc(index.Key, i.Keys, func(e bson.E, key string) bool { return e.Key == key })
		if index.Name == i.Name && index.Unique == i.Unique && sameKeys && len(index.Partial) == len(i.Partial) {
			return nil
		}
	}
	problem, settings := "the index %s on %s is missing or altered, and queries need it", fmt.Sprintf("name: %q", i.Name)
	if i.Unique {
		problem, settings = "the unique index %s on %s is missing or altered, so a retry could take effect twice", settings+", unique: true"
	}
	if i.Partial != nil {
		settings += ", partialFilterExpression: " + i.Partial.String()
	}
	return fmt.Errorf(problem+`: drop any index of that name, then run db.%s.createIndex({"%s": 1}, {%s})`,
		i.Name, i.Collection, i.Collection, strings.Join(i.Keys, `": 1, "`), settings)
}
