package main

import (
	"fmt"
	"log/slog"
	"net"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
)

type serveCommand struct{}

func (serveCommand) Run(p process) error {
	settings, err := app.LoadSettings(p.environ)
	if err != nil {
		return err
	}
	logger := slog.New(slog.NewJSONHandler(p.stdout, nil))
	service, err := app.New(p.ctx, settings, app.Options{Logger: logger})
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
	return service.Serve(p.ctx, listener)
}
