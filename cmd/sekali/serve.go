package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
)

func serve(ctx context.Context, environ map[string]string, out io.Writer) error {
	settings, err := app.LoadSettings(environ)
	if err != nil {
		return err
	}
	logger := slog.New(slog.NewJSONHandler(out, nil))
	service, err := app.New(ctx, settings, app.Options{Logger: logger})
	if err != nil {
		return err
	}
	defer service.Close()

	listener, err := net.Listen("tcp", settings.Listen)
	if err != nil {
		return fmt.Errorf("set SEKALI_LISTEN to a free address of this host: %w", err)
	}
	logger.Info("starting", "version", version, "gateway", settings.Gateway)
	if settings.Gateway == sandbox.Name {
		logger.Warn("the sandbox gateway grants access without collecting money")
	}
	return service.Serve(ctx, listener)
}
