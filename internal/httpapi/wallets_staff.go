package httpapi

import (
	"net/http"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/wallet"
)

func (s *server) findWallets(c *call) error {
	owner := c.query.Get("learner_id")
	if owner == "" {
		return fault.Invalid("learner_id", "learner_id is required.")
	}
	w, found, err := s.Wallets.ByOwner(c.ctx, owner)
	if err != nil {
		return err
	}
	list := wire.WalletList{Data: []wire.Wallet{}}
	if found {
		list.Data = append(list.Data, wireWalletForStaff(w))
	}
	return c.reply(http.StatusOK, list)
}

func (s *server) getWalletByAccount(c *call) error {
	w, err := s.Wallets.ByAccount(c.ctx, c.param("account"))
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wireWalletForStaff(w))
}

func wireWalletForStaff(w wallet.Wallet) wire.Wallet {
	view := wireWallet(w)
	view.LearnerID = w.Owner
	return view
}

func (s *server) listWalletEntriesByAccount(c *call) error {
	return c.listEntries(s.Wallets.SignedEntries, c.param("account"))
}

func (s *server) creditWallet(c *call) error {
	var body wire.CreditRequest
	sender, err := c.bindKeyed(&body)
	if err != nil {
		return err
	}
	request := wallet.CreditRequest{Caller: sender, Account: c.param("account"), AmountCents: *body.AmountCents, Reason: body.Reason}
	return once(s, c, request, s.Wallets.Credit, c.answerPosting)
}

func (s *server) debitWallet(c *call) error {
	var body wire.DebitRequest
	sender, err := c.bindKeyed(&body)
	if err != nil {
		return err
	}
	request := wallet.DebitRequest{Caller: sender, Account: c.param("account"), AmountCents: *body.AmountCents, Reason: body.Reason}
	return once(s, c, request, s.Wallets.Debit, c.answerDebit)
}

// answerDebit does not send a wire.Posting, which was released with a required recipient.
func (c *call) answerDebit(p wallet.Posting) error {
	if err := p.Refusal(); err != nil {
		return err
	}
	return c.reply(http.StatusCreated, wire.Debit{
		ID:            p.ID,
		Kind:          string(p.Kind),
		SenderAccount: p.FromAccount,
		AmountCents:   p.Amount.Cents,
		Currency:      p.Amount.Currency,
		AmountDisplay: p.Amount.String(),
		Notes:         p.Notes,
		CreatedAt:     wireTime(p.CreatedAt),
	})
}
