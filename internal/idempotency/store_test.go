package idempotency

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/launch"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

var mongoURI string

func TestMain(m *testing.M) {
	server, err := launch.MongoDB(context.Background(), launch.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Stop()
	mongoURI = server.URI
	m.Run()
}

// backend is a real Store, and the means to age it and to break it.
type backend struct {
	Store
	pass func(time.Duration)
	cut  func()
}

func onEachStore(t *testing.T, test func(*testing.T, backend)) {
	t.Run("mongodb", func(t *testing.T) { test(t, mongoBackend(t)) })
	t.Run("redis", func(t *testing.T) { test(t, redisBackend(t)) })
}

func mongoBackend(t *testing.T) backend {
	db, err := mongodb.Connect(t.Context(), mongoURI, "test_"+rand.Text())
	require.NoError(t, err)
	t.Cleanup(db.Close)
	require.NoError(t, mongodb.Schema{{Version: 1, Indexes: StoreIndexes}}.Up(t.Context(), db))
	now := time.Now()
	return backend{
		Store: NewMongoStore(db, func() time.Time { return now }),
		pass:  func(d time.Duration) { now = now.Add(d) },
		cut:   db.Close,
	}
}

func redisBackend(t *testing.T) backend {
	server, err := launch.Redis(t.Context(), launch.Options{})
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	store := openRedis(t, server.URI)
	// Redis's clock cannot be set, so time passes by coming off each expiry.
	const age = `for _, k in ipairs(redis.call("KEYS", "*")) do
		local left = redis.call("PTTL", k)
		if left >= 0 then redis.call("PEXPIRE", k, left - ARGV[1]) end
	end return 0`
	pass := func(d time.Duration) {
		require.NoError(t, store.client.Eval(t.Context(), age, nil, d.Milliseconds()).Err())
	}
	return backend{Store: store, pass: pass, cut: server.Kill}
}

func openRedis(t *testing.T, url string) *RedisStore {
	store, err := NewRedisStore(url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func TestOneOfManyAddsWinsWhetherTheNameIsNewOrExpired(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		for range 2 {
			var winners atomic.Int32
			var group sync.WaitGroup
			start := make(chan struct{})
			for i := range 16 {
				group.Go(func() {
					<-start
					added, err := store.Add(t.Context(), "name", fmt.Append(nil, i), time.Hour)
					if assert.NoError(t, err) && added {
						winners.Add(1)
					}
				})
			}
			close(start)
			group.Wait()
			require.EqualValues(t, 1, winners.Load())
			store.pass(time.Hour)
		}
	})
}

func TestARedisURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{"redis://:hunter2%@127.0.0.1", "redis://:1/hunter2@127.0.0.1", "hunter2@127.0.0.1:6379"} {
		_, err := NewRedisStore(url)
		require.ErrorContains(t, err, "SEKALI_REDIS_URL")
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestASilentRedisIsTriedOnceAndItsPasswordIsNotLogged(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	address := listener.Addr().String()

	g := newGuarded(t, openRedis(t, "redis://:hunter2@"+address))
	g.runs(t, learner, "a")
	require.Equal(t, 1, strings.Count(g.log.String(), "store failed"))
	require.NotContains(t, g.log.String(), "hunter2")

	// Connections are accepted in order, so ours is second only if the store made one.
	ours, err := net.Dial("tcp", address)
	require.NoError(t, err)
	defer func() { _ = ours.Close() }()
	var last string
	for range 2 {
		conn, err := listener.Accept()
		require.NoError(t, err)
		last = conn.RemoteAddr().String()
		require.NoError(t, conn.Close())
	}
	require.Equal(t, ours.LocalAddr().String(), last)
}
