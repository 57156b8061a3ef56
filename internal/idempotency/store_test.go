package idempotency

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"log"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/launch"
	"github.com/sekali-dev/sekali/internal/fault"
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
	// put stores a value as the first release would.
	put func(name, value string)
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
		put: func(name, value string) {
			_, err := db.Collection("idempotency_cache").InsertOne(t.Context(), bson.M{"_id": name, "value": []byte(value), "expires_at": now.Add(time.Hour)})
			require.NoError(t, err)
		},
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
	put := func(name, value string) {
		require.NoError(t, store.client.Set(t.Context(), "sekali:"+name, value, time.Hour).Err())
	}
	return backend{Store: store, pass: pass, cut: server.Kill, put: put}
}

func openRedis(t *testing.T, url string) *RedisStore {
	store, err := NewRedisStore(url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func TestOneOfManyClaimsWinsWhetherTheLockIsNewOrExpired(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		for range 2 {
			var winners atomic.Int32
			var group sync.WaitGroup
			start := make(chan struct{})
			for i := range 16 {
				group.Go(func() {
					<-start
					standing, err := store.Begin(t.Context(), Claim{"name", fmt.Append(nil, i)}, time.Hour)
					if assert.NoError(t, err) && standing.Locked {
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

func TestEachCallOfABatchHasItsOwnAnswer(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		store.put("response:answered", "answer")
		store.put("lock:running", "rival")
		claims := []Claim{{"answered", []byte("a")}, {"new", []byte("b")}, {"running", []byte("c")}, {"new", []byte("d")}, {"other", []byte("e")}}

		switch s := store.Store.(type) {
		case *MongoStore:
			var calls []mongoCall
			for _, claim := range claims {
				calls = append(calls, mongoCall{Claim: claim, term: time.Hour})
			}
			standings, err := s.begin(t.Context(), calls)
			require.NoError(t, err)
			require.Equal(t, []Standing{{Response: []byte("answer")}, {Locked: true}, {Rival: []byte("rival")}, {Rival: []byte("b")}, {Locked: true}}, standings)
		case *RedisStore:
			var calls []redisCall
			for _, claim := range claims {
				calls = append(calls, redisCall{verb: "begin", Claim: claim, term: time.Hour})
			}
			require.NoError(t, s.client.LPush(t.Context(), "sekali:response:other", "no string").Err())
			replies, err := s.run(t.Context(), calls)
			require.NoError(t, err)
			require.Equal(t, []redisReply{{"response", "answer"}, {"locked", ""}, {"rival", "rival"}, {"rival", "b"}}, replies[:4])
			require.Equal(t, "failed", replies[4].word)
			require.Contains(t, replies[4].value, "WRONGTYPE")
		}
	})
}

func TestALockAndAResponseOfTheFirstReleaseAreHonoured(t *testing.T) {
	onEachStore(t, func(t *testing.T, store backend) {
		g, name := newGuarded(t, store), Fingerprint(learner.Owner, string(learner.Key))
		store.put("lock:"+name, Fingerprint("a")+":ATTEMPT")
		g.refuses(t, "a", fault.RequestInProgress)
		g.refuses(t, "b", fault.IdempotencyKeyReused)

		store.put("response:"+name, fmt.Sprintf(`{"status":201,"header":{"Content-Type":["application/json"],"Location":["/things/1"]},"body":%q,"fingerprint":"a"}`,
			base64.StdEncoding.EncodeToString(created.Body)))
		g.replays(t, "a")
	})
}

func TestARedisURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, url := range []string{"redis://:hunter2%@127.0.0.1", "redis://:1/hunter2@127.0.0.1", "hunter2@127.0.0.1:6379"} {
		_, err := NewRedisStore(url)
		require.ErrorContains(t, err, "SEKALI_REDIS_URL")
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestASilentRedisIsTriedOnceAndItsPasswordIsNotQuoted(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	address := listener.Addr().String()

	_, err = openRedis(t, "redis://:hunter2@"+address).Begin(t.Context(), Claim{"name", []byte("a")}, time.Hour)
	require.Error(t, err)
	require.NotContains(t, err.Error(), "hunter2")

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
