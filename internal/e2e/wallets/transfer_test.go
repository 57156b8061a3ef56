package wallets

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/wallet"
)

// unissued has a correct check digit.
const unissued = "572400000000"

func TestACreditAndATransferShowOnBothStatements(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	from, to := b.open("learner-1", price), b.open("learner-2", 0)
	const notes = `=1+1 <b>$set</b> "makan siang" 🍜`

	p := posted(t, send(from.User, testkit.NewKey(), sekali.TransferRequest{RecipientAccount: to.account, AmountCents: part, Notes: new(notes)}))

	assert.Equal(t, sekali.Posting{
		ID: p.ID, Kind: "transfer", SenderAccount: &from.account, RecipientAccount: to.account, Notes: new(notes),
		AmountCents: part, AmountDisplay: "Rp50.000", Currency: "IDR", CreatedAt: b.Clock.Now().UTC(),
	}, p)
	type line struct {
		kind                string
		cents, after        int64
		counterparty, notes *string
	}
	lines := func(h holder) (lines []line) {
		for _, e := range b.statement(h, sekali.ListWalletEntriesParams{}).Data {
			lines = append(lines, line{e.Kind, e.AmountCents, e.BalanceAfterCents, e.Counterparty, e.Notes})
		}
		return lines
	}
	assert.Equal(t, []line{{"transfer", -part, price - part, &to.account, new(notes)}, {"credit", price, price, nil, new("Top-up")}}, lines(from))
	assert.Equal(t, []line{{"transfer", part, part, &from.account, new(notes)}}, lines(to))
	b.expect(from, price-part)
	b.expect(to, part)
}

func TestAStatementPagesInLedgerOrderWhileItGrows(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	h := b.open("learner-1", 0)
	assert.Equal(t, []sekali.WalletEntry{}, b.statement(h, sekali.ListWalletEntriesParams{}).Data)
	var want, got []int64
	for i := range int64(11) {
		b.topUp(h, part)
		want = append(want, (11-i)*part)
	}

	params := sekali.ListWalletEntriesParams{Limit: new(sekali.Limit(4))}
	for range 3 {
		page := b.statement(h, params)
		for _, e := range page.Data {
			got = append(got, e.BalanceAfterCents)
		}
		params.Cursor = page.NextCursor
		b.topUp(h, part)
	}

	assert.Equal(t, want, got)
	assert.Nil(t, params.Cursor)
	h.Send(http.MethodGet, "/api/wallet/entries?cursor=nonsense", "").Invalid(t, "cursor")
	h.Send(http.MethodGet, "/api/wallet/entries?limit=101", "").Invalid(t, "limit")
}

func TestOnlyFinanceCreditsAndOnlyUsersHaveWallets(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	h, nobody := b.open("learner-1", 0), b.api.WithToken("")
	request := sekali.CreditRequest{AmountCents: part, Reason: "Prize"}

	for _, u := range []testkit.User{h.User, b.api.As("support-1", "support"), b.api.As("service-1", "service")} {
		creditAs(u, h.account, testkit.NewKey(), request).Refused(t, http.StatusForbidden, "forbidden")
	}
	for _, reply := range []testkit.Reply{
		creditAs(nobody, h.account, testkit.NewKey(), request), transfer(nobody, h.account, testkit.NewKey(), part),
		testkit.Read(nobody.GetWallet(t.Context())), testkit.Read(nobody.ListWalletEntries(t.Context(), nil)),
	} {
		reply.Refused(t, http.StatusUnauthorized, "unauthenticated")
	}
	posted(t, creditAs(b.api.As("admin-1", "admin"), h.account, testkit.NewKey(), request))
	b.expect(h, part)
}

func TestBadInputNamesItsCauseAndLeavesTheKeyUnspent(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	from, to, key := b.open("learner-1", price), b.open("learner-2", 0), testkit.NewKey()
	typo := fmt.Sprint(to.account[:11], (to.account[11]-'0'+1)%10)

	for account, cause := range map[string]string{
		typo: "Check each", to.account[1:]: "Check each", "learner-2": "Check each", "business:credits": "Check each",
		unissued: "No wallet", from.account: "your own",
	} {
		reply := transfer(from.User, account, key, part)
		reply.Invalid(t, "recipient_account")
		assert.Contains(t, string(reply.Body), cause)
	}
	for _, account := range []string{typo, unissued, "business:credits"} {
		credit(b.api, account, key, part).Refused(t, http.StatusNotFound, "not_found")
	}
	for _, cents := range []int64{0, -part, 150, wallet.MaxBalanceCents + 100} {
		transfer(from.User, to.account, key, cents).Invalid(t, "amount_cents")
		credit(b.api, to.account, key, cents).Invalid(t, "amount_cents")
	}
	send(from.User, key, sekali.TransferRequest{RecipientAccount: to.account, AmountCents: part, Notes: new(strings.Repeat("x", 251))}).Invalid(t, "notes")
	creditAs(finance(b.api), to.account, key, sekali.CreditRequest{AmountCents: part, Reason: "  "}).Invalid(t, "reason")

	posted(t, transfer(from.User, to.account, key, part))
	posted(t, credit(b.api, to.account, key, part))
	b.expect(to, 2*part)
}

func TestARetryReplaysHoweverItIsWrittenAndHoweverLate(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	from, to, key := b.open("learner-1", price), b.open("learner-2", 0), testkit.NewKey()
	grouped := func(mark string) string { return to.account[:4] + mark + to.account[4:8] + mark + to.account[8:] }
	sent, credited := transfer(from.User, grouped("-"), key, price), credit(b.api, grouped(" "), key, part)
	require.False(t, sent.Replayed() || credited.Replayed())

	for _, wait := range []time.Duration{0, pastRetention} {
		b.Clock.Advance(wait)
		transfer(from.User, to.account, key, part).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
		credit(b.api, from.account, key, part).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
		transfer(finance(b.api), to.account, key, part).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")

		resent, recredited := transfer(from.User, grouped(" "), strings.ToUpper(key), price), credit(b.api, to.account, key, part)
		assert.Equal(t, posted(t, sent), posted(t, resent))
		assert.Equal(t, posted(t, credited), posted(t, recredited))
		assert.True(t, resent.Replayed() && recredited.Replayed())
	}
	b.expect(to, price+part)
}

func TestADelayedTwinCannotSucceedAfterATopUp(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	from, to, key, order := b.open("learner-1", price-100), b.open("learner-2", 0), testkit.NewKey(), balanceOrder()
	requireTooLittle(t, transfer(from.User, to.account, key, price))
	requireTooLittle(t, from.Enroll(order))

	b.topUp(from, 100)

	for _, wait := range []time.Duration{0, pastRetention} {
		b.api.WorkAfter(wait)
		for _, twin := range []testkit.Reply{transfer(from.User, to.account, key, price), from.Enroll(order)} {
			requireTooLittle(t, twin)
			assert.True(t, twin.Replayed())
		}
	}
	b.expect(from, price)
	posted(t, transfer(from.User, to.account, testkit.NewKey(), price))
	b.expect(from, 0)
}

func TestAFullWalletTakesOnlyRefunds(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	full, other := b.open("learner-1", price), b.open("learner-2", part)
	bought := full.Enroll(balanceOrder()).Paid(t)
	b.topUp(full, wallet.MaxBalanceCents)

	credit(b.api, full.account, testkit.NewKey(), 100).Invalid(t, "amount_cents")
	transfer(other.User, full.account, testkit.NewKey(), 100).Invalid(t, "amount_cents")
	refund(b.api, bought.ID, testkit.NewKey(), price).Refunded(t)

	posted(t, transfer(full.User, other.account, testkit.NewKey(), part))
	b.expect(full, wallet.MaxBalanceCents+price-part)
}
