package main

import (
	"context"
	"errors"
	"os"

	"github.com/caarlos0/env/v11"

	"github.com/sekali-dev/sekali/internal/dev/demo"
)

type demoCommand struct {
	Assets string `default:"api/clients/typescript/demo/dist" help:"The directory of the built pages."`
}

func (c demoCommand) Run(ctx context.Context) error {
	options := demo.Options{Assets: c.Assets, Environ: env.ToMap(os.Environ()), Out: os.Stdout, Log: os.Stderr}
	if err := demo.Run(ctx, options); !errors.Is(err, context.Canceled) {
		return err
	}
	// Ctrl-C during the start is not a failure.
	return nil
}
