package chaos

import (
	"context"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/caarlos0/env/v11"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/dev/naive"
	"github.com/sekali-dev/sekali/internal/gateway/midtrans"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// NaiveCommand is the argument on which the program must call ServeNaive.
const NaiveCommand = "chaos-naive-server"

const naiveGateway = midtrans.Name

// ServeNaive is `sekali serve` with the naive design in place of EnrollLearner.
func ServeNaive(ctx context.Context) error {
	settings, err := app.LoadSettings(env.ToMap(os.Environ()))
	if err != nil {
		return err
	}
	db, err := mongodb.Connect(ctx, settings.MongoDBURI, settings.MongoDBDatabase)
	if err != nil {
		return err
	}
	defer db.Close()
	provider := midtrans.New(midtrans.Config{
		ServerKey: settings.MidtransServerKey, APIURL: settings.MidtransAPIURL, SnapURL: settings.MidtransSnapURL, Now: time.Now,
	})
	logger := slog.New(slog.NewJSONHandler(os.Stdout, nil))
	service, err := app.New(ctx, settings, app.Options{Logger: logger, Enroll: naive.Design{DB: db, Provider: provider}.Enroll})
	if err != nil {
		return err
	}
	defer service.Close()
	listener, err := net.Listen("tcp", settings.Listen)
	if err != nil {
		return err
	}
	logger.Info("starting")
	return service.Serve(ctx, listener)
}
