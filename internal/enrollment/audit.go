package enrollment

import "github.com/sekali-dev/sekali/internal/gateway"

// AuditedPayment is what an audit looks up. Unlike recovery it also names the
// refunds that are over, since some providers report only those that are named.
func (e Enrollment) AuditedPayment() gateway.Payment {
	payment := e.gatewayPayment()
	for _, r := range e.Refunds {
		if !r.pending() && r.ProviderID != "" {
			payment.Refunds = append(payment.Refunds, e.gatewayRefund(r))
		}
	}
	return payment
}

// Unrecorded lists the movements that settling the report would add. It stores
// nothing.
func (e Enrollment) Unrecorded(report gateway.Report) []Movement {
	settled := e.clone()
	settled.apply(report, moment{by: byProvider})
	return settled.Movements[len(e.Movements):]
}
