package app

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var silent = slog.New(slog.DiscardHandler)

func TestWorkerPausesOnlyWhenIdleOrFailing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		passes := []struct {
			found int
			err   error
		}{{found: 3}, {found: 1}, {found: 0}, {found: 1, err: errors.New("no primary")}, {found: 0}}
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		start, began := time.Now(), []time.Duration{}
		worker{pause: time.Second, runOnce: func(context.Context) (int, error) {
			pass := passes[len(began)]
			if began = append(began, time.Since(start)); len(began) == len(passes) {
				stop()
			}
			return pass.found, pass.err
		}}.loop(ctx, silent)
		assert.Equal(t, []time.Duration{0, 0, 0, time.Second, 2 * time.Second}, began)
	})
}

func TestShutdownGivesUpOnWorkThatNeverEnds(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	a := &App{logger: silent, server: &http.Server{WriteTimeout: time.Millisecond}, workers: []worker{{
		runOnce: func(context.Context) (int, error) {
			close(entered)
			<-release
			return 0, nil
		},
	}}}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		<-entered
		stop()
	}()
	assert.ErrorContains(t, a.Serve(ctx, listener), "still running")
}
