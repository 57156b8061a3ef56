// Command sekali-dev runs Sekali on a developer's machine. It moves no real money.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/sekali-dev/sekali/internal/dev/bench"
	"github.com/sekali-dev/sekali/internal/dev/chaos"
)

const usage = `Usage: sekali-dev [--gateway NAME]
       sekali-dev bench [--help]   measure Sekali beside the naive design
       sekali-dev chaos [--help]   check the promise under load and faults
       sekali-dev demo [--help]    serve the pages that make demo builds

With no command, starts MongoDB and the API with sample courses, and prints
tokens and a request to try. Data is kept between runs. Ctrl-C stops everything.

  --gateway NAME      midtrans, xendit or stripe: the real adapter against a local
                      simulator (default sandbox, which pays at once)

  SEKALI_LISTEN       the API's address (default 127.0.0.1:8080)
  SEKALI_DEV_MONGODB  container, local or a URI (default: the first that works)
`

var errUsage = errors.New("bad usage")

var commands = map[string]func(context.Context, []string) error{
	"bench":            runBench,
	bench.ServeCommand: func(ctx context.Context, _ []string) error { return bench.Serve(ctx) },
	"chaos":            runChaos,
	chaos.NaiveCommand: func(ctx context.Context, _ []string) error { return chaos.ServeNaive(ctx) },
	"demo":             runDemo,
	"help":             func(ctx context.Context, _ []string) error { return runSandbox(ctx, []string{"--help"}) },
}

func main() {
	switch err := run(os.Args[1:]); {
	case err == nil, errors.Is(err, flag.ErrHelp):
	case errors.Is(err, errUsage):
		fmt.Fprintf(os.Stderr, "sekali-dev: %v\n\n%s", err, usage)
		os.Exit(2)
	default:
		fmt.Fprintln(os.Stderr, "sekali-dev:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)
	if len(args) > 0 && commands[args[0]] != nil {
		return commands[args[0]](ctx, args[1:])
	}
	return runSandbox(ctx, args)
}

// parse reads a command's flags, and prints them if asked for help.
func parse(flags *flag.FlagSet, args []string) error {
	flags.SetOutput(io.Discard)
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp) && flags.Name() == "sekali-dev":
		fmt.Print(usage)
		return err
	case errors.Is(err, flag.ErrHelp):
		flags.SetOutput(os.Stdout)
		flags.Usage()
		return err
	case err != nil:
		return fmt.Errorf("%w: %w", errUsage, err)
	case flags.NArg() > 0:
		return fmt.Errorf("%w: unknown argument %q", errUsage, flags.Arg(0))
	}
	return nil
}
