package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type copyFlags struct {
	Force bool
	To    string
}

// parse runs only the help command.
func parse(t *testing.T, line string) (flags copyFlags, status int, stdout, stderr string) {
	t.Helper()
	var grammar struct {
		Copy copyFlags `cmd:"" help:"Copy it."`
		Help Help      `cmd:""`
	}
	var out, errs strings.Builder
	command, status := Program{Name: "tool", Stdout: &out, Stderr: &errs}.Parse(&grammar, strings.Fields(line))
	if command != nil && command.Command() == "help" {
		require.NoError(t, command.Run())
	}
	return grammar.Copy, status, out.String(), errs.String()
}

func TestFlagsAreReadAsGoReadsThem(t *testing.T) {
	for line, want := range map[string]copyFlags{
		"copy --force --to a":   {Force: true, To: "a"},
		"copy -force -to a":     {Force: true, To: "a"},
		"copy -to=a=b -force=T": {Force: true, To: "a=b"},
		"copy -force -force=f":  {},
		"copy -to a -to b --":   {To: "b"},
		"copy -to= -force":      {Force: true},
		"copy -to -force":       {To: "-force"},
		"copy --to -h":          {To: "-h"},
		"copy -to -- -force=1":  {Force: true, To: "--"},
		"copy -to -to -force=1": {Force: true, To: "-to"},
	} {
		flags, status, stdout, stderr := parse(t, line)
		assert.Equal(t, OK, status, line)
		assert.Equal(t, want, flags, line)
		assert.Empty(t, stdout+stderr, line)
	}
}

func TestHelpGoesToStandardOutput(t *testing.T) {
	for line, usage := range map[string]string{
		"help":              "tool <command>",
		"-h":                "tool <command>",
		"--help":            "tool <command>",
		"copy -help":        "tool copy",
		"copy --h":          "tool copy",
		"copy -h --unknown": "tool copy",
	} {
		_, status, stdout, stderr := parse(t, line)
		assert.Equal(t, OK, status, line)
		assert.Contains(t, stdout, "Usage: "+usage, line)
		assert.Empty(t, stderr, line)
	}
}

func TestUsageErrorsGoToStandardError(t *testing.T) {
	for _, line := range []string{
		"", "move", "copy extra", "copy -", "copy -f", "copy ---force", "copy -to", "copy -force=yes",
		"copy -force true", "copy -- -force", "copy --unknown -h",
	} {
		_, status, stdout, stderr := parse(t, line)
		assert.Equal(t, BadUsage, status, line)
		assert.Empty(t, stdout, line)
		assert.Regexp(t, `^tool: .+\n\nUsage: tool`, stderr, line)
	}
}
