package wallets

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// maxTries bounds a client that keeps its key until it has a final answer.
const maxTries = 2000

// persist repeats a request while the answer is to come back with the same key.
func persist(request func() testkit.Reply) (reply testkit.Reply) {
	for range maxTries {
		reply = request()
		if reply.Status != http.StatusAccepted && reply.Status != http.StatusServiceUnavailable && reply.Header.Get("Retry-After") == "" {
			break
		}
	}
	return reply
}

// race sends n requests at once, in turn to each of two instances.
func race(apis [2]*testkit.Instance, n int, request func(in *testkit.Instance, i int) testkit.Reply) []testkit.Reply {
	return testkit.Race(n, func(i int) testkit.Reply {
		return persist(func() testkit.Reply { return request(apis[i%2], i) })
	})
}

func (b bank) pair() [2]*testkit.Instance { return [2]*testkit.Instance{b.api, b.Start()} }

// requireOneRecord requires that every twin was told of the same record, and
// returns its id.
func requireOneRecord(t *testing.T, twins []testkit.Reply) string {
	t.Helper()
	type record struct{ ID string }
	first := testkit.Expect[record](t, twins[0], http.StatusCreated)
	for _, twin := range twins {
		require.Equal(t, first, testkit.Expect[record](t, twin, http.StatusCreated))
	}
	return first.ID
}

func TestRacingTwinsMoveMoneyOnce(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	apis, from, to := b.pair(), b.open("learner-1", 0), b.open("learner-2", 0)
	twins := func(request func(in *testkit.Instance, key string) testkit.Reply) string {
		key := testkit.NewKey()
		return requireOneRecord(t, race(apis, 5, func(in *testkit.Instance, _ int) testkit.Reply { return request(in, key) }))
	}

	twins(func(in *testkit.Instance, key string) testkit.Reply { return credit(in, from.account, key, 5*price) })
	b.expect(from, 5*price)
	twins(func(in *testkit.Instance, key string) testkit.Reply {
		return transfer(in.As(from.id), to.account, key, price)
	})
	b.expect(from, 4*price)
	order := balanceOrder()
	bought := twins(func(in *testkit.Instance, _ string) testkit.Reply { return in.As(from.id).Enroll(order) })
	b.expect(from, 3*price)
	twins(func(in *testkit.Instance, key string) testkit.Reply { return refund(in, bought, key, part) })
	b.expect(from, 3*price+part)
}

func TestRacingFirstVisitsOpenOneWallet(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	replies := race(b.pair(), 8, func(in *testkit.Instance, _ int) testkit.Reply {
		return testkit.Read(in.As("learner-1").GetWallet(t.Context()))
	})
	for _, reply := range replies {
		assert.Equal(t, b.open("learner-1", 0).account, testkit.OK[sekali.Wallet](t, reply).Account)
	}
	assert.Len(t, b.Documents("wallet_accounts"), 1)
}

func TestRacingSpendsStopAtZero(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	from, to := b.open("learner-1", 3*price), b.open("learner-2", 0)
	orders := make([]sekali.EnrollmentRequest, 12)
	for i := range orders {
		orders[i] = balanceOrder()
	}

	statuses := map[int]int{}
	for _, reply := range race(b.pair(), len(orders), func(in *testkit.Instance, i int) testkit.Reply {
		if i%4 < 2 {
			return in.As(from.id).Enroll(orders[i])
		}
		return transfer(in.As(from.id), to.account, *orders[i].IdempotencyKey, price)
	}) {
		statuses[reply.Status]++
	}

	assert.Equal(t, map[int]int{http.StatusCreated: 3, http.StatusPaymentRequired: 9}, statuses)
	b.expect(from, 0)
}

func TestOppositeTransfersAllFinishWithNoRetry(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	apis, holders := b.pair(), [2]holder{b.open("learner-1", price), b.open("learner-2", price)}
	for range 5 {
		for _, reply := range testkit.Race(4, func(i int) testkit.Reply {
			return transfer(apis[i/2].As(holders[i%2].id), holders[1-i%2].account, testkit.NewKey(), part)
		}) {
			posted(t, reply)
		}
	}
	b.expect(holders[0], price)
	b.expect(holders[1], price)
}
