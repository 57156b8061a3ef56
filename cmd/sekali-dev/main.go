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

	"github.com/caarlos0/env/v11"

	"github.com/sekali-dev/sekali/internal/dev/sandbox"
)

const usage = `Usage: sekali-dev [--gateway NAME]

Starts MongoDB and the API with sample courses, and prints tokens and a request
to try. Data is kept between runs. Ctrl-C stops everything.

  --gateway NAME      midtrans, xendit or stripe: the real adapter against a local
                      simulator (default sandbox, which pays at once)

  SEKALI_LISTEN       the API's address (default 127.0.0.1:8080)
  SEKALI_DEV_MONGODB  container, local or a URI (default: the first that works)
`

func main() {
	gateway, err := parseArgs(os.Args[1:])
	if errors.Is(err, flag.ErrHelp) {
		fmt.Print(usage)
		return
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "sekali-dev: %v\n\n%s", err, usage)
		os.Exit(2)
	}
	if err := run(gateway); err != nil {
		fmt.Fprintln(os.Stderr, "sekali-dev:", err)
		os.Exit(1)
	}
}

func parseArgs(args []string) (gateway string, err error) {
	flags := flag.NewFlagSet("sekali-dev", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&gateway, "gateway", "", "")
	switch err := flags.Parse(args); {
	case err != nil:
		return "", err
	case flags.Arg(0) == "help":
		return "", flag.ErrHelp
	case flags.NArg() > 0:
		return "", fmt.Errorf("unknown argument %q", flags.Arg(0))
	}
	return gateway, nil
}

func run(gateway string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)

	dir, err := sandbox.DefaultDir()
	if err != nil {
		return err
	}
	err = sandbox.Run(ctx, sandbox.Options{Dir: dir, Gateway: gateway, Environ: env.ToMap(os.Environ()), Out: os.Stdout, Log: os.Stderr})
	if errors.Is(err, context.Canceled) {
		// Ctrl-C during the start is not a failure.
		return nil
	}
	return err
}
