// Command sekali-dev runs Sekali on a developer's machine. It moves no real money.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/sekali-dev/sekali/internal/cli"
)

const description = `Runs Sekali on a developer's machine. It moves no real money.

With no command, or only --gateway NAME, --temporary or --no-sales, it starts the sandbox.

` + sandboxHelp

type commands struct {
	Sandbox sandboxCommand `cmd:"" default:"withargs" help:"Start MongoDB and the API with sample courses and sales."`
	Bench   benchCommand   `cmd:"" help:"Measure Sekali beside the naive design."`
	Chaos   chaosCommand   `cmd:"" help:"Check the promise under load and faults."`
	Demo    demoCommand    `cmd:"" help:"Serve the pages that make demo builds."`
	Help    helpCommand    `cmd:"" passthrough:"" help:"List the commands."`

	// bench and chaos start this program again with these, by the names
	// bench.ServeCommand and chaos.NaiveCommand.
	BenchServer      benchServerCommand `cmd:"" hidden:""`
	ChaosNaiveServer naiveServerCommand `cmd:"" hidden:""`
}

type helpCommand struct {
	cli.Help `kong:"-"`
	Ignored  []string `arg:"" optional:""`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run returns the exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	program := cli.Program{Name: "sekali-dev", Description: description, Stdout: stdout, Stderr: stderr}
	command, status := program.Parse(&commands{}, args)
	if command == nil {
		return status
	}
	command.BindTo(ctx, (*context.Context)(nil))
	if err := command.Run(); err != nil {
		_, _ = fmt.Fprintln(stderr, "sekali-dev:", err)
		return cli.Failed
	}
	return cli.OK
}
