package wallets

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/wallet"
)

func (b bank) crowd(n int, cents int64) (holders []holder, keys []string) {
	return testkit.Race(n, func(i int) holder { return b.open(fmt.Sprint("payer-", i), cents) }),
		testkit.Race(n, func(int) string { return testkit.NewKey() })
}

func count(steps []string, step string) (n int) {
	for _, s := range steps {
		if s == step {
			n++
		}
	}
	return n
}

// The ledger is called directly, as if the cache were lost, so that twins reach the batch.
func TestARefusalOrADuplicateInABatchConcernsOnlyItself(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	// MongoDB would read this owner's id as a field's path.
	from, to, full := b.open("$owner", price), b.open("learner-2", 0), b.open("learner-3", wallet.MaxBalanceCents)
	in := b.Start(testkit.Fragile)
	type result struct {
		wallet.Posting
		replayed bool
		code     fault.Code
	}
	pay := func(owner, key, account string, cents int64) func() result {
		return func() result {
			p, replayed, err := in.App.Wallets.Transfer(t.Context(), wallet.TransferRequest{
				Caller: idempotency.Caller{Owner: owner, Key: idempotency.Key(key)}, RecipientAccount: account, AmountCents: cents,
			})
			if err == nil {
				err = p.Refusal()
			}
			assert.True(t, err == nil || fault.CodeOf(err) != "", err)
			return result{p, replayed, fault.CodeOf(err)}
		}
	}
	const copies, cents = 8, 100
	oldKey, unspent := testkit.NewKey(), testkit.NewKey()
	old := pay(from.id, oldKey, to.account, cents)()
	kinds := []struct {
		send      func() result
		code      fault.Code
		originals int
	}{
		{pay(from.id, testkit.NewKey(), to.account, cents), "", 1},
		{pay(from.id, testkit.NewKey(), to.account, 2*cents), "", 1},
		{pay(from.id, oldKey, to.account, cents), "", 0},
		{pay(from.id, testkit.NewKey(), to.account, 2*price), fault.InsufficientFunds, 1},
		{pay("newcomer", testkit.NewKey(), to.account, cents), fault.InsufficientFunds, 1},
		{pay(from.id, oldKey, to.account, 2*cents), fault.IdempotencyKeyReused, copies},
		{pay(from.id, unspent, full.account, cents), fault.ValidationFailed, copies},
		{pay(from.id, unspent, unissued, cents), fault.ValidationFailed, copies},
	}

	var results []result
	steps := in.Trace(func() {
		results = testkit.Race(copies*len(kinds), func(i int) result { return kinds[i/copies].send() })
	})

	require.Less(t, count(steps, testkit.Committed), len(results), "nothing shared a batch")
	for k, kind := range kinds {
		twins, originals := results[k*copies:][:copies], 0
		for _, twin := range twins {
			assert.Equal(t, kind.code, twin.code, k)
			assert.Equal(t, twins[0].Posting, twin.Posting, k)
			if !twin.replayed {
				originals++
			}
		}
		assert.Equal(t, kind.originals, originals, k)
	}
	assert.Equal(t, old.Posting, results[2*copies].Posting, "the stored posting is not the one that was answered")
	posted(t, transfer(from.User, to.account, unspent, cents))
	b.expect(to, 5*cents)
	b.expect(from, price-5*cents)
}

func TestACrowdOnTwoInstancesPaysOneWalletAndEachOtherOnce(t *testing.T) {
	t.Parallel()
	const n = 12
	b := newBank(t)
	apis, shop := b.pair(), b.open("shop", 0)
	payers, keys := b.crowd(n, price)
	second := testkit.Race(n, func(int) string { return testkit.NewKey() })

	// Each transfer is sent to both instances.
	replies := race(apis, 4*n, func(in *testkit.Instance, i int) testkit.Reply {
		p := i / 4
		if i%4 < 2 {
			return transfer(in.As(payers[p].id), shop.account, keys[p], part)
		}
		return transfer(in.As(payers[p].id), payers[(p+1)%n].account, second[p], part)
	})

	for twins := range slices.Chunk(replies, 2) {
		requireOneRecord(t, twins)
	}
	b.expect(shop, n*part)
	for _, payer := range payers {
		b.expect(payer, price-part)
	}
}

func TestKilledInTheMiddleOfACrowdsBatches(t *testing.T) {
	t.Parallel()
	const n = 12
	b := newBank(t)
	shop := b.open("shop", 0)
	payers, _ := b.crowd(n, price)
	for round, step := range []string{"after insert intents", "after insert ledger_postings", testkit.Committed} {
		victim, keys := b.Start(testkit.Fragile), testkit.Race(n, func(int) string { return testkit.NewKey() })
		sendAll := func(in *testkit.Instance) []testkit.Reply {
			return testkit.Race(n, func(i int) testkit.Reply { return transfer(in.As(payers[i].id), shop.account, keys[i], part) })
		}
		before := b.wallet(shop).BalanceCents
		// The first batch of a burst is often one request, so the second is the fatal one.
		// The last transfer is refused, and makes sure that there is a second.
		victim.KillWhen(func(steps []string) bool { return count(steps, step) == 2 }, func() {
			sendAll(victim)
			transfer(victim.As(shop.id), payers[0].account, testkit.NewKey(), wallet.MaxBalanceCents)
		})
		survivors := (b.wallet(shop).BalanceCents - before) / part

		// The dead instance may still hold the keys' locks.
		b.Clock.Advance(time.Hour)
		var replays int64
		for _, retry := range sendAll(b.api) {
			if posted(t, retry); retry.Replayed() {
				replays++
			}
		}
		assert.Equal(t, survivors, replays, step)
		b.expect(shop, int64(round+1)*n*part)
	}
}

func TestABatchThatClaimsItsWalletsAfterAConflictLeavesNoGapInAStatement(t *testing.T) {
	t.Parallel()
	const writeConflict = 112
	b := newBank(t)
	from, to := b.open("learner-1", price), b.open("learner-2", 0)
	conflict := bson.M{"errorCode": writeConflict, "namespace": b.DB.Name() + "." + idempotency.IntentsCollection}

	b.api.FailCommand("insert", 1, conflict, func() { posted(t, transfer(from.User, to.account, testkit.NewKey(), part)) })
	b.api.FailCommand("insert", 1, conflict, func() { requireTooLittle(t, transfer(from.User, to.account, testkit.NewKey(), price)) })
	posted(t, transfer(from.User, to.account, testkit.NewKey(), part))

	var ids []string
	for _, e := range b.statement(to, sekali.ListWalletEntriesParams{}).Data {
		ids = append(ids, e.ID)
	}
	assert.Equal(t, []string{to.account + "-000000000002", to.account + "-000000000001"}, ids)
}

// hold keeps a wallet in an open transaction, as a frozen instance would.
func (b bank) hold(h holder) (release func()) {
	session, err := b.DB.Client().StartSession()
	require.NoError(b.t, err)
	release = func() { session.EndSession(context.Background()) }
	b.t.Cleanup(release)
	require.NoError(b.t, session.StartTransaction())
	_, err = b.DB.Collection(wallet.WalletsCollection).UpdateOne(mongo.NewSessionContext(b.t.Context(), session),
		bson.M{"owner": h.id}, bson.M{"$inc": bson.M{"entry_count": 1}})
	require.NoError(b.t, err)
	return release
}

func TestAHeldWalletDelaysOnlyThePostingsThatNeedIt(t *testing.T) {
	t.Parallel()
	const n = 6
	b := newBank(t)
	held, shop := b.open("held", price), b.open("shop", 0)
	payers, keys := b.crowd(n, price)
	needy := func(i int) testkit.Reply {
		switch i {
		case 0:
			return transfer(held.User, shop.account, keys[i], part)
		case 1:
			return credit(b.api, held.account, keys[i], part)
		}
		return transfer(payers[i].User, held.account, keys[i], part)
	}
	release := b.hold(held)

	// The others are from the same payers and to the same shop, so they share batches and wallets with the needy.
	replies := testkit.Race(2*n, func(i int) testkit.Reply {
		if i < n {
			return needy(i)
		}
		posted(t, transfer(payers[i-n].User, shop.account, testkit.NewKey(), part))
		return transfer(payers[i-n].User, shop.account, testkit.NewKey(), part)
	})

	for _, reply := range replies[:n] {
		problem := reply.Refused(t, http.StatusServiceUnavailable, "unavailable")
		assert.Contains(t, problem.Detail, "holding a wallet")
		assert.EqualValues(t, "same_key", problem.Retry)
	}
	for _, reply := range replies[n:] {
		posted(t, reply)
	}
	release()
	for _, reply := range testkit.Race(n, needy) {
		posted(t, reply)
	}
	b.expect(held, price+(n-2)*part)
	b.expect(shop, (2*n+1)*part)
}
