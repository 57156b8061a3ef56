package idempotency_test

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/launch"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

// expire lets the default retention pass. Redis's clock cannot be set, so the
// time comes off each of its expiries instead.
func (b *bank) expire() {
	b.t.Helper()
	const retention = 24 * time.Hour
	ctx := b.t.Context()
	b.Clock.Advance(retention)
	if b.redis == nil {
		live, err := b.DB.Collection(idempotency.StoreCollection).CountDocuments(ctx, bson.M{"expires_at": bson.M{"$gt": b.Clock.Now()}})
		require.NoError(b.t, err)
		require.Zero(b.t, live)
		return
	}
	names := b.redis.Keys(ctx, "sekali:response:*").Val()
	require.NotEmpty(b.t, names)
	for _, name := range names {
		left := b.redis.PTTL(ctx, name).Val()
		require.InDelta(b.t, retention, left, float64(time.Hour))
		require.NoError(b.t, b.redis.PExpire(ctx, name, left-retention).Err())
	}
	require.Empty(b.t, b.redis.Keys(ctx, "sekali:response:*").Val())
}

func TestALostResponseRepeatsNoTransfer(t *testing.T) {
	onEachStore(t, func(t *testing.T, b *bank) {
		key := uuid.NewString()
		original := b.once(b.twins(key)...)
		for _, lose := range []func(){b.expire, b.flush} {
			lose()
			b.once(append(b.twins(key), original)...)
			replays(t, original, b.transfer(0, key))
			b.moved(1)
		}
	})
}

func TestAFailedCacheWriteRepeatsNoTransfer(t *testing.T) {
	onEachStore(t, func(t *testing.T, b *bank) {
		// Each server is told to take locks but refuse responses.
		if b.redis != nil {
			require.NoError(t, b.redis.ACLSetUser(t.Context(), "default", "-set", "(+set ~sekali:lock:*)").Err())
		} else {
			require.NoError(t, b.DB.RunCommand(t.Context(), bson.D{
				{Key: "collMod", Value: idempotency.StoreCollection},
				{Key: "validator", Value: bson.M{"_id": bson.M{"$regex": "^lock:"}}},
			}).Err())
		}
		key := uuid.NewString()
		replays(t, b.once(b.twins(key)...), b.transfer(0, key))
		require.Contains(t, b.Log(), `"step":"finish"`)
		b.moved(1)
	})
}

func TestAResponseTooLargeToStoreIssuesNoSecondBatch(t *testing.T) {
	onEachStore(t, func(t *testing.T, b *bank) {
		key := testkit.Header("Idempotency-Key", uuid.NewString())
		issue := func(in *testkit.Instance) testkit.Reply {
			return in.As("admin-1", "admin").Send(http.MethodPost, "/api/vouchers/bulk", `{"percent_off": 10, "count": 500}`, key)
		}
		original := b.once(issue(b.instances[0]))
		require.Greater(t, len(original.Body), idempotency.MaxStoredBody)
		replays(t, original, issue(b.instances[1]))
		require.Len(t, b.Documents("vouchers"), 500)
	})
}

func TestRedisDownFromTheStartStopsNoPayment(t *testing.T) {
	t.Parallel()
	f := newFuse(t)
	f.blow()
	b := openBank(t, f.url)
	testkit.OK[any](t, b.instances[0].As(payer).Send(http.MethodGet, "/readyz", ""))
	key := uuid.NewString()
	replays(t, b.once(b.twins(key)...), b.transfer(0, key))
	b.moved(1)
	require.Contains(t, b.Log(), storeFailed)
}

func TestRedisKilledMidRequestRepeatsNoTransferAndStopsNone(t *testing.T) {
	t.Parallel()
	for _, verb := range []string{"begin", "finish"} {
		t.Run(verb, func(t *testing.T) {
			f := newFuse(t)
			b := openBank(t, f.url)
			f.trigger.Store(new([]byte("\r\n" + verb + "\r\n")))
			key := uuid.NewString()
			replies := b.twins(key)
			require.Contains(t, b.Log(), storeFailed)
			replays(t, b.once(replies...), b.transfer(0, key))
			b.moved(1)

			b.once(b.transfer(1, uuid.NewString()))
			b.moved(2)
		})
	}
}

// fuse is the path to a real Redis, which it kills when a chosen command is on
// its way. It keeps its port, so no later server is mistaken for the dead one.
type fuse struct {
	url    string
	server *launch.Server
	// trigger is text that the fatal command contains.
	trigger atomic.Pointer[[]byte]
	blown   atomic.Bool
}

func newFuse(t *testing.T) *fuse {
	listener := testkit.Listen(t)
	t.Cleanup(func() { _ = listener.Close() })
	f := &fuse{url: "redis://" + listener.Addr().String(), server: startRedis(t)}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go f.relay(client)
		}
	}()
	return f
}

func (f *fuse) blow() {
	f.blown.Store(true)
	f.server.Kill()
}

func (f *fuse) relay(client net.Conn) {
	defer func() { _ = client.Close() }()
	if f.blown.Load() {
		return
	}
	server, err := net.Dial("tcp", strings.TrimPrefix(f.server.URI, "redis://"))
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, io.TeeReader(client, f))
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// Write sees each command before Redis does.
func (f *fuse) Write(command []byte) (int, error) {
	if trigger := f.trigger.Load(); trigger != nil && bytes.Contains(command, *trigger) {
		f.blow()
	}
	return len(command), nil
}
