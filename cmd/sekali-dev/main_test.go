package main

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/cli"
	"github.com/sekali-dev/sekali/internal/dev/bench"
	"github.com/sekali-dev/sekali/internal/dev/chaos"
)

// parse returns the name of the command that a line selects, without running it.
func parse(t *testing.T, line string) (name string, flags commands) {
	t.Helper()
	command, _ := cli.Program{Stdout: t.Output(), Stderr: t.Output()}.Parse(&flags, strings.Fields(line))
	require.NotNil(t, command, line)
	return command.Command(), flags
}

func sekaliDev(t *testing.T, line string) (status int, stdout, stderr string) {
	// A line that is wrongly accepted must not serve for ever, or on the developer's data.
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	var out, errs strings.Builder
	status = run(ctx, strings.Fields(line), &out, &errs)
	return status, out.String(), errs.String()
}

func TestSandboxNeedsNoCommand(t *testing.T) {
	for line, gateway := range map[string]string{"": "", "--gateway stripe": "stripe", "-gateway=xendit": "xendit"} {
		name, flags := parse(t, line)
		assert.Equal(t, "sandbox", name)
		assert.Equal(t, gateway, flags.Sandbox.Gateway)
	}
}

func TestDefaults(t *testing.T) {
	_, flags := parse(t, "bench")
	assert.Equal(t, benchCommand{Only: regexp.MustCompile(""), Rounds: 5, Turn: 2 * time.Second, Stored: 1_000_000, Rows: 500_000, Imported: 200_000}, flags.Bench)
	_, flags = parse(t, "chaos")
	assert.Equal(t, chaosCommand{Seed: 1, Seeds: 1, Intents: 10_000, Clients: 64, MongoDB: "three-members", Settle: 6 * time.Minute}, flags.Chaos)
	_, flags = parse(t, "demo")
	assert.Equal(t, "api/clients/typescript/demo/dist", flags.Demo.Assets)
}

func TestFlagsTakeOneDashOrTwo(t *testing.T) {
	_, flags := parse(t, "bench -only new|one -rounds=2 --turn 100ms --stored=1_000 -chart a.svg -profiles out")
	assert.Equal(t, benchCommand{
		Only: regexp.MustCompile("new|one"), Rounds: 2, Turn: 100 * time.Millisecond, Stored: 1000, Rows: 500_000, Imported: 200_000, Chart: "a.svg", Profiles: "out",
	}, flags.Bench)
	_, flags = parse(t, "chaos -naive -seed 0 -seeds=3 --duration 3s -clients 8 --settle=1s")
	assert.Equal(t, chaosCommand{Seeds: 3, Intents: 10_000, Duration: 3 * time.Second, Clients: 8, MongoDB: "three-members", Settle: time.Second, Naive: true}, flags.Chaos)
}

func TestServersAnswerToTheNamesThatStartThem(t *testing.T) {
	for _, want := range []string{bench.ServeCommand, chaos.NaiveCommand} {
		name, _ := parse(t, want)
		assert.Equal(t, want, name)
	}
}

func TestEveryCommandHasHelp(t *testing.T) {
	for line, mention := range map[string]string{
		"help": "--gateway", "help me": "chaos", "-h": "SEKALI_DEV_MONGODB", "--help": "bench", "sandbox --help": "midtrans",
		"bench --help": "--rounds=5", "chaos -h": "--settle=6m", "demo -help": "--assets",
	} {
		status, stdout, stderr := sekaliDev(t, line)
		assert.Equal(t, 0, status, line)
		assert.Contains(t, stdout, mention, line)
		assert.NotContains(t, stdout, bench.ServeCommand, line)
		assert.Empty(t, stderr, line)
	}
}

func TestUsageErrorsExitWith2(t *testing.T) {
	for line, cause := range map[string]string{
		"start":                              "unexpected argument start",
		"--gateway":                          "--gateway",
		"--gateway stripe bench":             "--gateway",
		"demo --gateway stripe":              "unknown flag --gateway",
		"bench --only (":                     "missing closing )",
		"bench --only":                       "--only",
		"bench --rounds 0":                   "out of the range",
		"chaos --plain 91":                   "out of the range",
		"chaos --mongodb atlas":              "two-shards",
		"chaos --naive --results out":        "--naive",
		"chaos --seed -1":                    "--seed",
		"chaos --duration 0s":                "out of the range",
		"chaos --intents 10000 -duration 5s": "not both",
	} {
		status, stdout, stderr := sekaliDev(t, line)
		assert.Equal(t, 2, status, line)
		assert.Empty(t, stdout, line)
		message, _, _ := strings.Cut(stderr, "\n")
		assert.Contains(t, message, cause, line)
	}
}

func TestErrorsExitWith1(t *testing.T) {
	status, _, stderr := sekaliDev(t, "demo --assets "+t.TempDir())
	assert.Equal(t, 1, status)
	assert.Regexp(t, `^sekali-dev: .+\n$`, stderr)
}
