package payment

import (
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
)

// ForAudit is what an audit looks up. Unlike recovery it also names the
// refunds that are over, since some providers report only those that are named.
func (p Payment) ForAudit(description string) gateway.Payment {
	out := p.ForGateway(description)
	for _, r := range p.Refunds {
		if !r.pending() && r.ProviderID != "" {
			out.Refunds = append(out.Refunds, p.GatewayRefund(r))
		}
	}
	return out
}

// Unrecorded lists the movements that settling the report would add. It stores
// nothing.
func (p Payment) Unrecorded(report gateway.Report) []Movement {
	settled := p.Clone()
	settled.Apply(report, history.Stamp{By: history.Provider})
	return settled.Movements[len(p.Movements):]
}
