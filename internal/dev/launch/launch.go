// Package launch starts the servers that the sandbox and the tests need.
//
// These servers listen on loopback only, and never outlive the process
// that asked for them, however that process ends. A data directory has one
// server at a time. SEKALI_MONGODB_URI is never read: it may name production.
package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

// ChoiceVariable names the environment variable that overrides where MongoDB
// comes from: "container", "local" or a connection string. The first two
// apply to Redis as well.
const ChoiceVariable = "SEKALI_DEV_MONGODB"

// Options says where a server keeps its data and where news of it goes.
type Options struct {
	// DataDir keeps the data between runs. If it is empty the data is
	// temporary, and is removed when the server stops.
	DataDir string
	// Progress hears about steps that may be slow, such as a download. It may be nil.
	Progress io.Writer
	// CacheGB is MongoDB's cache. By default it is small, because each test
	// package has its own server and each would claim half the memory.
	CacheGB float64
	// TransactionLifetime is how long MongoDB lets a frozen or dead client keep its
	// locks, in whole seconds. By default it is what sekali doctor advises.
	TransactionLifetime time.Duration
	// LogDir, if set, gets a log for each start of a Cluster's server, and outlasts it.
	LogDir string
}

// Server is a running server.
type Server struct {
	URI string

	stop func()
	kill func() // Nil if the server can only be stopped.
	once sync.Once
}

// Stop returns once the server has gone. It may be called more than once, and
// leaves alone a server that was given by its URI.
func (s *Server) Stop() {
	s.once.Do(s.stop)
}

// Kill is Stop as a crash: a Redis gets no chance to finish anything. A MongoDB
// is stopped in the usual way.
func (s *Server) Kill() {
	if s.kill != nil {
		s.once.Do(s.kill)
	}
	s.Stop()
}

// MongoDB returns a writable replica set that accepts failCommand. It uses a
// container if an engine answers, and otherwise a local mongod, which it
// installs if need be. ctx bounds the start only: the server runs until Stop.
func MongoDB(ctx context.Context, opts Options) (*Server, error) {
	opts.Progress = cmp.Or(opts.Progress, io.Discard)
	start, err := chooseMongoDB(ctx, os.Getenv(ChoiceVariable), checkEngine)
	if err != nil {
		return nil, err
	}
	return start(ctx, opts)
}

type starter func(context.Context, Options) (*Server, error)

// startOwn starts a server for which no URI can stand in. A URI in ChoiceVariable
// names a replica set, so it says nothing of where this one should come from.
func startOwn(ctx context.Context, opts Options, inContainer, local starter) (*Server, error) {
	opts.Progress = cmp.Or(opts.Progress, io.Discard)
	choice := os.Getenv(ChoiceVariable)
	if isMongoURI(choice) {
		choice = ""
	}
	start, err := choose(ctx, choice, checkEngine, inContainer, local)
	if err != nil {
		return nil, err
	}
	return start(ctx, opts)
}

func chooseMongoDB(ctx context.Context, choice string, checkEngine func(context.Context) error) (starter, error) {
	if isMongoURI(choice) {
		return func(context.Context, Options) (*Server, error) {
			return &Server{URI: strings.TrimSpace(choice), stop: func() {}}, nil
		}, nil
	}
	return choose(ctx, choice, checkEngine, containerMongoDB, localMongoDB)
}

func isMongoURI(choice string) bool {
	choice = strings.TrimSpace(choice)
	return strings.HasPrefix(choice, "mongodb://") || strings.HasPrefix(choice, "mongodb+srv://")
}

func choose(ctx context.Context, choice string, checkEngine func(context.Context) error, inContainer, local starter) (starter, error) {
	choice = strings.TrimSpace(choice)
	switch {
	case choice == "":
		if checkEngine(ctx) == nil {
			return inContainer, nil
		}
		return local, nil
	case strings.EqualFold(choice, "local"):
		return local, nil
	case strings.EqualFold(choice, "container"):
		if err := checkEngine(ctx); err != nil {
			return nil, fmt.Errorf("%s is container, but no engine answers; start Docker, or set it to local: %w", ChoiceVariable, err)
		}
		return inContainer, nil
	default:
		// The value is left out because a mistyped URI may hold a password.
		return nil, errors.New(ChoiceVariable + " must be container, local, or a URI that starts with mongodb:// or mongodb+srv://")
	}
}
