package audit

import (
	"fmt"
	"time"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/payment"
)

// clockSkew is how far an instance's clock may be ahead of the audit's.
const clockSkew = time.Minute

// judgeAccess wants access to the course, and to each part, for as long as it is paid for.
func (a *auditor) judgeAccess(e record) {
	a.judgeEntitlement(e, e.Entitlement, e.subject())
	for _, part := range e.Parts {
		a.judgeEntitlement(e, part, fmt.Sprintf("%s part=%q", e.subject(), part.CourseID))
	}
}

func (a *auditor) judgeEntitlement(e record, t enrollment.Entitlement, subject string) {
	bought := e.Status == payment.Paid || e.Status == payment.PartiallyRefunded
	// Access that a refund ended stays ended if that refund comes back.
	_, returned := e.movement(payment.KindRefundReturned, e.Charge.PaidWith)
	over := !t.Until.IsZero() && t.Until.Before(a.Now().Add(clockSkew))
	switch {
	case t.Access != bought && (t.Access || !returned && !over && !e.EndedByHand()):
		a.report("access", subject, bought, t.Access)
	case !t.Access:
	case t.Until.IsZero() && t.Days > 0:
		a.report("access", subject, fmt.Sprintf("an end after %d days", t.Days), "none")
	case !t.Until.IsZero():
		a.judgeWait("stuck_expiry", subject, lease.Lease{DueAt: e.EndsAt}, t.Until)
		if e.EndsAt.After(t.Until) {
			a.report("stuck_expiry", subject, "a worker due by "+t.Until.UTC().Format(time.RFC3339), e.EndsAt.UTC().Format(time.RFC3339))
		}
	}
}
