package launch

import (
	"context"
	"fmt"
	"net"
	"strconv"
)

const (
	redisImage     = "redis:8"
	redisPort      = "6379/tcp"
	redisReadyText = "Ready to accept connections"
)

var redisServer = program{name: "redis-server", condaPackage: "redis-server", version: "8"}

// Redis returns an empty Redis of the caller's own, from a container or a local
// redis-server as MongoDB would. It keeps nothing, so opts.DataDir is not used.
func Redis(ctx context.Context, opts Options) (*Server, error) {
	return startOwn(ctx, opts, containerRedis, localRedis)
}

func localRedis(ctx context.Context, opts Options) (*Server, error) {
	path, err := redisServer.findOrInstall(ctx, opts.Progress)
	if err != nil {
		return nil, err
	}
	_, _ = fmt.Fprintf(opts.Progress, "Starting Redis with %s\n", path)
	proc, port, err := daemon{
		path: path,
		args: func(dir string, port int) []string {
			return []string{"--save", "", "--dir", dir, "--bind", loopback, "--port", strconv.Itoa(port)}
		},
		readyText: redisReadyText,
	}.start(ctx)
	if err != nil {
		return nil, err
	}
	return &Server{URI: "redis://" + net.JoinHostPort(loopback, strconv.Itoa(port)), stop: proc.stop, kill: proc.kill}, nil
}

func containerRedis(ctx context.Context, opts Options) (*Server, error) {
	_, _ = fmt.Fprintf(opts.Progress, "Starting Redis in a container (the first run downloads %s)\n", redisImage)
	ctr, address, err := image{
		name:      redisImage,
		args:      []string{"--save", ""},
		port:      redisPort,
		readyText: redisReadyText,
	}.run(ctx)
	if err != nil {
		return nil, err
	}
	// With nothing to save, Redis needs no notice, so stopping it is killing it.
	return &Server{URI: "redis://" + address, stop: func() { terminate(ctr, 0) }}, nil
}
