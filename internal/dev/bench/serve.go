package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"runtime/pprof"
	"time"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/dev/naive"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// ServeCommand is the argument on which the program must call Serve.
const ServeCommand = "bench-server"

type serverSpec struct {
	Settings     map[string]string
	Naive        bool
	GatewayDelay time.Duration
	Profile      string
	// fiber has the peer program serve instead.
	fiber bool
}

// Serve is one side's process. It reads its spec from standard input, prints its
// URL, and ends when the input closes, so it cannot outlive the benchmark.
func Serve(ctx context.Context) error {
	var spec serverSpec
	if err := json.NewDecoder(os.Stdin).Decode(&spec); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	settings, err := app.LoadSettings(spec.Settings)
	if err != nil {
		return err
	}
	// A real file, so that each line costs its system call.
	log, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	options := app.Options{Logger: slog.New(slog.NewJSONHandler(log, nil))}
	provider := delayed{sandbox.New(), spec.GatewayDelay}
	if settings.Gateway == sandbox.Name {
		options.Gateways = []gateway.PaymentGateway{provider}
	}
	if spec.Naive {
		db, err := mongodb.Connect(ctx, settings.MongoDBURI, settings.MongoDBDatabase)
		if err != nil {
			return err
		}
		defer db.Close()
		design, err := naive.Apart(ctx, db, provider)
		if err != nil {
			return err
		}
		options.Enroll = design.Enroll
	}
	instance, err := app.New(ctx, settings, options)
	if err != nil {
		return err
	}
	defer instance.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	if spec.Profile != "" {
		file, err := os.Create(spec.Profile)
		if err == nil {
			err = pprof.StartCPUProfile(file)
		}
		if err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	fmt.Println("http://" + listener.Addr().String())
	return instance.Serve(ctx, listener)
}

// delayed is the sandbox, some way off.
type delayed struct {
	*sandbox.Gateway
	delay time.Duration
}

func (d delayed) Charge(ctx context.Context, payment gateway.Payment) (gateway.Report, error) {
	time.Sleep(d.delay)
	return d.Gateway.Charge(ctx, payment)
}
