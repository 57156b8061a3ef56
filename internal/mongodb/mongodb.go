// Package mongodb is how every feature reaches the database.
//
// Writes are acknowledged by a majority and reads see only such writes, whatever
// the URI asks for: nothing that a caller was told can be rolled back by a
// failover. Every operation has a time limit.
package mongodb

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
)

const (
	// Timeout bounds one operation, or one transaction with all its retries.
	Timeout = 5 * time.Second
	// selectionTimeout is how long a request waits for there to be a primary.
	selectionTimeout = 2 * time.Second
)

// DB is one database on a replica set or a sharded cluster.
type DB struct {
	*mongo.Database
	// Sharded says that it is reached through a mongos.
	Sharded bool
}

// Connect reaches the database and checks that it can run transactions.
func Connect(ctx context.Context, uri, database string, more ...*options.ClientOptions) (*DB, error) {
	client, err := mongo.Connect(append(more, options.Client().
		SetServerSelectionTimeout(selectionTimeout).
		ApplyURI(uri).
		SetTimeout(Timeout).
		SetRetryWrites(true).
		SetWriteConcern(writeconcern.Majority()).
		SetReadConcern(readconcern.Majority()).
		SetReadPreference(readpref.Primary()))...)
	if err != nil {
		// The driver's message can quote part of the password.
		return nil, errors.New("SEKALI_MONGODB_URI cannot be used: write it as mongodb://user:password@host:27017/?replicaSet=rs0, percent-encode the password, and check any SRV name or TLS file in it")
	}
	db := &DB{Database: client.Database(database)}
	if err := db.checkTopology(ctx); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func (db *DB) checkTopology(ctx context.Context) error {
	var hello struct {
		SetName string `bson:"setName"`
		Msg     string `bson:"msg"`
	}
	if err := db.RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello); err != nil {
		return fmt.Errorf("cannot reach a MongoDB primary: check SEKALI_MONGODB_URI and that the replica set is running and initiated: %w", err)
	}
	if db.Sharded = hello.Msg == "isdbgrid"; hello.SetName == "" && !db.Sharded {
		return errors.New("MongoDB is a standalone server, which has no transactions: start mongod with --replSet rs0 and run rs.initiate(); a replica set of one node is enough")
	}
	return nil
}

// Ping reports whether a primary answers.
func (db *DB) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, selectionTimeout)
	defer cancel()
	return db.Client().Ping(ctx, nil)
}

// Close drops the connections.
func (db *DB) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), selectionTimeout)
	defer cancel()
	// The server ends by itself whatever a failed goodbye leaves open.
	_ = db.Client().Disconnect(ctx)
}
