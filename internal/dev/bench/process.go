package bench

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	peerPackage  = "github.com/sekali-dev/sekali/internal/dev/fiberpeer"
	buildTimeout = 10 * time.Minute
)

// server is a process running Serve, on a database of its own.
type server struct {
	url            string
	db             *mongodb.DB
	pid, mongodPID int
	stop           func()
}

// start runs this program again as a server, so that each side has its own heap
// and its own peak of memory.
func (r *run) start(ctx context.Context, name string, spec serverSpec, settings map[string]string) (*server, error) {
	spec.Settings = map[string]string{
		"SEKALI_MONGODB_URI": r.mongoURI, "SEKALI_MONGODB_DATABASE": fmt.Sprint("bench_", os.Getpid(), "_", name),
		"SEKALI_JWT_SECRET": tokens.Secret, "SEKALI_JWT_ISSUER": tokens.Issuer, "SEKALI_JWT_AUDIENCE": tokens.Audience,
		"SEKALI_GATEWAY": "sandbox",
	}
	maps.Copy(spec.Settings, settings)
	if r.Profiles != "" {
		if err := os.MkdirAll(r.Profiles, 0o750); err != nil {
			return nil, err
		}
		spec.Profile = filepath.Join(r.Profiles, name+".pprof")
	}
	program, err := os.Executable()
	if spec.fiber {
		program, err = buildPeer(ctx)
		// The process needs no file once it has started.
		defer func() { _ = os.Remove(program) }()
	}
	if err != nil {
		return nil, err
	}
	command := exec.Command(program, ServeCommand)
	command.Stderr = os.Stderr
	input, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	db, err := mongodb.Connect(ctx, r.mongoURI, spec.Settings["SEKALI_MONGODB_DATABASE"])
	if err != nil {
		return nil, err
	}
	srv := &server{db: db, stop: func() {
		_ = input.Close()
		_ = command.Wait()
		_ = db.Drop(context.WithoutCancel(ctx))
		db.Close()
	}}
	if err = command.Start(); err == nil {
		err = json.NewEncoder(input).Encode(spec)
	}
	if err == nil {
		srv.url, err = bufio.NewReader(output).ReadString('\n')
	}
	if err != nil {
		srv.stop()
		return nil, fmt.Errorf("start a server: %w", err)
	}
	srv.url, srv.pid, srv.mongodPID = strings.TrimSpace(srv.url), command.Process.Pid, srv.findMongod(ctx)
	return srv, nil
}

// buildPeer returns the path of a temporary file, which the caller removes.
func buildPeer(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, buildTimeout)
	defer cancel()
	path := filepath.Join(cmp.Or(os.Getenv("GOTMPDIR"), os.TempDir()), "sekali-fiberpeer-"+rand.Text())
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", path, peerPackage).CombinedOutput(); err != nil {
		return path, fmt.Errorf("build the Fiber peer, which needs Go and Sekali's source as the working directory: %w\n%s", err, output)
	}
	return path, nil
}
