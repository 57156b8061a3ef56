package main

import (
	"context"
	"errors"
	"flag"
	"os"

	"github.com/caarlos0/env/v11"

	"github.com/sekali-dev/sekali/internal/dev/sandbox"
)

func runSandbox(ctx context.Context, args []string) (err error) {
	options := sandbox.Options{Environ: env.ToMap(os.Environ()), Out: os.Stdout, Log: os.Stderr}
	flags := flag.NewFlagSet("sekali-dev", flag.ContinueOnError)
	flags.StringVar(&options.Gateway, "gateway", "", "")
	if err := parse(flags, args); err != nil {
		return err
	}
	if options.Dir, err = sandbox.DefaultDir(); err != nil {
		return err
	}
	if err := sandbox.Run(ctx, options); !errors.Is(err, context.Canceled) {
		return err
	}
	// Ctrl-C during the start is not a failure.
	return nil
}
