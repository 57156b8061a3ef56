package main

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/cli"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func sekali(ctx context.Context, environ map[string]string, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = process{ctx, environ, &out, &errs}.run(args)
	return status, out.String(), errs.String()
}

// noSettings is empty rather than nil, so that the test's own environment is not read.
var noSettings = map[string]string{}

func TestEveryCommandHasHelp(t *testing.T) {
	for command, mention := range map[string]string{
		"": "SEKALI_", "serve": "serve the API", "doctor": "--payments", "shard": "mongos", "version": "--version",
		"migrate": "migrate status", "migrate up": "pending", "migrate down": "--force", "migrate status": "List",
		"audit": "--from=DATE", "keys": "keys revoke", "keys create": "--expires=WHEN",
	} {
		for _, flag := range []string{"--help", "-h"} {
			status, stdout, stderr := sekali(t.Context(), noSettings, append(strings.Fields(command), flag)...)
			assert.Equal(t, 0, status, command)
			assert.Contains(t, stdout, "Usage: sekali "+command)
			assert.Contains(t, stdout, mention)
			assert.Empty(t, stderr, command)
		}
	}
	_, want, _ := sekali(t.Context(), noSettings, "--help")
	status, stdout, _ := sekali(t.Context(), noSettings, "help")
	assert.Equal(t, 0, status)
	assert.Equal(t, want, stdout)

	status, stdout, _ = sekali(t.Context(), noSettings, "serve --help")
	assert.Equal(t, 0, status)
	assert.Contains(t, stdout, "Usage: sekali serve")
}

func TestVersion(t *testing.T) {
	for _, arg := range []string{"version", "--version"} {
		status, stdout, stderr := sekali(t.Context(), noSettings, arg)
		assert.Equal(t, 0, status)
		assert.Equal(t, "sekali dev\n", stdout)
		assert.Empty(t, stderr)
	}
}

func TestUsageErrorsExitWith2(t *testing.T) {
	for _, line := range []string{
		"", "start", "serve now", "migrate", "migrate up --force", "doctor --fix", "audit --version", "help me",
		"keys", "keys create --name lms", "keys create --role admin", "keys revoke",
	} {
		status, stdout, stderr := sekali(t.Context(), noSettings, strings.Fields(line)...)
		assert.Equal(t, 2, status, line)
		assert.Empty(t, stdout, line)
		assert.Contains(t, stderr, "Usage: sekali", line)
	}
}

func TestErrorsExitWith1AndNameTheProgramOnEachLine(t *testing.T) {
	for _, line := range []string{"serve", "migrate up", "migrate down", "migrate status", "shard", "keys list"} {
		status, stdout, stderr := sekali(t.Context(), noSettings, strings.Fields(line)...)
		assert.Equal(t, 1, status, line)
		assert.Empty(t, stdout, line)
		assert.Regexp(t, `^(sekali: .+\n)+$`, stderr, line)
		assert.Contains(t, stderr, "SEKALI_MONGODB_URI", line)
	}
}

func TestReleasedSpellingsStillParse(t *testing.T) {
	forced := commands{Migrate: migrateCommand{Down: migrateDownCommand{Force: true}}}
	for _, c := range []struct {
		args []string
		want commands
	}{
		{[]string{"migrate", "down"}, commands{}},
		{[]string{"migrate", "down", "-force"}, forced},
		{[]string{"migrate down --force"}, forced},
		{[]string{"doctor", "-payments"}, commands{Doctor: doctorCommand{Payments: true}}},
		{
			[]string{"audit", "-provider=true", "-from", " 2027-01-01", "-to=2027-01-31"},
			commands{Audit: auditCommand{Provider: true, From: " 2027-01-01", To: "2027-01-31"}},
		},
	} {
		var got commands
		command, _ := cli.Program{Stdout: t.Output(), Stderr: t.Output()}.Parse(&got, commandWords(c.args))
		require.NotNil(t, command, c.args)
		assert.Equal(t, c.want, got, c.args)
	}
}
