package main

import (
	"context"
	"errors"
	"flag"
	"os"

	"github.com/caarlos0/env/v11"

	"github.com/sekali-dev/sekali/internal/dev/demo"
)

func runDemo(ctx context.Context, args []string) error {
	options := demo.Options{Environ: env.ToMap(os.Environ()), Out: os.Stdout, Log: os.Stderr}
	flags := flag.NewFlagSet("sekali-dev demo", flag.ContinueOnError)
	flags.StringVar(&options.Assets, "assets", "api/clients/typescript/demo/dist", "the directory of the built pages")
	if err := parse(flags, args); err != nil {
		return err
	}
	if err := demo.Run(ctx, options); !errors.Is(err, context.Canceled) {
		return err
	}
	// Ctrl-C during the start is not a failure.
	return nil
}
