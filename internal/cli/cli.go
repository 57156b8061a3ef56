// Package cli parses the command lines of sekali and sekali-dev, with kong.
//
// Help goes to standard output, and a usage error to standard error. Neither ends
// the process, so a test can run a whole command. Flags may be written in every way
// that Go's flag package takes, since released scripts do so.
package cli

import (
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/alecthomas/kong"
)

// The exit statuses that all commands share.
const (
	OK       = 0
	Failed   = 1
	BadUsage = 2
)

// Program is a command line's name and what its help opens with.
type Program struct {
	Name, Description string
	Stdout, Stderr    io.Writer
}

// Parse fills in grammar and returns the command to run. If it has answered args
// itself, with help or a usage error, it returns nil and the exit status.
func (p Program) Parse(grammar any, args []string) (command *kong.Context, status int) {
	helped := false
	parser := kong.Must(grammar,
		kong.Name(p.Name),
		kong.Description(p.Description),
		kong.Writers(p.Stdout, p.Stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.Exit(func(int) { helped = true }),
		kong.KindMapper(reflect.Bool, goBool{}),
	)
	command, err := parser.Parse(respell(parser.Model, args))
	switch {
	case helped:
		return nil, OK
	case err != nil:
		_, _ = fmt.Fprintf(p.Stderr, "%s: %v\n\n", p.Name, err)
		if bad, ok := errors.AsType[*kong.ParseError](err); ok {
			parser.Stdout = p.Stderr
			_ = bad.Context.PrintUsage(false)
		}
		return nil, BadUsage
	}
	return command, OK
}

// Help is a command that prints what the program's --help does.
type Help struct{}

// Run is called by kong.
func (Help) Run(parser *kong.Kong) error {
	root, err := kong.Trace(parser, []string{"--help"})
	if err != nil {
		return err
	}
	return root.PrintUsage(false)
}
