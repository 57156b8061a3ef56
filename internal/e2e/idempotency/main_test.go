// Package idempotency_test shows what a key promises: in an enrollment's body, and
// in the Idempotency-Key header on each store.
package idempotency_test

import (
	"net/http"
	"testing"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/launch"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	payer, payee = "learner-1", "learner-2"
	// funds would cover every twin, so that only the key can stop a second transfer.
	funds  = 100 * amount
	amount = 1_000_000

	storeFailed = "the idempotency store failed"
)

// bank is two instances that share a store, a payer with funds, and a payee.
type bank struct {
	*testkit.World
	t         *testing.T
	instances [2]*testkit.Instance
	// redis is nil when the store is MongoDB.
	redis *redis.Client
	order sekali.TransferRequest
}

func onEachStore(t *testing.T, test func(*testing.T, *bank)) {
	t.Parallel()
	t.Run("mongodb", func(t *testing.T) { test(t, openBank(t, "")) })
	t.Run("redis", func(t *testing.T) { test(t, openBank(t, startRedis(t).URI)) })
}

func startRedis(t *testing.T) *launch.Server {
	server, err := launch.Redis(t.Context(), launch.Options{})
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	return server
}

func openBank(t *testing.T, redisURL string) *bank {
	b := &bank{World: testkit.New(t), t: t}
	for i := range b.instances {
		b.instances[i] = b.Start(testkit.Setting("SEKALI_REDIS_URL", redisURL))
	}
	if redisURL != "" {
		opts, err := redis.ParseURL(redisURL)
		require.NoError(t, err)
		b.redis = redis.NewClient(opts)
		t.Cleanup(func() { _ = b.redis.Close() })
	}
	b.order = sekali.TransferRequest{RecipientAccount: b.wallet(payee).Account, AmountCents: amount}
	b.fund(payer)
	return b
}

func (b *bank) wallet(owner string) sekali.Wallet {
	return testkit.OK[sekali.Wallet](b.t, testkit.Read(b.instances[0].As(owner).GetWallet(b.t.Context())))
}

func (b *bank) fund(owner string) {
	reply := testkit.Read(b.instances[0].As("finance-1", "finance").CreditWallet(b.t.Context(), b.wallet(owner).Account,
		&sekali.CreditWalletParams{IdempotencyKey: uuid.NewString()}, sekali.CreditRequest{AmountCents: funds, Reason: "Top-up"}))
	testkit.Expect[sekali.Posting](b.t, reply, http.StatusCreated)
}

func (b *bank) send(from testkit.User, key string, order sekali.TransferRequest) testkit.Reply {
	return testkit.Read(from.CreateTransfer(b.t.Context(), &sekali.CreateTransferParams{IdempotencyKey: key}, order))
}

// transfer sends the usual order through one instance if i is even, and the other if odd.
func (b *bank) transfer(i int, key string) testkit.Reply {
	return b.send(b.instances[i%2].As(payer), key, b.order)
}

// twins sends five identical transfers at once.
func (b *bank) twins(key string) []testkit.Reply {
	return testkit.Race(5, func(i int) testkit.Reply { return b.transfer(i, key) })
}

// once requires that exactly one of the replies is an original, and that every
// other is its replay or a 409. It returns the original.
func (b *bank) once(replies ...testkit.Reply) testkit.Reply {
	b.t.Helper()
	var originals []testkit.Reply
	for _, reply := range replies {
		if reply.Status == http.StatusCreated && !reply.Replayed() {
			originals = append(originals, reply)
		}
	}
	require.Len(b.t, originals, 1, replies)
	for _, reply := range replies {
		if reply.Status == http.StatusConflict {
			inProgress(b.t, reply)
		} else {
			same(b.t, originals[0], reply)
		}
	}
	return originals[0]
}

// moved requires that the payee has had so many transfers, all from the payer.
func (b *bank) moved(transfers int) {
	b.t.Helper()
	require.EqualValues(b.t, transfers*amount, b.wallet(payee).BalanceCents)
	require.EqualValues(b.t, funds-transfers*amount, b.wallet(payer).BalanceCents)
}

// flush empties the store, which must have held something.
func (b *bank) flush() {
	b.t.Helper()
	ctx := b.t.Context()
	if b.redis != nil {
		require.Positive(b.t, b.redis.DBSize(ctx).Val())
		require.NoError(b.t, b.redis.FlushAll(ctx).Err())
		return
	}
	result, err := b.DB.Collection(idempotency.StoreCollection).DeleteMany(ctx, bson.M{})
	require.NoError(b.t, err)
	require.Positive(b.t, result.DeletedCount)
}

func inProgress(t *testing.T, reply testkit.Reply) {
	t.Helper()
	problem := reply.Refused(t, http.StatusConflict, "request_in_progress")
	require.EqualValues(t, "same_key", problem.Retry)
	require.NotEmpty(t, reply.Header.Get("Retry-After"))
}

func same(t *testing.T, original, reply testkit.Reply) {
	t.Helper()
	require.Equal(t, original.Status, reply.Status, reply)
	require.Equal(t, string(original.Body), string(reply.Body))
	for _, name := range []string{"Content-Type", "Location", "Cache-Control"} {
		require.Equal(t, original.Header.Values(name), reply.Header.Values(name), name)
	}
}

func replays(t *testing.T, original, reply testkit.Reply) {
	t.Helper()
	same(t, original, reply)
	require.True(t, reply.Replayed(), reply)
	require.NotEqual(t, original.Header.Get("X-Request-Id"), reply.Header.Get("X-Request-Id"))
}
