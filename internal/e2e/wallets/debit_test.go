package wallets

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func debit(in *testkit.Instance, account, key string, cents int64) testkit.Reply {
	return debitAs(finance(in), account, key, sekali.DebitRequest{AmountCents: cents, Reason: "Mistyped"})
}

func debitAs(u testkit.User, account, key string, request sekali.DebitRequest) testkit.Reply {
	return testkit.Read(u.DebitWallet(context.Background(), account, &sekali.DebitWalletParams{IdempotencyKey: key}, request))
}

func debited(t *testing.T, reply testkit.Reply) sekali.Debit {
	t.Helper()
	return testkit.Expect[sekali.Debit](t, reply, http.StatusCreated)
}

func (b bank) requireCleanAudit() {
	b.t.Helper()
	(&shop.Shop{World: b.World, T: b.t}).RequireCleanAudit()
}

func TestADebitTakesOnceHoweverLateItIsRepeated(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	h, key := b.open("learner-1", price), testkit.NewKey()

	first := debited(t, debit(b.api, h.account, key, part))

	assert.Equal(t, sekali.Debit{
		ID: first.ID, Kind: "debit", SenderAccount: h.account, AmountCents: part, Currency: "IDR", AmountDisplay: "Rp50.000",
		Notes: "Mistyped", CreatedAt: b.Clock.Now().UTC(),
	}, first)
	debited(t, debit(b.api, h.account, testkit.NewKey(), price-part))
	for range 2 {
		again := debit(b.api, h.account[:4]+"-"+h.account[4:], key, part)
		assert.Equal(t, first, debited(t, again))
		assert.True(t, again.Replayed())
		b.Clock.Advance(pastRetention)
	}
	b.expect(h, 0)
	b.requireCleanAudit()
}

func TestADebitOfMoreThanTheBalanceTakesNothingEvenAfterATopUp(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	h, key := b.open("learner-1", part), testkit.NewKey()

	requireTooLittle(t, debit(b.api, h.account, key, part+100))
	b.topUp(h, price)
	b.Clock.Advance(pastRetention)

	requireTooLittle(t, debit(b.api, h.account, key, part+100))
	b.expect(h, price+part)
	b.requireCleanAudit()
}

func TestADebitsKeyServesNoOtherRequest(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	h, other, key := b.open("learner-1", price), b.open("learner-2", price), testkit.NewKey()
	debited(t, debit(b.api, h.account, key, part))

	for range 2 {
		for _, reply := range []testkit.Reply{
			debit(b.api, h.account, key, 2*part),
			debit(b.api, other.account, key, part),
			debitAs(finance(b.api), h.account, key, sekali.DebitRequest{AmountCents: part, Reason: "Another"}),
			creditAs(finance(b.api), h.account, key, sekali.CreditRequest{AmountCents: part, Reason: "Mistyped"}),
		} {
			reply.Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
		}
		b.Clock.Advance(pastRetention)
	}
	b.expect(h, price-part)
	b.expect(other, price)
}

func TestARefusedDebitLeavesItsKeyUnspent(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	h, key := b.open("learner-1", price), testkit.NewKey()

	for _, cents := range []int64{0, -part, 150} {
		debit(b.api, h.account, key, cents).Invalid(t, "amount_cents")
	}
	debitAs(finance(b.api), h.account, key, sekali.DebitRequest{AmountCents: part, Reason: " "}).Invalid(t, "reason")
	debit(b.api, "business:credits", key, part).Refused(t, http.StatusNotFound, "not_found")

	debited(t, debit(b.api, h.account, key, part))
	b.expect(h, price-part)
}

func TestDebitsThatRaceTheirTwinsAndOtherSpendsStopAtZero(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	apis, to := b.pair(), b.open("recipient-1", 0)
	for round := range 6 {
		h, order := b.open(fmt.Sprint("learner-", round), 2*price), balanceOrder()
		debitKey, transferKey := testkit.NewKey(), testkit.NewKey()
		spends := []request{
			func(in *testkit.Instance) testkit.Reply { return debit(in, h.account, debitKey, price) },
			func(in *testkit.Instance) testkit.Reply { return in.As(h.id).Enroll(order) },
			func(in *testkit.Instance) testkit.Reply { return transfer(in.As(h.id), to.account, transferKey, price) },
		}

		// Each goes to both instances.
		replies := race(apis, 2*len(spends), func(in *testkit.Instance, i int) testkit.Reply { return spends[i/2](in) })

		refused := 0
		for twins := range slices.Chunk(replies, 2) {
			if twins[0].Status == http.StatusCreated {
				requireOneRecord(t, twins)
				continue
			}
			requireTooLittle(t, twins[0])
			requireTooLittle(t, twins[1])
			refused++
		}
		require.Equal(t, 1, refused)
		b.expect(h, 0)
	}
	b.requireCleanAudit()
}

func TestKilledAtAnyStepOfADebit(t *testing.T) {
	atEveryStep(t, -part, func(_ bank, h holder) request {
		key := testkit.NewKey()
		return func(in *testkit.Instance) testkit.Reply { return debit(in, h.account, key, part) }
	})
}
