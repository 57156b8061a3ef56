package launch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	clusterSize = 3
	// clusterTransactionLifetime lets a campaign get past each of its faults quickly.
	clusterTransactionLifetime = 2 * time.Second
)

// Cluster is a replica set of three local mongods, which fails over in about two
// seconds. It never uses containers, whose members could not be killed as cheaply.
type Cluster struct {
	Members []*Node
}

// StartCluster returns a Cluster that has a primary. It keeps no data between runs.
func StartCluster(ctx context.Context, opts Options) (*Cluster, error) {
	opts.Progress = cmp.Or(opts.Progress, io.Discard)
	opts.TransactionLifetime = cmp.Or(opts.TransactionLifetime, clusterTransactionLifetime)
	path, err := mongod.findOrInstall(ctx, opts.Progress)
	if err != nil {
		return nil, err
	}
	_, _ = fmt.Fprintf(opts.Progress, "Starting a replica set of %d with %s\n", clusterSize, path)
	member := daemon{path: path, readyText: mongodReadyText, args: func(dir string, port int) []string {
		return append(mongodFlags(opts), "--dbpath", dir, "--bind_ip", loopback, "--port", strconv.Itoa(port), "--nounixsocket",
			// On a small host MongoDB admits only a few operations at once, which is too
			// few for the pile of waiting writers that a fault leaves behind.
			"--setParameter", "storageEngineConcurrencyAdjustmentAlgorithm=fixedConcurrentTransactions",
			// Compressing replication and logging slowish queries only cost CPU on one busy host.
			"--networkMessageCompressors", "disabled", "--slowms", "1000")
	}}

	c := &Cluster{Members: make([]*Node, clusterSize)}
	var starts errgroup.Group
	for i := range c.Members {
		starts.Go(func() (err error) {
			c.Members[i], err = startNode(ctx, member)
			return err
		})
	}
	if err = starts.Wait(); err == nil {
		err = initiateSet(ctx, replicaSetName, c.Addresses())
	}
	if err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

// Addresses lists the members' hosts and ports.
func (c *Cluster) Addresses() (addresses []string) {
	for _, m := range c.Members {
		addresses = append(addresses, m.Address)
	}
	return addresses
}

// ClusterURI is the connection string of a Cluster that is reached at addresses.
func ClusterURI(addresses []string) string {
	return "mongodb://" + strings.Join(addresses, ",") + "/?replicaSet=" + replicaSetName
}

// Primary waits for there to be a primary, and returns it.
func (c *Cluster) Primary(ctx context.Context) (*Node, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	address, err := findPrimary(ctx, replicaSetName, c.Addresses())
	if err != nil {
		return nil, fmt.Errorf("find the primary: %w", err)
	}
	return c.Members[slices.Index(c.Addresses(), address)], nil
}

// Stop kills the members, since their data is of no further use.
func (c *Cluster) Stop() {
	for _, m := range c.Members {
		if m != nil {
			m.Kill()
			m.Stop()
		}
	}
}
