package main

import (
	"errors"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/cli"
	"github.com/sekali-dev/sekali/internal/doctor"
)

type doctorCommand struct {
	Payments bool `help:"Also open and close an order by each method."`
}

func (c doctorCommand) Run(p process) error {
	err := app.Doctor(p.ctx, p.environ, c.Payments, p.stdout)
	if errors.Is(err, doctor.ErrFailed) {
		return exitStatus(cli.Failed)
	}
	return err
}
