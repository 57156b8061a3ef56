package main

import (
	"context"
	"errors"
	"os"

	"github.com/caarlos0/env/v11"

	"github.com/sekali-dev/sekali/internal/dev/sandbox"
)

const sandboxHelp = `The sandbox prints a link to the console, tokens and a request to try. Data is kept between runs. Ctrl-C stops everything.

	SEKALI_LISTEN       the API's address (default 127.0.0.1:8080)
	SEKALI_CONSOLE      off leaves the console out
	SEKALI_DEV_MONGODB  container, local or a URI (default: the first that works)`

type sandboxCommand struct {
	Gateway   string `placeholder:"NAME" help:"midtrans, xendit or stripe: the real adapter against a local simulator. The default is sandbox, which pays at once."`
	Temporary bool   `help:"Start with new data, and delete it at the end."`
	NoSales   bool   `help:"Do not add the month of sample sales."`
}

func (sandboxCommand) Help() string { return sandboxHelp }

func (c sandboxCommand) Run(ctx context.Context) error {
	options := sandbox.Options{Gateway: c.Gateway, Sales: !c.NoSales, Environ: env.ToMap(os.Environ()), Out: os.Stdout, Log: os.Stderr}
	if !c.Temporary {
		var err error
		if options.Dir, err = sandbox.DefaultDir(); err != nil {
			return err
		}
	}
	if err := sandbox.Run(ctx, options); !errors.Is(err, context.Canceled) {
		return err
	}
	// Ctrl-C during the start is not a failure.
	return nil
}
