package payment

import (
	"strings"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
)

// Erase removes the payer's email, the card's token, and the reasons that staff gave for
// refunds and resolutions. No provider is sent those, so a refund under way goes on.
//
// It requests the cancellation of a payment that cannot go on without them, and reports
// whether it did. A charge that is unanswered would have to be sent again unchanged,
// and the address of a card's challenge may quote its token. As with any cancellation,
// the provider is asked first, and money that it has taken is recorded.
func (p *Payment) Erase(at history.Stamp) (cancelling bool) {
	if !p.Charge.Accepted || p.Charge.Method.Type == gateway.Card {
		cancelling, p.NextAction = p.RequestCancel(at), nil
	}
	p.Email, p.Charge.Method.Token = "", ""
	for i := range p.Refunds {
		history.Erase(&p.Refunds[i].Reason)
	}
	for i, event := range p.History {
		if strings.HasSuffix(event.What, resolution("")) {
			history.Erase(&p.History[i].Detail)
		}
	}
	return cancelling
}
