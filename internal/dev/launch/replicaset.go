package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const (
	replicaSetName  = "sekali"
	mongodReadyText = "Waiting for connections"

	defaultTransactionLifetime = 10 * time.Second

	codeNotYetInitialized = 94
)

// mongodFlags are the same in a container and out of one.
func mongodFlags(opts Options) []string {
	return []string{
		"--replSet", replicaSetName,
		"--wiredTigerCacheSizeGB", fmt.Sprint(cmp.Or(opts.CacheGB, 0.5)),
		"--oplogSize", "256",
		"--setParameter", fmt.Sprint("transactionLifetimeLimitSeconds=", int(cmp.Or(opts.TransactionLifetime, defaultTransactionLifetime).Seconds())),
		"--setParameter", "enableTestCommands=1",
		"--setParameter", "diagnosticDataCollectionEnabled=false",
		// There is no other member for clients to move to, so the default 15 s notice only delays Ctrl-C.
		"--setParameter", "shutdownTimeoutMillisForSignaledShutdown=0",
	}
}

type replicaSetConfig struct {
	Name    string   `bson:"_id"`
	Version int64    `bson:"version"`
	Members []member `bson:"members"`
}

type member struct {
	ID   int    `bson:"_id"`
	Host string `bson:"host"`
}

// initiate makes the mongod at address the primary of a set of one, or stops
// it. self is the address at which that mongod reaches itself, which differs
// inside a container; the URI asks for a direct connection for that reason.
func initiate(ctx context.Context, address, self string, stop func()) (*Server, error) {
	server := &Server{URI: "mongodb://" + address + "/?directConnection=true", stop: stop}
	if err := awaitPrimary(ctx, server.URI, self); err != nil {
		server.Stop()
		return nil, fmt.Errorf("initiate the replica set: %w", err)
	}
	return server, nil
}

func awaitPrimary(ctx context.Context, uri, self string) error {
	client, err := mongo.Connect(options.Client().ApplyURI(uri))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	defer func() { _ = client.Disconnect(ctx) }()
	admin := client.Database("admin")

	// A member refuses these commands while it loads its stored state, so errors are retried.
	if err := retry(ctx, func() error { return configure(ctx, admin, self) }); err != nil {
		return err
	}
	return retry(ctx, func() error {
		var hello struct {
			Writable bool `bson:"isWritablePrimary"`
		}
		if err := admin.RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello); err != nil {
			return err
		}
		if !hello.Writable {
			return errors.New("no primary was elected")
		}
		return nil
	})
}

// configure leaves self as the set's only member.
func configure(ctx context.Context, admin *mongo.Database, self string) error {
	want := replicaSetConfig{Name: replicaSetName, Version: 1, Members: []member{{Host: self}}}

	var stored struct {
		Config replicaSetConfig `bson:"config"`
	}
	err := admin.RunCommand(ctx, bson.M{"replSetGetConfig": 1}).Decode(&stored)
	if refusal, ok := errors.AsType[mongo.CommandError](err); ok && refusal.Code == codeNotYetInitialized {
		return admin.RunCommand(ctx, bson.M{"replSetInitiate": want}).Err()
	}
	if err != nil || stored.Config.Members[0].Host == self {
		return err
	}

	// Kept data names the last run's port. The member no longer finds itself in
	// its own set, so there is no primary to ask and the change must be forced.
	want.Version = stored.Config.Version + 1
	return admin.RunCommand(ctx, bson.D{{Key: "replSetReconfig", Value: want}, {Key: "force", Value: true}}).Err()
}
