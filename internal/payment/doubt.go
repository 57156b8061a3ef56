package payment

import (
	"cmp"
	"slices"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
)

// maxDoubts and maxLeads bound a payment's lists. The oldest entry makes room.
const (
	maxDoubts = 16
	maxLeads  = 8
)

// Doubt is money that a provider has told of and that no lookup has let us record.
// It keeps the Unresolved flag up, in any state, until the money is recorded or
// staff dismiss it.
type Doubt struct {
	Sum gateway.Announcement `bson:"sum"`
	// Name tells it from other doubts: the sum's id, or else that of its event.
	Name      string `bson:"name"`
	Dismissed bool   `bson:"dismissed,omitempty"`
}

var directions = map[MovementKind]gateway.Direction{
	KindPayment: gateway.In, KindRefund: gateway.Out, KindReversal: gateway.Out, KindRefundReturned: gateway.Back, KindReversalReturned: gateway.Back,
}

// Direction is the way that a movement of this kind goes.
func (k MovementKind) Direction() gateway.Direction { return directions[k] }

// BearsOut reports whether the record accounts for what was announced.
func (p Payment) BearsOut(sum gateway.Announcement) bool {
	if _, received := p.receipt(sum.Of); sum.IsZero() || sum.Of != "" && !received {
		return true
	}
	moved := func(m Movement) bool {
		return directions[m.Kind] == sum.Direction && (sum.ID == "" || sum.ID == m.ID) && (sum.Of == "" || sum.Of == m.ReceiptID)
	}
	// A refund can succeed and come back between two looks.
	cameBack := func(r Refund) bool { return sum.ID != "" && r.ProviderID == sum.ID && r.Status == gateway.RefundFailed }
	return slices.ContainsFunc(p.Movements, moved) || p.refund(cameBack) != nil
}

// doubt tells staff, once, of a sum that the record does not bear out.
func (p *Payment) doubt(sum gateway.Announcement, eventID string, at history.Stamp, detail string) {
	name := cmp.Or(sum.ID, eventID)
	if p.BearsOut(sum) {
		return
	}
	i := slices.IndexFunc(p.Doubts, func(d Doubt) bool { return d.Sum == sum && d.Name == name })
	if i < 0 {
		p.Doubts = latest(append(p.Doubts, Doubt{Sum: sum, Name: name}), maxDoubts)
	}
	// An instance of format 1 takes the flag down when the payment ends.
	if i < 0 || !p.Doubts[i].Dismissed && !p.Flags.Has(Unresolved) {
		p.flag(Unresolved, at, detail)
	}
}

// clearUnresolved takes the flag down after a provider's final word, unless some
// money is still in doubt, or could still be paid.
func (p *Payment) clearUnresolved() {
	p.Doubts = slices.DeleteFunc(p.Doubts, p.ends)
	if !p.InDoubt() && !p.LeftOpen {
		p.Flags.Clear(Unresolved)
	}
}

// InDoubt reports whether the provider has told of money that is neither recorded nor dismissed.
func (p Payment) InDoubt() bool {
	return slices.ContainsFunc(p.Doubts, func(d Doubt) bool { return !d.Dismissed })
}

// ends reports whether the record has come to bear a doubt out.
func (p *Payment) ends(d Doubt) bool { return p.BearsOut(d.Sum) }

func (p *Payment) dismissDoubts() {
	for i := range p.Doubts {
		p.Doubts[i].Dismissed = true
	}
}

// follow keeps a report's leads for later lookups, and doubts those that are paid.
func (p *Payment) follow(report gateway.Report, at history.Stamp) {
	for _, lead := range report.Leads {
		if !slices.Contains(p.Leads, lead) {
			p.Leads = latest(append(p.Leads, lead), maxLeads)
		}
	}
	for _, id := range report.Unproven {
		p.doubt(gateway.Announcement{Direction: gateway.In, ID: id}, "", at,
			"The provider shows transaction "+id+" as paid, under another order. Its webhook, sent again, or a statement can tie it to this one.")
	}
}

func latest[T any](list []T, most int) []T { return list[max(0, len(list)-most):] }
