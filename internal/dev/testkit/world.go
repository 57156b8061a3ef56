// Package testkit runs Sekali end to end: real instances on a real replica set,
// driven through the generated client, with only the provider and time faked.
//
// Two checks need no line in a test. Every response is held against
// openapi.yaml, and every World ends with a balance check.
package testkit

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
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
)

// shared is the one MongoDB of a test binary.
var shared struct {
	uri    string
	client *mongo.Client
}

// Main runs a package's tests around one MongoDB. Call it from TestMain.
func Main(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	// The command line is parsed later, so it still has the last word.
	if err := flag.Set("test.parallel", parallelTests); err != nil {
		return err
	}
	server, err := launch.MongoDB(context.Background(), launch.Options{})
	if err != nil {
		return err
	}
	defer server.Stop()
	shared.uri = server.URI
	if shared.client, err = mongo.Connect(options.Client().ApplyURI(server.URI)); err != nil {
		return err
	}
	defer func() { _ = shared.client.Disconnect(context.Background()) }()
	m.Run()
	return nil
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
	// closing lets instances close together: a dead one waits seconds for MongoDB.
	closing sync.WaitGroup
	// sandboxed is set once money can move without the Provider knowing.
	sandboxed bool
}

// New returns an empty World that is checked and dropped when the test ends.
func New(t testing.TB) *World {
	log, err := os.OpenFile(filepath.Join(t.TempDir(), "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	require.NoError(t, err)
	w := &World{
		DB:       shared.client.Database("test_" + rand.Text()),
		Clock:    &Clock{now: time.Now().Truncate(time.Second)},
		Provider: newProvider(),
		t:        t,
		log:      log,
	}
	t.Cleanup(func() {
		require.NoError(t, w.DB.Drop(context.Background()))
		require.NoError(t, log.Close())
	})
	t.Cleanup(func() {
		w.closing.Wait()
		if !t.Failed() {
			w.checkBalance()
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
