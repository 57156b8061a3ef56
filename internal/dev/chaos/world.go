package chaos

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali-dev/sekali/internal/dev/launch"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/providers"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/dev/sim/xenditsim"
	"github.com/sekali-dev/sekali/internal/dev/token"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// The instances' times are short, so that a minute holds many leases.
const (
	gatewayTimeout = time.Second
	lease          = 1500 * time.Millisecond
	paymentWindow  = 6 * time.Second
	// callsPerSecond is as many times a default budget as the lease is shorter.
	callsPerSecond = "200"
	// transactionLifetime is how long a frozen or dead instance keeps its locks.
	transactionLifetime = 2 * time.Second
	// cacheGB holds all that the longest seed writes.
	cacheGB       = 2
	maxOpenOrders = 3
)

var tokens = token.Issuer{Secret: "a secret that only the chaos run uses", Issuer: "chaos", Audience: "sekali"}

// world is one seed's instances and everything that they talk to.
type world struct {
	*run
	seed uint64
	// traces is the directory for what would explain a failure.
	traces    string
	cluster   *launch.Cluster
	db        *mongodb.DB
	instances []*instance
	providers map[string]sim.Provider
	whatsApp  *whatsappsim.Simulator
	platform  platform
	courier   courier
	// effects counts the calls, connections and webhooks that faults really hit.
	effects tally
	// dayEnd is the end of today in the instances' zone, and healed is when the faults were over.
	dayEnd, healed time.Time
	closers        []func()
}

// instance is one API process, with its own path to MongoDB.
type instance struct {
	*launch.Node
	gateway  string
	settings map[string]string
	link     *link
	// waiting is how many clients await its answer.
	waiting atomic.Int64
}

// newWorld returns a world to close, even with an error.
func (r *run) newWorld(ctx context.Context, seed uint64, traces string) (*world, error) {
	w := &world{run: r, seed: seed, traces: traces, providers: map[string]sim.Provider{}, whatsApp: whatsappsim.New(time.Now)}
	if err := w.startMongoDB(ctx); err != nil {
		return w, err
	}
	if err := w.flushRedis(ctx); err != nil {
		return w, err
	}
	settings, err := w.startSimulators()
	if err != nil {
		return w, err
	}

	var starts errgroup.Group
	for _, gateway := range providers.Names {
		if r.Naive {
			gateway = naiveGateway
		}
		in := &instance{gateway: gateway, settings: maps.Clone(settings)}
		w.instances = append(w.instances, in)
		starts.Go(func() error { return w.start(ctx, in) })
	}
	if err := starts.Wait(); err != nil {
		return w, err
	}
	delivering, stop := context.WithCancel(ctx)
	var deliveries sync.WaitGroup
	deliveries.Go(func() { w.deliverWebhooks(delivering) })
	w.closers = append(w.closers, deliveries.Wait, stop)
	return w, nil
}

func (w *world) startMongoDB(ctx context.Context) (err error) {
	options := launch.Options{Progress: w.Progress, LogDir: w.traces, TransactionLifetime: transactionLifetime, CacheGB: cacheGB}
	if w.cluster, err = launch.StartCluster(ctx, w.Topology, options); err != nil {
		return err
	}
	w.closers = append(w.closers, w.cluster.Stop)
	uri := w.cluster.URI(w.cluster.Addresses())
	if w.db, err = mongodb.Connect(ctx, uri, fmt.Sprint("chaos_", w.seed)); err != nil {
		return err
	}
	w.closers = append(w.closers, w.db.Close)
	if w.cluster.Router == nil || w.Naive {
		return nil
	}
	return w.command(ctx, []string{"SEKALI_MONGODB_URI=" + uri, "SEKALI_MONGODB_DATABASE=" + w.db.Name()}, "shard")
}

func (w *world) xendit() *xenditsim.Simulator { return w.providers["xendit"].(*xenditsim.Simulator) }

// startSimulators returns the settings that all the instances share.
func (w *world) startSimulators() (map[string]string, error) {
	settings := map[string]string{
		"SEKALI_MONGODB_DATABASE": w.db.Name(), "SEKALI_REDIS_URL": w.redisURL, "SEKALI_RATE_LIMIT": "0",
		"SEKALI_JWT_SECRET": tokens.Secret, "SEKALI_JWT_ISSUER": tokens.Issuer, "SEKALI_JWT_AUDIENCE": tokens.Audience,
		"SEKALI_GATEWAY_TIMEOUT": gatewayTimeout.String(), "SEKALI_LEASE": lease.String(), "SEKALI_PAYMENT_WINDOW": paymentWindow.String(),
		"SEKALI_MAX_OPEN_ORDERS": fmt.Sprint(maxOpenOrders),
		// An instance's heap is so small that by default it would collect many times a second.
		"GOGC":                 "800",
		"SEKALI_RETURN_URL":    "https://shop.test/thanks",
		"SEKALI_EVENTS_URL":    w.serve(w.platform.faults.Handle("event", w.platform.receive)),
		"SEKALI_EVENTS_SECRET": "whsec_" + base64.StdEncoding.EncodeToString([]byte(tokens.Secret)),
	}
	settings["SEKALI_TIME_ZONE"], w.dayEnd = noonZone(time.Now())
	maps.Copy(settings, w.whatsApp.Settings(w.serve(w.whatsApp)))
	for _, name := range providers.Names {
		provider, err := providers.New(name, time.Now)
		if err != nil {
			return nil, err
		}
		w.providers[name] = provider
		settings["SEKALI_"+strings.ToUpper(name)+"_CALLS_PER_SECOND"] = callsPerSecond
		maps.Copy(settings, provider.Settings(w.serve(provider)))
	}
	return settings, nil
}

func (w *world) serve(handler http.Handler) (url string) {
	server := httptest.NewServer(handler)
	w.closers = append(w.closers, server.Close)
	return server.URL
}

func (w *world) start(ctx context.Context, in *instance) (err error) {
	if in.link, err = newLink(w.cluster.Addresses()); err != nil {
		return err
	}
	in.settings["SEKALI_GATEWAY"], in.settings["SEKALI_MONGODB_URI"] = in.gateway, w.cluster.URI(in.link.addresses)
	command := "serve"
	if w.Naive {
		command = NaiveCommand
	}
	in.Node, err = launch.Service{
		Path: w.binary, Args: []string{command}, ReadyText: `"starting"`, LogDir: w.traces,
		Env: func(address string) []string { return append(in.environ(), "SEKALI_LISTEN="+address) },
	}.Start(ctx)
	return err
}

// environ inherits nothing, since the caller's own settings may name production.
func (in *instance) environ() (environ []string) {
	for name, value := range in.settings {
		environ = append(environ, name+"="+value)
	}
	return environ
}

// stopInstances lets the work in hand finish. It is an error if one had died by itself.
func (w *world) stopInstances() (err error) {
	var stops sync.WaitGroup
	for _, in := range w.instances {
		err = errors.Join(err, in.Exited())
		stops.Go(in.Stop)
	}
	stops.Wait()
	return err
}

func (w *world) close() {
	for _, in := range w.instances {
		if in.Node != nil {
			in.Kill()
			in.Stop()
		}
		if in.link != nil {
			in.link.close()
		}
	}
	for i := len(w.closers) - 1; i >= 0; i-- {
		w.closers[i]()
	}
}
