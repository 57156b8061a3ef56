package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	loopback = "127.0.0.1"

	startTimeout = 2 * time.Minute
	portAttempts = 3
	logTailLines = 10
)

var errPortTaken = errors.New("the port was taken")

// daemon is a server that has a port and a directory, and logs to its output.
type daemon struct {
	path      string
	args      func(dir string, port int) []string
	env       func(port int) []string // Nil means the launcher's environment.
	scratch   bool                    // Has dataDir removed when the server exits, as a temporary one is.
	dataDir   string                  // Empty means a temporary one.
	logDir    string                  // Empty means dataDir, where each start overwrites the log.
	readyText string                  // Appears in the log once the server is listening.
}

// start returns once the server is listening on a free loopback port.
func (d daemon) start(ctx context.Context) (*process, int, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		port, err := freePort()
		if err != nil {
			return nil, 0, err
		}
		// Anything may take the port between our letting go of it and the server binding it.
		proc, err := d.startOn(ctx, port)
		if !errors.Is(err, errPortTaken) || attempt == portAttempts {
			return proc, port, err
		}
	}
}

func (d daemon) startOn(ctx context.Context, port int) (_ *process, err error) {
	dir, scratch := d.dataDir, ""
	if dir == "" {
		if dir, err = os.MkdirTemp("", "sekali-"+filepath.Base(d.path)+"-"); err != nil {
			return nil, err
		}
		scratch = dir
		defer func() {
			if err != nil {
				_ = os.RemoveAll(scratch)
			}
		}()
	}

	if d.scratch {
		scratch = dir
	}
	var env []string
	if d.env != nil {
		env = d.env(port)
	}

	// The child inherits both files, so the launcher's copies can go.
	claim, err := claimDataDir(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = claim.Close() }()
	log, err := os.Create(d.logPath(dir, port))
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()

	proc, err := command{path: d.path, args: d.args(dir, port), env: env, output: log, lock: claim, scratch: scratch}.start()
	if err != nil {
		return nil, err
	}
	if err := d.awaitReady(ctx, proc, log); err != nil {
		proc.stop()
		return nil, err
	}
	return proc, nil
}

func (d daemon) logPath(dataDir string, port int) string {
	name := filepath.Base(d.path)
	if d.logDir == "" {
		return filepath.Join(dataDir, name+".log")
	}
	return filepath.Join(d.logDir, fmt.Sprintf("%s-%d-%s.log", name, port, time.Now().UTC().Format("150405.000")))
}

// awaitReady reads the log instead of dialling the port, because whatever
// answers there may be another launcher's server.
func (d daemon) awaitReady(ctx context.Context, proc *process, log io.ReaderAt) error {
	for {
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for %s to listen: %w\n%s", d.path, ctx.Err(), tail(readLog(log)))
		case <-proc.exited:
			text := readLog(log)
			if strings.Contains(text, "Address already in use") {
				return fmt.Errorf("start %s: %w", d.path, errPortTaken)
			}
			return fmt.Errorf("%s ended while starting (exit status %d):\n%s", d.path, proc.status, tail(text))
		case <-time.After(pollInterval):
			if strings.Contains(readLog(log), d.readyText) {
				return nil
			}
		}
	}
}

// readLog leaves the file's offset alone, since the server shares it.
func readLog(log io.ReaderAt) string {
	text, _ := io.ReadAll(io.NewSectionReader(log, 0, math.MaxInt64))
	return string(text)
}

// tail returns the lines most likely to say why a server failed. MongoDB logs
// dozens of routine lines after the cause, so its errors are preferred.
func tail(log string) string {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	severe := slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return !strings.Contains(line, `"s":"E"`) && !strings.Contains(line, `"s":"F"`)
	})
	if len(severe) > 0 {
		lines = severe
	}
	return strings.Join(lines[max(0, len(lines)-logTailLines):], "\n")
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return 0, fmt.Errorf("find a free port: %w", err)
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
