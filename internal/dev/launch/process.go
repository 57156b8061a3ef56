package launch

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

const (
	openFileLimit = 64000
	stopTimeout   = 30 * time.Second
)

//go:embed supervise.sh
var superviseScript string

// command is a program to run under supervision.
type command struct {
	path    string
	args    []string
	env     []string // Nil means the launcher's.
	output  io.Writer
	lock    *os.File // Stays held until the program has exited, even if the launcher dies first.
	scratch string   // If set, this directory is removed once the program has exited.
}

// process is a running command that cannot outlive the launcher.
type process struct {
	group    int
	lifeline io.WriteCloser
	exited   chan struct{}
	status   int // Valid once exited is closed.
	scratch  string
}

func (c command) start() (*process, error) {
	args := []string{"-c", superviseScript, "sekali-supervise", strconv.Itoa(openFileLimit), c.scratch, c.path}
	cmd := exec.Command("/bin/sh", append(args, c.args...)...)
	cmd.Env = c.env
	cmd.Stdout, cmd.Stderr = c.output, c.output
	cmd.ExtraFiles = []*os.File{c.lock}
	cmd.WaitDelay = stopTimeout
	// In a group of its own the program misses the terminal's Ctrl-C, which lets
	// the launcher finish its charges before the database goes.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}

	lifeline, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", c.path, err)
	}

	p := &process{group: cmd.Process.Pid, lifeline: lifeline, exited: make(chan struct{}), scratch: c.scratch}
	go func() {
		_ = cmd.Wait()
		p.status = cmd.ProcessState.ExitCode()
		close(p.exited)
	}()
	return p, nil
}

// stop takes the path that the launcher's death would, so every test exercises it.
func (p *process) stop() {
	_ = p.lifeline.Close()
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		p.kill()
	}
}

// kill gives the program no chance to finish anything.
func (p *process) kill() {
	p.crash()
	// The supervisor died with its group, before it could clean up.
	_ = os.RemoveAll(p.scratch)
}

// crash is kill that leaves the program's files for a restart.
func (p *process) crash() {
	select {
	case <-p.exited:
		// The group's number may be somebody else's by now.
		return
	default:
	}
	_ = syscall.Kill(-p.group, syscall.SIGKILL)
	<-p.exited
}
