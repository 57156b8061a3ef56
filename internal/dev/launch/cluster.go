package launch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Topology is how a Cluster's servers are arranged.
type Topology string

// The topologies. Only ThreeMembers fails over, in about two seconds: in the others a
// primary that is killed must start again and recover from its journal.
const (
	ThreeMembers Topology = "three-members"
	OneMember    Topology = "one-member"
	TwoShards    Topology = "two-shards"
)

// Cluster is local servers that can each be killed. It never uses containers, whose
// members could not be killed as cheaply.
type Cluster struct {
	// Sets are the one replica set, or the shards.
	Sets []*ReplicaSet
	// Router is the mongos of a sharded cluster, and otherwise nil.
	Router *Node
}

// ReplicaSet is one of a Cluster's.
type ReplicaSet struct {
	Members []*Node
	name    string
}

// StartCluster returns a Cluster that takes writes. It keeps no data between runs.
func StartCluster(ctx context.Context, topology Topology, opts Options) (_ *Cluster, err error) {
	opts.Progress = cmp.Or(opts.Progress, io.Discard)
	_, _ = fmt.Fprintf(opts.Progress, "Starting MongoDB as %s\n", topology)
	c := &Cluster{}
	switch topology {
	case ThreeMembers:
		err = c.addSet(ctx, opts, replicaSetName, 3, mongodFlags(opts))
	case OneMember:
		err = c.addSet(ctx, opts, replicaSetName, 1, mongodFlags(opts))
	case TwoShards:
		err = c.startShards(ctx, opts)
	default:
		err = fmt.Errorf("there is no topology %q", topology)
	}
	if err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

// oneHostFlags spare the CPU of a host that runs every member, and change no guarantee.
var oneHostFlags = []string{
	// On a small host MongoDB admits only a few operations at once, which is too
	// few for the pile of waiting writers that a fault leaves behind.
	"--setParameter", "storageEngineConcurrencyAdjustmentAlgorithm=fixedConcurrentTransactions",
	"--networkMessageCompressors", "disabled", "--wiredTigerJournalCompressor", "none", "--wiredTigerCollectionBlockCompressor", "none",
	"--slowms", "1000",
	// A secondary pays for each batch and each thread, however few writes they hold.
	"--setParameter", "replWriterThreadCount=1", "--setParameter", "oplogBatchDelayMillis=20",
	// A member that was killed replays all that came after its last checkpoint.
	"--syncdelay", "15",
	// Every version of a busy document is kept for this long.
	"--setParameter", "minSnapshotHistoryWindowInSeconds=30",
}

func (c *Cluster) addSet(ctx context.Context, opts Options, name string, size int, flags []string) error {
	path, err := mongod.findOrInstall(ctx, opts.Progress)
	if err != nil {
		return err
	}
	member := daemon{path: path, readyText: mongodReadyText, logDir: opts.LogDir, args: func(dir string, port int) []string {
		return slices.Concat(flags, oneHostFlags, listenFlags(port), []string{"--dbpath", dir})
	}}
	set := &ReplicaSet{name: name, Members: make([]*Node, size)}
	c.Sets = append(c.Sets, set)
	var starts errgroup.Group
	for i := range set.Members {
		starts.Go(func() (err error) {
			set.Members[i], err = startNode(ctx, member)
			return err
		})
	}
	if err := starts.Wait(); err != nil {
		return err
	}
	return initiateSet(ctx, name, set.addresses())
}

func listenFlags(port int) []string {
	return []string{"--bind_ip", loopback, "--port", strconv.Itoa(port), "--nounixsocket"}
}

// Addresses lists the hosts and ports that clients connect to.
func (c *Cluster) Addresses() []string {
	if c.Router != nil {
		return []string{c.Router.Address}
	}
	return c.Sets[0].addresses()
}

// URI is the connection string for a client that reaches the Cluster at addresses.
func (c *Cluster) URI(addresses []string) string {
	uri := "mongodb://" + strings.Join(addresses, ",") + "/"
	if c.Router == nil {
		uri += "?replicaSet=" + replicaSetName
	}
	return uri
}

// Stop kills the servers, since their data is of no further use.
func (c *Cluster) Stop() {
	nodes := []*Node{c.Router}
	for _, set := range c.Sets {
		nodes = append(nodes, set.Members...)
	}
	for _, node := range nodes {
		if node != nil {
			node.Kill()
			node.Stop()
		}
	}
}

func (s *ReplicaSet) addresses() (addresses []string) {
	for _, m := range s.Members {
		addresses = append(addresses, m.Address)
	}
	return addresses
}

// Primary waits for there to be a primary, and returns it.
func (s *ReplicaSet) Primary(ctx context.Context) (*Node, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	address, err := findPrimary(ctx, s.name, s.addresses())
	if err != nil {
		return nil, fmt.Errorf("find the primary: %w", err)
	}
	return s.Members[slices.Index(s.addresses(), address)], nil
}
