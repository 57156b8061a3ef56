package payment

import (
	"slices"
	"strings"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
)

// FlagUnconfirmed tells staff of a webhook that no lookup has borne out.
func (p *Payment) FlagUnconfirmed(notice gateway.Notice, at history.Stamp) {
	sum := notice.Announces
	what := map[gateway.Direction]string{gateway.In: "a payment ", gateway.Out: "a refund or a reversal ", gateway.Back: "a return of money "}[sum.Direction]
	switch {
	case !p.BearsOut(sum):
		p.doubt(sum, notice.EventID, at, "The provider announced "+strings.TrimSpace(what+sum.ID)+" that no lookup confirms.")
	case !p.Flags.Has(Unresolved):
		p.flag(Unresolved, at, "The provider sent a webhook that it would not confirm.")
	}
}

// CouldMiss reports whether a notice may be the only word of some money. A pending
// payment is polled for anyway.
func (p Payment) CouldMiss(notice gateway.Notice) bool {
	return notice.IsOutflow() || !slices.Contains(p.Charge.KnownAs, notice.ProviderID) || len(p.Movements) == 0 && p.Status != Pending
}

// AlreadyKnows reports whether a notice is about the arrival of a sum that is
// recorded, as a card's webhook is when the charge's reply came first.
func (p Payment) AlreadyKnows(notice gateway.Notice) bool {
	_, recorded := p.receipt(notice.ProviderID)
	return recorded && !p.CouldMiss(notice) && p.BearsOut(notice.Announces)
}
