package launch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"path/filepath"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"
)

const (
	mongoImage    = "mongo:8.0"
	containerPort = "27017"
	engineTimeout = 10 * time.Second
)

// checkEngine returns nil if a container engine answers.
func checkEngine(ctx context.Context) (err error) {
	// Testcontainers reports some missing engines by panicking.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("find the container engine: %v", cause)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()

	provider, err := testcontainers.ProviderDefault.GetProvider()
	if err != nil {
		return err
	}
	// Health also closes the provider.
	return provider.Health(ctx)
}

// containerMongoDB relies on the Testcontainers reaper to remove the container
// if this process dies before Stop.
func containerMongoDB(ctx context.Context, opts Options) (*Server, error) {
	var volumes []string
	release := func() {}
	if opts.DataDir != "" {
		dir, err := filepath.Abs(opts.DataDir)
		if err != nil {
			return nil, fmt.Errorf("resolve the data directory: %w", err)
		}
		claim, err := claimDataDir(ctx, dir)
		if err != nil {
			return nil, err
		}
		release = func() { _ = claim.Close() }
		// A volume attached by WithMounts is labelled for the reaper, and would not be kept.
		sum := sha256.Sum256([]byte(dir))
		volumes = []string{fmt.Sprintf("sekali-dev-%x:/data/db", sum[:6])}
	}

	_, _ = fmt.Fprintf(opts.Progress, "Starting MongoDB in a container (the first run downloads %s)\n", mongoImage)
	ctr, err := testcontainers.Run(ctx, mongoImage,
		testcontainers.WithCmd(append(mongodFlags(), "--bind_ip_all")...),
		testcontainers.WithExposedPorts(containerPort+"/tcp"),
		testcontainers.WithHostConfigModifier(func(host *container.HostConfig) {
			host.Binds = volumes
			host.Ulimits = []*container.Ulimit{{Name: "nofile", Soft: openFileLimit, Hard: openFileLimit}}
			host.PortBindings = network.PortMap{
				network.MustParsePort(containerPort + "/tcp"): {{HostIP: netip.MustParseAddr(loopback)}},
			}
		}),
		testcontainers.WithWaitStrategyAndDeadline(startTimeout, wait.ForLog(mongodReadyText).WithStartupTimeout(startTimeout)),
	)
	stop := func() {
		_ = testcontainers.TerminateContainer(ctr, testcontainers.StopTimeout(stopTimeout))
		release()
	}
	var address string
	if err == nil {
		address, err = ctr.PortEndpoint(ctx, containerPort+"/tcp", "")
	}
	if err != nil {
		stop()
		return nil, fmt.Errorf("start %s (set %s=local to do without a container): %w", mongoImage, ChoiceVariable, err)
	}
	return initiate(ctx, address, loopback+":"+containerPort, stop)
}
