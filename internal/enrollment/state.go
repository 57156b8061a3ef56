package enrollment

import (
	"cmp"
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
)

// The actors in a history other than users.
const (
	byProvider = "provider"
	bySystem   = "system"
)

// moment is when a change happens and who causes it.
type moment struct {
	time time.Time
	by   string
}

// apply folds a provider's report into the enrollment. Reports repeat and come
// in any order, so it changes nothing the second time, and never takes back money
// on the strength of a report that merely does not mention it.
func (e *Enrollment) apply(report gateway.Report, at moment) {
	if report.Status == gateway.NotFound {
		return
	}
	e.Payment.ProviderID = cmp.Or(e.Payment.ProviderID, report.ProviderID)
	if report.Status == gateway.Prepared {
		return
	}
	e.Payment.Accepted, e.Payment.Method.Token = true, ""
	for _, receipt := range report.Receipts {
		e.receive(receipt, at)
	}
	if !e.awaitsMoney() {
		return
	}
	switch report.Status {
	case gateway.Pending:
		// The first instructions stand: the payer may already be following them.
		if e.NextAction == nil && report.NextAction != nil {
			e.NextAction = report.NextAction
			e.note(at, "awaiting_payer", string(report.NextAction.Type))
		}
	case gateway.Declined:
		e.FailureCode = fault.PaymentDeclined
		if report.InsufficientFunds {
			e.FailureCode = fault.InsufficientFunds
		}
		e.end(Failed, at, report.Reason)
	case gateway.Closed:
		e.close(at)
	}
}

// awaitsMoney is false for a pending enrollment that got the wrong amount: that
// one waits for staff instead.
func (e *Enrollment) awaitsMoney() bool { return e.Status == Pending && len(e.Movements) == 0 }

// receive records a sum, whatever state the enrollment is in.
func (e *Enrollment) receive(receipt gateway.Receipt, at moment) {
	if e.moved(Received, receipt.ID) {
		return
	}
	paidAt := receipt.At
	if paidAt.IsZero() {
		paidAt = at.time
	}
	e.Movements = append(e.Movements, Movement{Kind: Received, ID: receipt.ID, Amount: receipt.Amount, At: paidAt})
	e.NextAction = nil
	e.unflag(Unresolved)
	switch {
	case !e.PaidAt.IsZero():
		e.flag(RefundDue, at, "A second payment of "+receipt.Amount.String()+" arrived.")
	case receipt.Amount != e.Amount:
		e.flag(AmountMismatch, at, receipt.Amount.String()+" arrived instead of "+e.Amount.String()+".")
	default:
		e.markPaid(at, paidAt)
	}
}

func (e *Enrollment) moved(kind MovementKind, id string) bool {
	return slices.ContainsFunc(e.Movements, func(m Movement) bool { return m.Kind == kind && m.ID == id })
}

func (e *Enrollment) markPaid(at moment, paidAt time.Time) {
	e.Access, e.PaidAt, e.FailureCode = true, paidAt, ""
	e.end(Paid, at, "")
}

// denySeat takes back the access that a late payment gave, when no seat can be
// had for it. The money stays recorded.
func (e *Enrollment) denySeat(before Enrollment, at moment, why string) {
	e.Status, e.Access, e.PaidAt, e.FailureCode = before.Status, false, before.PaidAt, before.FailureCode
	e.flag(RefundDue, at, "The payment came too late. "+why)
}

// close ends a payment that the provider says can no longer be paid.
func (e *Enrollment) close(at moment) {
	if e.awaitsMoney() {
		e.Payment.ClosedAt = at.time
		e.end(Expired, at, "")
	}
}

// end leaves the pending state.
func (e *Enrollment) end(status Status, at moment, detail string) {
	e.Status, e.NextAction, e.Payment.Method.Token = status, nil, ""
	e.unflag(Unresolved)
	e.note(at, string(status), detail)
}

func (e *Enrollment) note(at moment, what, detail string) {
	e.History = append(e.History, Event{At: at.time, What: what, By: at.by, Detail: detail})
}

func (e *Enrollment) flagged(reason Reason) bool {
	return slices.ContainsFunc(e.Flags, func(f Flag) bool { return f.Reason == reason })
}

func (e *Enrollment) flag(reason Reason, at moment, detail string) {
	e.note(at, string(reason), detail)
	if !e.flagged(reason) {
		e.Flags = append(e.Flags, Flag{Reason: reason, At: at.time})
	}
}

func (e *Enrollment) unflag(reason Reason) {
	e.Flags = slices.DeleteFunc(e.Flags, func(f Flag) bool { return f.Reason == reason })
}
