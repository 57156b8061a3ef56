// Package testkit runs Sekali end to end: real instances on a real replica set,
// driven through the generated client, with only the provider and time faked.
//
// Three checks need no line in a test. Every response is held against
// openapi.yaml, and every World ends with a balance check and with proof that no
// request or worker scanned a collection.
package testkit

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sekali-dev/sekali/internal/dev/launch"
)

const (
	// parallelTests is above the number of cores because tests mostly wait.
	parallelTests = "6"
	// shownLogLines is how much of the log a failed test prints.
	shownLogLines = 20
	// instancePrefix tells the instances from MongoDB's other clients.
	instancePrefix = "instance-"
)

// shared is the one MongoDB of a test binary.
var shared struct {
	uri     string
	client  *mongo.Client
	sharded bool
	// lent is a database that belongs to the process that started this one.
	lent string
}

// Main runs a package's tests around one MongoDB. Call it from TestMain.
func Main(m *testing.M) { exitOn(run(m, launch.MongoDB)) }

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M, start func(context.Context, launch.Options) (*launch.Server, error)) error {
	// The command line is parsed later, so it still has the last word.
	if err := flag.Set("test.parallel", parallelTests); err != nil {
		return err
	}
	ctx := context.Background()
	// A test that holds a transaction open must not lose it because the machine is slow.
	server, err := start(ctx, launch.Options{TransactionLifetime: time.Minute})
	if err != nil {
		return err
	}
	defer server.Stop()
	shared.uri = server.URI
	if shared.client, err = mongo.Connect(options.Client().ApplyURI(server.URI)); err != nil {
		return err
	}
	defer func() { _ = shared.client.Disconnect(ctx) }()
	if err := meetServer(ctx); err != nil {
		return err
	}
	m.Run()
	return dropSpares(ctx)
}

// World is one test's database, clock and provider, which its instances share.
type World struct {
	// DB is the test's own connection, which no fault touches.
	DB       *mongo.Database
	Clock    *Clock
	Provider *Provider

	t          testing.TB
	log        *os.File
	simulators []*Simulator
	// name starts the name that each of its instances gives to MongoDB.
	name      string
	scansSeen int
	// sandboxed is set once money can move without the Provider knowing.
	sandboxed bool
}

// New returns a World with no records, which is checked when the test ends.
func New(t testing.TB) *World { return newWorld(t, takeDatabase) }

// Unmigrated is New with a database that has no collection or index yet.
func Unmigrated(t testing.TB) *World { return newWorld(t, newDatabase) }

func newWorld(t testing.TB, open func(context.Context) (database, error)) *World {
	log, err := os.OpenFile(filepath.Join(t.TempDir(), "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	require.NoError(t, err)
	db, err := open(t.Context())
	require.NoError(t, err)
	w := &World{
		DB:       db.Database,
		Clock:    &Clock{now: time.Now().Truncate(time.Second)},
		Provider: newProvider(),
		t:        t,
		name:     instancePrefix + rand.Text(),
		log:      log,
	}
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		release := db.giveBack
		if t.Failed() {
			// It may have left a transaction open, which the next test would meet.
			release = db.Drop
		}
		require.NoError(t, errors.Join(release(ctx), log.Close()))
	})
	t.Cleanup(func() {
		if !t.Failed() {
			w.checkBalance()
			w.checkScans()
		}
		if t.Failed() {
			lines := strings.SplitAfter(w.Log(), "\n")
			t.Log("The log ends:\n", strings.Join(lines[max(0, len(lines)-shownLogLines):], ""))
		}
	})
	return w
}

// Log is everything that the instances have logged, at every level.
func (w *World) Log() string {
	text, err := os.ReadFile(w.log.Name())
	require.NoError(w.t, err)
	return string(text)
}

func (w *World) logger() *slog.Logger {
	return slog.New(slog.NewJSONHandler(w.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
}
