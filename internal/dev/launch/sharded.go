package launch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

var mongos = program{name: "mongos", condaPackage: mongod.condaPackage, version: mongod.version}

// The two shards, each a replica set of one. The config server doubles as the
// first, which saves a process.
var (
	configShard = shard{set: "configuration", role: "--configsvr"}
	secondShard = shard{set: "second", role: "--shardsvr"}
)

type shard struct{ set, role string }

func (s shard) flags(opts Options) []string {
	flags := append(mongodFlags(opts), s.role)
	flags[slices.Index(flags, "--replSet")+1] = s.set
	return flags
}

// at is how other members of the cluster name the shard.
func (s shard) at(port int) string { return s.set + "/" + onLoopback(port) }

func mongosFlags(configPort int) []string {
	return []string{
		"--configdb", configShard.at(configPort),
		"--setParameter", "enableTestCommands=1",
		"--setParameter", "diagnosticDataCollectionEnabled=false",
		"--setParameter", "mongosShutdownTimeoutMillisForSignaledShutdown=0",
	}
}

// Sharded returns the mongos of an empty cluster with two shards, from a container
// or local programs as MongoDB would. It keeps nothing, so opts.DataDir is not used.
func Sharded(ctx context.Context, opts Options) (*Server, error) {
	return startOwn(ctx, opts, containerCluster, localCluster)
}

func localCluster(ctx context.Context, opts Options) (*Server, error) {
	c, err := StartCluster(ctx, TwoShards, opts)
	if err != nil {
		return nil, err
	}
	return &Server{URI: c.URI(c.Addresses()), stop: c.Stop}, nil
}

func (c *Cluster) startShards(ctx context.Context, opts Options) error {
	for _, s := range []shard{configShard, secondShard} {
		if err := c.addSet(ctx, opts, s.set, 1, s.flags(opts)); err != nil {
			return err
		}
	}
	path, err := mongos.findOrInstall(ctx, opts.Progress)
	if err != nil {
		return err
	}
	c.Router, err = startNode(ctx, daemon{path: path, readyText: mongodReadyText, logDir: opts.LogDir, args: func(_ string, port int) []string {
		return slices.Concat(mongosFlags(c.Sets[0].Members[0].port), listenFlags(port), []string{"--slowms", "1000"})
	}})
	if err != nil {
		return err
	}
	return addShards(ctx, c.Router.Address, c.Sets[1].Members[0].port)
}

// containerCluster runs all three servers in one container, and publishes only mongos.
func containerCluster(ctx context.Context, opts Options) (*Server, error) {
	const configPort, secondPort = 27019, 27018
	var script []string
	for s, port := range map[shard]int{configShard: configPort, secondShard: secondPort} {
		script = append(script, fmt.Sprintf(
			`mkdir /tmp/%[1]s && mongod %[2]s --port %[3]d --dbpath /tmp/%[1]s --logpath /tmp/%[1]s.log --fork && `+
				`mongosh --port %[3]d --eval 'rs.initiate({_id: "%[1]s", configsvr: %[4]t, members: [{_id: 0, host: "%[5]s"}]})'`,
			s.set, strings.Join(s.flags(opts), " "), port, s == configShard, onLoopback(port)))
	}
	script = append(script, "exec mongos --bind_ip_all "+strings.Join(mongosFlags(configPort), " "))
	ctr, address, err := image{
		name:      mongoImage,
		args:      []string{"sh", "-c", strings.Join(script, " && ")},
		port:      containerPort + "/tcp",
		readyText: mongodReadyText,
	}.run(ctx)
	if err != nil {
		return nil, err
	}
	if err := addShards(ctx, address, secondPort); err != nil {
		terminate(ctr, 0)
		return nil, err
	}
	return &Server{URI: "mongodb://" + address + "/", stop: func() { terminate(ctr, 0) }}, nil
}

// addShards gives the mongos at address both shards.
func addShards(ctx context.Context, address string, secondPort int) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err := withAdmin(ctx, options.Client().SetHosts([]string{address}), func(admin *mongo.Database) error {
		for _, command := range []bson.M{{"transitionFromDedicatedConfigServer": 1}, {"addShard": secondShard.at(secondPort)}} {
			if err := retry(ctx, func() error { return admin.RunCommand(ctx, command).Err() }); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("add the shards: %w", err)
	}
	return nil
}
