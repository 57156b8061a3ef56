package launch

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// shellDaemon runs script with the data directory as $1.
func shellDaemon(script string) daemon {
	return daemon{
		path:      "/bin/sh",
		args:      func(dir string, _ int) []string { return []string{"-c", script, "server", dir} },
		readyText: "listening",
	}
}

const (
	idleServer     = "echo listening; exec sleep 120"
	endingVariable = "SEKALI_TEST_LAUNCHER_ENDING"
)

// TestMain lets a test run this binary as a launcher, and so watch it die.
func TestMain(m *testing.M) {
	ending := os.Getenv(endingVariable)
	if ending == "" {
		os.Exit(m.Run())
	}
	proc, _, err := shellDaemon(idleServer).start(context.Background())
	if err != nil {
		panic(err)
	}
	fmt.Println(proc.scratch)
	_, _ = io.Copy(io.Discard, os.Stdin)
	if ending == "panic" {
		panic("a test has gone wrong")
	}
	proc.stop()
}

func TestNothingOutlivesTheLauncher(t *testing.T) {
	signals := map[string]syscall.Signal{"stop": 0, "panic": 0, "ctrl-c": syscall.SIGINT, "kill": syscall.SIGKILL}
	for ending, signal := range signals {
		t.Run(ending, func(t *testing.T) {
			launcher := exec.CommandContext(t.Context(), os.Args[0])
			launcher.Env = append(os.Environ(), endingVariable+"="+ending)
			launcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			stdin, err := launcher.StdinPipe()
			require.NoError(t, err)
			stdout, err := launcher.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, launcher.Start())
			lines := bufio.NewScanner(stdout)
			require.True(t, lines.Scan())
			dir := lines.Text()

			// The server and its supervisor each hold this lock until they exit.
			claim, err := os.Open(filepath.Join(dir, "launcher.lock"))
			require.NoError(t, err)
			defer func() { _ = claim.Close() }()
			allGone := func() error { return syscall.Flock(int(claim.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }
			require.Error(t, allGone())

			if signal != 0 {
				require.NoError(t, syscall.Kill(-launcher.Process.Pid, signal))
			}
			require.NoError(t, stdin.Close())
			_ = launcher.Wait()

			ctx, cancel := context.WithTimeout(t.Context(), stopTimeout)
			defer cancel()
			require.NoError(t, retry(ctx, allGone))
			require.NoDirExists(t, dir)
		})
	}
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	_, _, err := shellDaemon("echo disk is full; exit 7").start(t.Context())
	require.ErrorContains(t, err, "exit status 7")
	require.ErrorContains(t, err, "disk is full")
}

func TestAServerThatLosesItsPortGetsAnother(t *testing.T) {
	d := shellDaemon(`[ -e "$1/tried" ] || { : >"$1/tried"; echo "Address already in use"; exit 48; }; ` + idleServer)
	d.dataDir = t.TempDir()
	proc, _, err := d.start(t.Context())
	require.NoError(t, err)
	proc.stop()
	require.FileExists(t, filepath.Join(d.dataDir, "tried"), "kept data must outlive its server")
}
