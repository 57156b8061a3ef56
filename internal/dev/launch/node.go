package launch

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
)

// Node is a local server that can be crashed, frozen, and started again on the
// same port with the same files. Its methods are for one goroutine at a time.
type Node struct {
	// Address is the loopback host and port.
	Address string

	daemon daemon
	port   int
	proc   *process
}

// Service is a server of the caller's own.
type Service struct {
	Path string
	Args []string
	// Env is the whole environment of a server that is to listen on address.
	Env func(address string) []string
	// ReadyText appears in the output once the server is listening.
	ReadyText string
	// LogDir, if set, gets a log for each start, and outlasts the server.
	LogDir string
}

// Start returns once the service is listening.
func (s Service) Start(ctx context.Context) (*Node, error) {
	return startNode(ctx, daemon{
		path: s.Path, readyText: s.ReadyText, logDir: s.LogDir,
		args: func(string, int) []string { return s.Args },
		env:  func(port int) []string { return s.Env(onLoopback(port)) },
	})
}

func startNode(ctx context.Context, d daemon) (_ *Node, err error) {
	d.scratch = true
	if d.dataDir, err = os.MkdirTemp("", "sekali-"+filepath.Base(d.path)+"-"); err != nil {
		return nil, err
	}
	proc, port, err := d.start(ctx)
	if err != nil {
		_ = os.RemoveAll(d.dataDir)
		return nil, err
	}
	return &Node{Address: onLoopback(port), daemon: d, port: port, proc: proc}, nil
}

func onLoopback(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

// Kill sends SIGKILL and waits for the server to go.
func (n *Node) Kill() { n.proc.crash() }

// Restart starts a killed server again, and returns once it is listening.
func (n *Node) Restart(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	proc, err := n.daemon.startOn(ctx, n.port)
	if err == nil {
		n.proc = proc
	}
	return err
}

// Freeze sends SIGSTOP. The supervisor stays awake, so even a frozen server ends
// with the launcher.
func (n *Node) Freeze() error { return n.signal("STOP") }

// Thaw sends SIGCONT.
func (n *Node) Thaw() error { return n.signal("CONT") }

func (n *Node) signal(name string) error {
	_, err := fmt.Fprintln(n.proc.lifeline, name)
	return err
}

// Exited returns nil while the server runs, and afterwards its exit status.
func (n *Node) Exited() error {
	select {
	case <-n.proc.exited:
		return fmt.Errorf("%s at %s has exited with status %d", filepath.Base(n.daemon.path), n.Address, n.proc.status)
	default:
		return nil
	}
}

// Stop ends the server in good order and removes its files.
func (n *Node) Stop() {
	n.proc.stop()
	_ = os.RemoveAll(n.daemon.dataDir)
}
