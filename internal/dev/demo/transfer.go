package demo

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/httpapi"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/wallet"
)

const (
	transferPath = "/transfer"
	payeeID      = "demo-payee"
	shownEntries = 10
)

type entry struct {
	ID           string      `json:"id"`
	Kind         wallet.Kind `json:"kind"`
	AmountCents  int64       `json:"amount_cents"`
	Counterparty string      `json:"counterparty"`
	Notes        string      `json:"notes"`
	CreatedAt    time.Time   `json:"created_at"`
}

// transferForm leaves the account and the amount to the ledger, whose messages
// are written for people.
type transferForm struct {
	RecipientAccount string `json:"recipient_account"`
	AmountCents      int64  `json:"amount_cents"`
	Notes            string `json:"notes" validate:"max=250,text"`
}

func (s *server) showTransfer(c echo.Context) error {
	ctx, id := c.Request().Context(), learnerOf(c).id
	own, err := s.api.Wallets.Get(ctx, id)
	if err != nil {
		return err
	}
	payee, err := s.api.Wallets.Get(ctx, payeeID)
	if err != nil {
		return err
	}
	statement, err := s.api.Wallets.Entries(ctx, id, mongodb.PageRequest{Limit: shownEntries})
	if err != nil {
		return err
	}
	entries := make([]entry, len(statement.Items))
	for i, e := range statement.Items {
		entries[i] = entry{e.ID, e.Kind, e.AmountCents, e.Counterparty, e.Notes, e.CreatedAt}
	}
	return s.render(c, transferFile, "Transfer", map[string]any{
		"user_id": id, "account": own.Account, "balance_cents": own.Balance.Cents,
		"recipient_account": payee.Account, "entries": entries,
	})
}

func (s *server) postTransfer(c echo.Context) error {
	// A transfer that has begun finishes, even if the page is reloaded.
	ctx, l := context.WithoutCancel(c.Request().Context()), learnerOf(c)
	// Errors whose redirect was lost must not greet the corrected form.
	l.flash(map[string]string{})
	key, err := idempotency.ParseKey(c.Request().Header.Get(keyHeader))
	if err != nil {
		return fault.New(fault.InvalidKey, "The %s header %v.", keyHeader, err)
	}
	var form transferForm
	if err := c.Bind(&form); err != nil {
		return backWithErrors(c, transferPath, err)
	}
	request := wallet.TransferRequest{
		Caller:           idempotency.Caller{Owner: l.id, Key: key},
		RecipientAccount: form.RecipientAccount, AmountCents: form.AmountCents, Notes: form.Notes,
	}
	// The API's route answers the same transfer with a 201, so the two must not
	// be given each other's stored response.
	fingerprint := idempotency.Fingerprint(transferPath, request.Fingerprint())
	return httpapi.Guarded(ctx, c, s.api.Guard, request.Caller, fingerprint, func() (bool, error) {
		s.slowDown(l.id)
		posting, replayed, err := s.api.Wallets.Transfer(ctx, request)
		if err != nil {
			return false, backWithErrors(c, transferPath, err)
		}
		if err := posting.Refusal(); err != nil {
			return replayed, err
		}
		return replayed, c.Redirect(http.StatusSeeOther, transferPath)
	})
}
