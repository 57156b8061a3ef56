package wallets

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestStaffFindAWalletWithoutOpeningOne(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	h, support := b.open("auth0|1", price), b.api.As("support-1", "support")
	find := func(learner string) []sekali.Wallet {
		return testkit.OK[sekali.WalletList](t, testkit.Read(support.FindWallets(t.Context(), &sekali.FindWalletsParams{LearnerID: learner}))).Data
	}
	want := b.wallet(h)
	require.Nil(t, want.LearnerID)
	want.LearnerID = &h.id

	assert.Equal(t, []sekali.Wallet{want}, find(h.id))
	assert.Equal(t, want, testkit.OK[sekali.Wallet](t, testkit.Read(support.GetWalletByAccount(t.Context(), h.account[:4]+" "+h.account[4:]))))
	assert.Empty(t, find("learner-2"))
	assert.Len(t, b.Documents("wallets"), 1)
	support.Send(http.MethodGet, "/api/wallets?learner_id=", "").Invalid(t, "learner_id")
	support.Send(http.MethodGet, "/api/wallets/business:credits/entries", "").Refused(t, http.StatusNotFound, "not_found")
}

func TestOnlyStaffSeeWhoMadeACreditOrADebit(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	h, support := b.open("learner-1", 2*price), b.api.As("support-1", "support")
	h.Enroll(balanceOrder()).Paid(t)
	posted(t, transfer(h.User, b.open("learner-2", 0).account, testkit.NewKey(), part))
	debited(t, debitAs(b.api.As("finance-2", "finance"), h.account, testkit.NewKey(), sekali.DebitRequest{AmountCents: part, Reason: "Mistyped"}))
	list := func(params sekali.ListWalletEntriesByAccountParams) sekali.WalletEntryList {
		return testkit.OK[sekali.WalletEntryList](t, testkit.Read(support.ListWalletEntriesByAccount(t.Context(), h.account, &params)))
	}

	first := list(sekali.ListWalletEntriesByAccountParams{Limit: new(3)})
	last := list(sekali.ListWalletEntriesByAccountParams{Cursor: first.NextCursor})

	own := b.statement(h, sekali.ListWalletEntriesParams{}).Data
	require.Len(t, own, 4)
	assert.Equal(t, []any{"debit", -part, "Mistyped"}, []any{own[0].Kind, own[0].AmountCents, *own[0].Notes})
	assert.Equal(t, []*string{nil, nil}, []*string{own[0].By, own[3].By})
	own[0].By, own[3].By = new("finance-2"), new("finance-1")
	assert.Equal(t, own, append(first.Data, last.Data...))
	assert.Nil(t, last.NextCursor)
}

func TestTurningTransfersOffRefusesOnlyNewOnes(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	from, to, off := b.open("learner-1", price), b.open("learner-2", 0), b.Start(testkit.Setting("SEKALI_TRANSFERS", "off"))
	sent, short, unspent := testkit.NewKey(), testkit.NewKey(), testkit.NewKey()
	made := posted(t, transfer(from.User, to.account, sent, part))
	requireTooLittle(t, transfer(from.User, to.account, short, price))
	b.Clock.Advance(pastRetention)

	assert.Equal(t, made, posted(t, transfer(off.As(from.id), to.account, sent, part)))
	requireTooLittle(t, transfer(off.As(from.id), to.account, short, price))
	problem := transfer(off.As(from.id), to.account, unspent, part).Refused(t, http.StatusConflict, "not_configured")
	assert.Contains(t, problem.Detail, "turned off")
	b.expect(to, part)

	posted(t, credit(off, from.account, testkit.NewKey(), price))
	debited(t, debit(off, from.account, testkit.NewKey(), part))
	off.As(from.id).Enroll(balanceOrder()).Paid(t)
	assert.False(t, transfer(from.User, to.account, unspent, part).Replayed())
	b.expect(to, 2*part)
}
