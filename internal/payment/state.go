package payment

import (
	"cmp"
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
)

// Apply folds a provider's report into the payment. Reports repeat and come
// in any order, so it changes nothing the second time, and never takes back money
// on the strength of a report that merely does not mention it.
func (p *Payment) Apply(report gateway.Report, at history.Stamp) {
	p.follow(report, at)
	if report.Status == gateway.NotFound {
		return
	}
	p.Charge.ProviderID = cmp.Or(p.Charge.ProviderID, report.ProviderID)
	p.knownAs(report.ProviderID)
	aboutAnother := report.ProviderID != "" && report.ProviderID != p.Charge.ProviderID
	if report.Status == gateway.Prepared || aboutAnother && !report.MovesMoney() {
		return
	}
	p.Charge.Accepted, p.Charge.Method.Token = true, ""
	for _, receipt := range report.Receipts {
		p.receive(receipt, at)
	}
	for _, refund := range report.Refunds {
		p.ApplyRefund(refund, at)
	}
	for _, reversal := range report.Reversals {
		p.reverse(reversal, at)
	}
	for _, sum := range report.Reinstated {
		p.reinstate(sum, at)
	}
	if slices.ContainsFunc(p.Doubts, p.ends) {
		p.clearUnresolved()
	}
	p.LeftOpen = p.LeftOpen && report.Status == gateway.Pending && len(p.Movements) == 0
	if !p.AwaitsMoney() {
		return
	}
	switch report.Status {
	case gateway.Pending:
		// The first instructions stand: the payer may already be following them.
		if p.NextAction == nil && report.NextAction != nil && p.Wanted() {
			p.NextAction = report.NextAction
			p.History.Note(at, awaitingPayer, string(report.NextAction.Type))
		}
	case gateway.Declined:
		p.FailureCode = failureCode(report)
		p.end(Failed, at, report.Reason)
	case gateway.Closed:
		p.close(at)
	}
}

func failureCode(declined gateway.Report) fault.Code {
	switch {
	case declined.Setup != nil:
		return fault.MethodUnavailable
	case declined.InsufficientFunds:
		return fault.InsufficientFunds
	}
	return fault.PaymentDeclined
}

// AwaitsMoney reports whether the provider has yet to give its word. It is false
// for a pending payment that got the wrong amount, which waits for staff instead.
func (p Payment) AwaitsMoney() bool { return p.Status == Pending && len(p.Movements) == 0 }

// Wanted reports whether anybody still wants the provider to collect the payment.
func (p Payment) Wanted() bool { return p.AwaitsMoney() && p.Charge.CancelledBy == "" }

func (p *Payment) knownAs(id string) {
	if id != "" && !slices.Contains(p.Charge.KnownAs, id) {
		p.Charge.KnownAs = append(p.Charge.KnownAs, id)
	}
}

// MarkPaid ends the payment as paid. A sale that costs nothing calls it directly.
func (p *Payment) MarkPaid(at history.Stamp, paidAt time.Time) {
	p.PaidAt, p.FailureCode = paidAt, ""
	p.end(Paid, at, "")
}

// Reject undoes the acceptance of a late payment, when what it would buy can no
// longer be had. The money stays recorded, and is flagged to go back.
func (p *Payment) Reject(before Payment, at history.Stamp, why string) {
	p.Status, p.PaidAt, p.FailureCode = before.Status, before.PaidAt, before.FailureCode
	news := slices.DeleteFunc(p.History[len(before.History):], func(event history.Event) bool { return event.What == string(Paid) })
	p.History = p.History[:len(before.History)+len(news)]
	p.Charge.PaidWith, p.FirstPaidWith = before.Charge.PaidWith, before.FirstPaidWith
	if p.keepsSurplus() {
		p.flag(RefundDue, at, "The payment came too late. "+why)
	}
}

// RequestCancel stores the wish to cancel, and reports false if that is no news or
// comes too late. The payment ends when its provider agrees.
func (p *Payment) RequestCancel(at history.Stamp) bool {
	if !p.Wanted() {
		return false
	}
	p.Charge.CancelledBy, p.Charge.CancelledAt = at.By, at.Time
	p.History.Note(at, "cancel_requested", "")
	return true
}

// Supersede cancels a payment whose purchase another has just paid for. It ends at
// once, because the other needs what it reserves, and is closed at its provider next.
func (p *Payment) Supersede(byID string, at history.Stamp) {
	p.Charge.CancelledBy, p.Charge.CancelledAt, p.Charge.ClosedAt, p.LeftOpen = at.By, at.Time, at.Time, true
	p.end(Cancelled, at, "Order "+byID+" was paid instead.")
}

// CloseNotFound follows a cancellation that the provider answered with "not
// found". A charge that was never answered may still be on its way, and calling it
// cancelled at once would invite the payer to buy a second time.
func (p *Payment) CloseNotFound(at history.Stamp, lease time.Duration) {
	if p.Charge.Accepted || !at.Time.Before(p.ExpiresAt) || at.Time.Sub(p.Charge.CancelledAt) >= unresolvedAfter(lease) {
		p.LeftOpen = false
		p.close(at)
	}
}

// close ends a payment that the provider says can no longer be paid.
func (p *Payment) close(at history.Stamp) {
	if !p.AwaitsMoney() {
		return
	}
	p.Charge.ClosedAt = at.Time
	if p.Charge.CancelledBy != "" {
		p.end(Cancelled, history.Stamp{Time: at.Time, By: p.Charge.CancelledBy}, "")
	} else {
		p.end(Expired, at, "")
	}
}

// end leaves the pending state.
func (p *Payment) end(status Status, at history.Stamp, detail string) {
	p.Status, p.NextAction, p.Charge.Method.Token = status, nil, ""
	p.clearUnresolved()
	p.History.Note(at, string(status), detail)
}
