package httpapi

import (
	"context"
	"net/http"

	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/wallet"
)

func (s *server) createTransfer(c *call) error {
	var body wire.TransferRequest
	sender, err := c.bindKeyed(&body)
	if err != nil {
		return err
	}
	request := wallet.TransferRequest{Caller: sender, RecipientAccount: body.RecipientAccount, AmountCents: *body.AmountCents, Notes: body.Notes}
	return once(s, c, request, s.Wallets.Transfer, c.answerPosting)
}

func (c *call) answerPosting(p wallet.Posting) error {
	if err := p.Refusal(); err != nil {
		return err
	}
	return c.reply(http.StatusCreated, wire.Posting{
		ID:               p.ID,
		Kind:             string(p.Kind),
		SenderAccount:    p.FromAccount,
		RecipientAccount: p.ToAccount,
		AmountCents:      p.Amount.Cents,
		Currency:         p.Amount.Currency,
		AmountDisplay:    p.Amount.String(),
		Notes:            p.Notes,
		CreatedAt:        wireTime(p.CreatedAt),
	})
}

func (s *server) getWallet(c *call) error {
	w, err := s.Wallets.Get(c.ctx, c.caller.id)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wireWallet(w))
}

func wireWallet(w wallet.Wallet) wire.Wallet {
	return wire.Wallet{
		Account:       w.Account,
		BalanceCents:  w.Balance.Cents,
		Currency:      w.Balance.Currency,
		AmountDisplay: w.Balance.String(),
	}
}

func (s *server) listWalletEntries(c *call) error {
	return c.listEntries(s.Wallets.Entries, c.caller.id)
}

func (c *call) listEntries(list func(context.Context, string, mongodb.PageRequest) (mongodb.Page[wallet.Entry], error), whose string) error {
	request, err := c.page()
	if err != nil {
		return err
	}
	page, err := list(c.ctx, whose, request)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.WalletEntryList{Data: wireList(page.Items, wireEntry), NextCursor: orNull(page.NextCursor)})
}

func wireEntry(e wallet.Entry) wire.WalletEntry {
	amount := money.Money{Cents: e.AmountCents, Currency: money.IDR}
	return wire.WalletEntry{
		ID:                e.ID,
		Kind:              string(e.Kind),
		AmountCents:       amount.Cents,
		Currency:          amount.Currency,
		AmountDisplay:     amount.String(),
		BalanceAfterCents: e.BalanceAfterCents,
		Counterparty:      e.Counterparty,
		Notes:             e.Notes,
		By:                e.By,
		CreatedAt:         wireTime(e.CreatedAt),
	}
}
