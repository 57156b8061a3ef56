// Package tutorial tests the manual: the tutorial's commands print what it says
// they do, every link leads somewhere, and the whole stays short.
package tutorial

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/sandbox"
)

const (
	root = "../../.."
	// endOfStep parts one step's output from the next's.
	endOfStep     = "--- end of step ---"
	scriptTimeout = time.Minute
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	welcome     = regexp.MustCompile(`(?s)running at (http://\S+).*Learner's token[^\n]*\n(\S+).*Admin's token[^\n]*\n(\S+)`)
)

// step is an sh block and the text block that follows it. Without one, the
// commands must print nothing.
type step struct{ commands, output string }

func TestTheTutorialsCommandsPrintWhatItPromises(t *testing.T) {
	steps := stepsOf(t, read(t, filepath.Join(root, "docs", "tutorial.md")))
	require.Greater(t, len(steps), 1)

	// make run would use a fixed port and the developer's own data, so the same
	// sandbox is started here with neither.
	require.Equal(t, step{commands: "make run\n"}, steps[0])
	steps = steps[1:]
	pasted := startSandbox(t)
	for i := range steps {
		steps[i].commands = pasted.Replace(steps[i].commands)
	}
	follow(t, steps)
}

// follow requires each step to print what its page says.
func follow(t *testing.T, steps []step) {
	t.Helper()
	outputs, err := run(t.Context(), steps)
	require.NoError(t, err)
	require.Len(t, outputs, len(steps))
	for i, s := range steps {
		assert.Equal(t, s.output, outputs[i], s.commands)
	}
}

func TestAFailingCommandFailsTheRun(t *testing.T) {
	for _, commands := range []string{"false\ntrue\n", "false | cat\n", "echo \"$NEVER_SET\"\n"} {
		_, err := run(t.Context(), []step{{commands: commands}, {commands: "true\n"}})
		assert.Error(t, err, commands)
	}
}

func stepsOf(t *testing.T, page string) []step {
	t.Helper()
	var steps []step
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		switch language, body := block[1], block[2]; {
		case language == "sh":
			steps = append(steps, step{commands: body})
		case language == "text" && len(steps) > 0:
			steps[len(steps)-1].output += body
		default:
			require.Fail(t, "This block is neither commands (sh) nor their output (text).", block[0])
		}
	}
	return steps
}

// run gives the steps to one shell, as a reader would, and returns what each printed.
func run(ctx context.Context, steps []step) ([]string, error) {
	var script, stderr strings.Builder
	for _, s := range steps {
		fmt.Fprintf(&script, "%secho '%s'\n", s.commands, endOfStep)
	}
	ctx, cancel := context.WithTimeout(ctx, scriptTimeout)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", script.String())
	// Anything more could hold a proxy, which would get the sandbox's requests.
	shell.Env = []string{"PATH=" + os.Getenv("PATH")}
	shell.Stderr = &stderr
	shell.WaitDelay = time.Second
	stdout, err := shell.Output()

	// HTTP headers and CSV end their lines with a return, which a terminal hides.
	outputs := strings.Split(strings.ReplaceAll(string(stdout), "\r\n", "\n"), endOfStep+"\n")
	finished := len(outputs) - 1
	if err != nil {
		return nil, fmt.Errorf("run the commands, of which %d blocks finished: %w\n%s%s", finished, err, stdout, stderr.String())
	}
	return outputs[:finished], nil
}

// terminal takes the sandbox's welcome, which is written in one piece.
type terminal chan string

func (t terminal) Write(text []byte) (int, error) {
	t <- string(text)
	return len(text), nil
}

// startSandbox returns what fills in the address and the tokens that it printed.
func startSandbox(t *testing.T) *strings.Replacer {
	t.Helper()
	out, stopped := make(terminal, 1), make(chan struct{})
	go func() {
		defer close(stopped)
		assert.NoError(t, sandbox.Run(t.Context(), sandbox.Options{
			Environ: map[string]string{"SEKALI_LISTEN": "127.0.0.1:0"},
			Out:     out,
			Log:     io.Discard,
		}))
	}()
	t.Cleanup(func() { <-stopped })

	var text string
	select {
	case text = <-out:
	case <-stopped:
	}
	printed := welcome.FindStringSubmatch(text)
	require.NotNil(t, printed, "The sandbox printed no address and tokens:\n%s", text)
	return strings.NewReplacer(
		"http://127.0.0.1:8080", printed[1],
		"PASTE_LEARNER_TOKEN", printed[2],
		"PASTE_ADMIN_TOKEN", printed[3],
	)
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
