package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/payment"
)

// record is an enrollment under audit.
type record struct{ enrollment.Enrollment }

func (e record) subject() string { return fmt.Sprintf("enrollment=%q", e.ID) }

// movement finds the first movement of a kind on a receipt.
func (e record) movement(kind payment.MovementKind, receiptID string) (payment.Movement, bool) {
	for _, m := range e.Movements {
		if m.Kind == kind && m.ReceiptID == receiptID {
			return m, true
		}
	}
	return payment.Movement{}, false
}

// kept is how much of each receipt the business still has.
func (e record) kept() map[string]int64 {
	cents := map[string]int64{}
	for _, m := range e.Movements {
		cents[m.ReceiptID] += m.Amount.Cents
	}
	return cents
}

// told reports whether a flag is up, or staff have resolved it.
func (e record) told(reason history.Reason) bool { return e.Flags.Has(reason) || e.Resolved(reason) }

// toldOfSurplus reports whether staff know that a receipt holds money which bought nothing.
func (e record) toldOfSurplus(receiptID string) bool {
	_, refundReturned := e.movement(payment.KindRefundReturned, receiptID)
	_, reinstated := e.movement(payment.KindReversalReturned, receiptID)
	return e.told(payment.RefundDue) || e.told(payment.AmountMismatch) ||
		refundReturned && e.told(payment.RefundFailed) || reinstated && e.told(payment.Reinstated)
}

func (a *auditor) checkEnrollments(ctx context.Context) error {
	return stream(ctx, a, a.DB.Collection(enrollment.Collection), bson.A{}, func(stored enrollment.Enrollment) error {
		e := record{stored}
		a.count(&a.counts.Enrollments)
		if e.Flags.NeedPerson() {
			a.count(&a.counts.FlaggedEnrollments)
		}
		if slices.ContainsFunc(e.Movements, func(m payment.Movement) bool { return !m.Journaled }) {
			a.count(&a.counts.Unjournaled)
		}
		a.judgeRefunds(e)
		a.judgeReceipts(e)
		a.judgeStatus(e)
		a.judgeAccess(e)
		a.judgePending(e)
		return nil
	})
}

// judgeRefunds wants a movement for each refund that succeeded, and for no other.
func (a *auditor) judgeRefunds(e record) {
	type sums struct{ succeeded, moved int64 }
	refunds := map[string]sums{}
	for _, r := range e.Refunds {
		if id := cmp.Or(r.ProviderID, r.ID); r.Status == gateway.RefundSucceeded {
			refunds[id] = sums{succeeded: refunds[id].succeeded + r.Amount.Cents}
		}
	}
	for _, m := range e.Movements {
		if m.Kind == payment.KindRefund || m.Kind == payment.KindRefundReturned {
			refunds[m.ID] = sums{refunds[m.ID].succeeded, refunds[m.ID].moved - m.Amount.Cents}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(refunds)) {
		if s := refunds[id]; s.succeeded != s.moved {
			a.report("refund_movements", fmt.Sprintf("%s refund=%q", e.subject(), id), s.succeeded, s.moved)
		}
	}
}

// judgeReceipts wants one receipt to have bought the course, and staff to know of
// any other money.
func (a *auditor) judgeReceipts(e record) {
	subject := func(receiptID string) string { return fmt.Sprintf("%s receipt=%q", e.subject(), receiptID) }
	kept := e.kept()
	for _, id := range slices.Sorted(maps.Keys(kept)) {
		receipt, _ := e.movement(payment.KindPayment, id)
		switch paid := receipt.Amount.Cents; {
		case kept[id] < 0 && !e.told(payment.OverRefunded):
			a.report("over_refunded", subject(id), fmt.Sprint("at most ", paid), paid-kept[id])
		case e.toldOfSurplus(id):
		case id != e.Charge.PaidWith && kept[id] > 0:
			a.report("surplus", subject(id), 0, kept[id])
		case kept[id] > paid:
			a.report("surplus", subject(id), paid, kept[id])
		}
	}
	if id := e.Charge.PaidWith; id != "" {
		receipt, _ := e.movement(payment.KindPayment, id)
		ordered := receipt.Amount
		if ordered.Cents = cmp.Or(e.Detail(id).OrderedCents, ordered.Cents); ordered != e.Amount {
			a.report("amount_paid", subject(id), plain(e.Amount), plain(ordered))
		}
	}
}

func (a *auditor) judgeStatus(e record) {
	if allowed := e.allowedStatuses(); !slices.Contains(allowed, e.Status) {
		a.report("status", e.subject(), fmt.Sprintf("one of %q", allowed), fmt.Sprintf("%q", e.Status))
	}
}

// allowedStatuses are those that the movements can explain.
func (e record) allowedStatuses() []payment.Status {
	unpaid := []payment.Status{payment.Pending, payment.Failed, payment.Expired, payment.Cancelled}
	_, reversed := e.movement(payment.KindReversal, e.Charge.PaidWith)
	receipt, _ := e.movement(payment.KindPayment, e.Charge.PaidWith)
	status := payment.Paid
	switch kept := e.kept()[e.Charge.PaidWith]; {
	case e.Amount.Cents == 0:
	case e.Charge.PaidWith == "" && len(e.Movements) == 0:
		return unpaid
	case e.Charge.PaidWith == "":
		// Money that bought nothing may have gone back since.
		return append(unpaid, payment.Refunded, payment.Reversed)
	case reversed:
		status = payment.Reversed
	case kept <= 0:
		status = payment.Refunded
	case kept < receipt.Amount.Cents:
		status = payment.PartiallyRefunded
	}
	return []payment.Status{status}
}
