package idempotency_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/wallet"
)

func TestFiveParallelTransfersMoveMoneyOnce(t *testing.T) {
	onEachStore(t, func(t *testing.T, b *bank) {
		const rounds = 5
		for range rounds {
			key := uuid.NewString()
			original := b.once(b.twins(key)...)
			replays(t, original, b.transfer(0, key))
			replays(t, original, b.transfer(1, key))
		}
		b.moved(rounds)
		require.NotContains(t, b.Log(), storeFailed)
	})
}

func TestAHeldLockAnswers409AtEveryInstance(t *testing.T) {
	onEachStore(t, func(t *testing.T, b *bank) {
		key := uuid.NewString()
		running := wallet.TransferRequest{
			Caller:           idempotency.Caller{Owner: payer, Key: idempotency.Key(key)},
			RecipientAccount: b.order.RecipientAccount,
			AmountCents:      amount,
		}
		var replies []testkit.Reply
		_, _, err := b.instances[0].App.Guard.Do(t.Context(), running.Caller, running.Fingerprint(), func() idempotency.Response {
			replies = b.twins(key)
			return idempotency.Response{}
		})
		require.NoError(t, err)
		require.NotEmpty(t, replies)
		for _, reply := range replies {
			inProgress(t, reply)
		}
		b.moved(0)

		b.once(b.transfer(1, key))
		b.moved(1)
	})
}

func TestEveryKeyedRouteRefusesAMissingOrMalformedKey(t *testing.T) {
	t.Parallel()
	b := openBank(t, "")
	admin := b.instances[0].As(payer, "admin")
	for path, body := range map[string]string{
		"/api/transfers": fmt.Sprintf(`{"recipient_account": %q, "amount_cents": 100}`, b.order.RecipientAccount),
		"/api/wallets/" + b.order.RecipientAccount + "/credits": `{"amount_cents": 100, "reason": "Top-up"}`,
		"/api/enrollments/" + uuid.NewString() + "/refunds":     `{}`,
		"/api/vouchers":      `{"percent_off": 10}`,
		"/api/vouchers/bulk": `{"percent_off": 10, "count": 2}`,
		"/api/notifications": `{"phone": "+6281200000000", "template": "reminder"}`,
	} {
		admin.Send(http.MethodPost, path, body).Refused(t, http.StatusBadRequest, "invalid_idempotency_key")
		for _, key := range []string{"", "order-1", uuid.Nil.String(), uuid.NewString() + "0"} {
			admin.Send(http.MethodPost, path, body, testkit.Header("Idempotency-Key", key)).Refused(t, http.StatusBadRequest, "invalid_idempotency_key")
		}
	}
	b.moved(0)
}

func TestAKeyIsRefusedForAnotherPayloadOrRouteEvenAfterItsResponseExpires(t *testing.T) {
	onEachStore(t, func(t *testing.T, b *bank) {
		key := uuid.NewString()
		original := b.once(b.transfer(0, key))
		more, noted := b.order, b.order
		more.AmountCents, noted.Notes = 2*amount, new("Rent")
		admin := b.instances[1].As(payer, "admin")
		misuse := func() {
			for _, reply := range []testkit.Reply{
				b.send(admin, key, more),
				b.send(admin, key, noted),
				admin.Send(http.MethodPost, "/api/vouchers", `{"percent_off": 10}`, testkit.Header("Idempotency-Key", key)),
			} {
				reply.Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
			}
		}
		misuse()
		b.expire()
		misuse()
		replays(t, original, b.transfer(0, key))
		b.moved(1)
	})
}

func TestARetryInOtherWordsIsAReplay(t *testing.T) {
	onEachStore(t, func(t *testing.T, b *bank) {
		key := uuid.NewString()
		original := b.once(b.transfer(0, key))
		reordered := fmt.Sprintf("{\n  \"recipient_account\": %q,\n  \"notes\": \"\",\n  \"amount_cents\": %d\n}", b.order.RecipientAccount, amount)
		refreshed := b.instances[1].As(payer, "support")
		for _, spelling := range []string{key, strings.ToUpper(key), `"` + key + `"`} {
			replays(t, original, refreshed.Send(http.MethodPost, "/api/transfers", reordered, testkit.Header("Idempotency-Key", spelling)))
		}
		b.moved(1)
	})
}

func TestACorrectedFormGoesThroughWithTheSameKey(t *testing.T) {
	onEachStore(t, func(t *testing.T, b *bank) {
		key, user := uuid.NewString(), b.instances[0].As(payer)
		negative, toSelf := b.order, b.order
		negative.AmountCents, toSelf.RecipientAccount = -amount, b.wallet(payer).Account
		b.send(user, key, negative).Invalid(t, "amount_cents")
		b.send(user, key, toSelf).Invalid(t, "recipient_account")
		b.once(b.transfer(1, key))
		b.moved(1)
	})
}

func TestAServerErrorIsNotStored(t *testing.T) {
	onEachStore(t, func(t *testing.T, b *bank) {
		const badValue = 2
		key := uuid.NewString()
		b.instances[0].FailCommand("insert", 1, bson.M{"errorCode": badValue, "namespace": b.DB.Name() + "." + idempotency.IntentsCollection}, func() {
			b.transfer(0, key).Refused(t, http.StatusInternalServerError, "internal_error")
		})
		b.once(b.transfer(1, key))
		b.moved(1)
	})
}

func TestTwoUsersWhoShareAKeyBothPay(t *testing.T) {
	onEachStore(t, func(t *testing.T, b *bank) {
		const other = "Learner-1"
		b.fund(other)
		key := uuid.NewString()
		b.once(b.transfer(0, key))
		b.once(b.send(b.instances[0].As(other), key, b.order))
		require.EqualValues(t, 2*amount, b.wallet(payee).BalanceCents)
		require.EqualValues(t, funds-amount, b.wallet(other).BalanceCents)
	})
}
