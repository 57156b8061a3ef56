package launch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
)

var mongod = program{name: "mongod", condaPackage: "mongodb", version: "8.0"}

func localMongoDB(ctx context.Context, opts Options) (*Server, error) {
	path, err := mongod.findOrInstall(ctx, opts.Progress)
	if errors.Is(err, errNoInstaller) {
		return nil, fmt.Errorf("%w.\nA running Docker also serves, unless %s is local; or set that variable to the URI of a replica set kept for development", err, ChoiceVariable)
	}
	if err != nil {
		return nil, err
	}

	_, _ = fmt.Fprintf(opts.Progress, "Starting MongoDB with %s\n", path)
	proc, port, err := daemon{
		path: path,
		args: func(dir string, port int) []string {
			return slices.Concat(mongodFlags(opts), listenFlags(port), []string{"--dbpath", dir})
		},
		dataDir:   opts.DataDir,
		readyText: mongodReadyText,
	}.start(ctx)
	if err != nil {
		return nil, err
	}

	address := net.JoinHostPort(loopback, strconv.Itoa(port))
	return initiate(ctx, address, address, proc.stop)
}
