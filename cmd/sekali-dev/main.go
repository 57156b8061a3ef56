// Command sekali-dev runs Sekali on a developer's machine. It moves no real money.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/caarlos0/env/v11"

	"github.com/sekali-dev/sekali/internal/dev/sandbox"
)

const usage = `Usage: sekali-dev

Starts MongoDB and the API with sample courses, and prints tokens and a request
to try. Data is kept between runs. Ctrl-C stops everything.

  SEKALI_LISTEN       the API's address (default 127.0.0.1:8080)
  SEKALI_DEV_MONGODB  container, local or a URI (default: the first that works)
`

func main() {
	if len(os.Args) > 1 {
		switch os.Args[1] {
		case "help", "-h", "-help", "--help":
			fmt.Print(usage)
			return
		default:
			fmt.Fprintf(os.Stderr, "sekali-dev: unknown argument %q\n\n%s", os.Args[1], usage)
			os.Exit(2)
		}
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "sekali-dev:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)

	dir, err := sandbox.DefaultDir()
	if err != nil {
		return err
	}
	err = sandbox.Run(ctx, sandbox.Options{Dir: dir, Environ: env.ToMap(os.Environ()), Out: os.Stdout, Log: os.Stderr})
	if errors.Is(err, context.Canceled) {
		// Ctrl-C during the start is not a failure.
		return nil
	}
	return err
}
