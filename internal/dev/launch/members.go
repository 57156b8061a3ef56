package launch

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
)

const (
	electionTimeoutMillis = 2000
	heartbeatMillis       = 500
)

// initiateSet makes a replica set of the new mongods at addresses, which were
// started with --replSet name, and returns once it has a primary.
func initiateSet(ctx context.Context, name string, addresses []string) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	members := make([]member, len(addresses))
	for i, address := range addresses {
		members[i] = member{ID: i, Host: address}
	}
	config := bson.M{"_id": name, "members": members, "settings": bson.M{
		"electionTimeoutMillis": electionTimeoutMillis, "heartbeatIntervalMillis": heartbeatMillis,
	}}
	err := withAdmin(ctx, options.Client().SetHosts(addresses[:1]).SetDirect(true), func(admin *mongo.Database) error {
		return retry(ctx, func() error { return admin.RunCommand(ctx, bson.M{"replSetInitiate": config}).Err() })
	})
	if err == nil {
		_, err = findPrimary(ctx, name, addresses)
	}
	if err != nil {
		return fmt.Errorf("initiate the replica set %s: %w", name, err)
	}
	return nil
}

// findPrimary waits for a writable primary and returns its address.
func findPrimary(ctx context.Context, name string, addresses []string) (string, error) {
	var hello struct {
		Writable bool   `bson:"isWritablePrimary"`
		Me       string `bson:"me"`
	}
	set := options.Client().SetHosts(addresses).SetReplicaSet(name).SetReadPreference(readpref.Primary())
	err := withAdmin(ctx, set, func(admin *mongo.Database) error {
		return retry(ctx, func() error {
			if err := admin.RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello); err != nil || hello.Writable {
				return err
			}
			return errors.New("no primary was elected")
		})
	})
	return hello.Me, err
}

func withAdmin(ctx context.Context, target *options.ClientOptions, use func(*mongo.Database) error) error {
	client, err := mongo.Connect(target)
	if err != nil {
		return err
	}
	defer func() { _ = client.Disconnect(ctx) }()
	return use(client.Database("admin"))
}
