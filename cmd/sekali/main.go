// Command sekali is the enrollment and payment service.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/caarlos0/env/v11"

	"github.com/sekali-dev/sekali/internal/cli"
)

const description = `The enrollment and payment service.

Settings are environment variables that start with SEKALI_: see docs/settings.md.`

type commands struct {
	Serve   serveCommand   `cmd:"" help:"Apply pending migrations and serve the API."`
	Doctor  doctorCommand  `cmd:"" help:"Check the settings and all that they name."`
	Migrate migrateCommand `cmd:"" help:"Apply, undo or list the migrations."`
	Shard   shardCommand   `cmd:"" help:"Apply the shard keys, through mongos."`
	Audit   auditCommand   `cmd:"" help:"Check the records, changing nothing."`
	Keys    keysCommand    `cmd:"" help:"Create, list or revoke the keys of staff and services."`
	Version versionCommand `cmd:"" help:"Print the version, as --version does."`
	Help    cli.Help       `cmd:"" help:"List the commands."`
}

// process is what a command takes from its surroundings.
type process struct {
	ctx            context.Context
	environ        map[string]string
	stdout, stderr io.Writer
}

// exitStatus is the error of a command that has itself said what went wrong.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(process{ctx, env.ToMap(os.Environ()), os.Stdout, os.Stderr}.run(os.Args[1:]))
}

// run returns the exit status.
func (p process) run(args []string) int {
	program := cli.Program{Name: "sekali", Description: description, Stdout: p.stdout, Stderr: p.stderr}
	command, status := program.Parse(&commands{}, commandWords(args))
	if command == nil {
		return status
	}
	err := command.Run(p)
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		p.printError(err)
		return cli.Failed
	}
	return cli.OK
}

// commandWords takes two released spellings that kong's grammar cannot.
func commandWords(args []string) []string {
	switch line := strings.Join(args, " "); {
	case line == "--version":
		// As a flag it would hold for every command, and audit --version would exit as if clean.
		return []string{"version"}
	case strings.HasPrefix(line, "migrate "), strings.HasPrefix(line, "doctor "), line == "serve --help":
		// A container's arguments may hold "migrate up" as one string.
		return strings.Split(line, " ")
	}
	return args
}

func (p process) printError(err error) {
	_, _ = fmt.Fprintln(p.stderr, "sekali:", strings.ReplaceAll(err.Error(), "\n", "\nsekali: "))
}
