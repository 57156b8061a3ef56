package samples

import (
	"context"
	"time"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
)

const finance, support = "finance-1", "support-1"

func (m *month) caller(owner string) idempotency.Caller {
	return idempotency.Caller{Owner: owner, Key: m.newKey()}
}

// planStaffWork plans what staff have already seen to.
func (m *month) planStaffWork() {
	mistaken := m.sell(m.daysAgo(24, 20, 11), purchase{learner: 76, course: basics, method: gopay})
	m.refund(m.daysAgo(23, 9, 40), mistaken, nil, "Bought the wrong course")
	missedVoucher := m.sell(m.daysAgo(15, 19, 55), purchase{learner: 77, course: certification, method: card})
	m.refund(m.daysAgo(14, 10, 15), missedVoucher, new(money.Rupiah(750_000).Cents), "Forgot to enter the voucher")
	unwanted := m.sell(m.daysAgo(7, 7, 33), purchase{learner: 78, course: club, method: qris})
	m.refund(m.daysAgo(6, 14, 5), unwanted, nil, "Cannot attend the sessions")

	offline := enrollment.OfflineRequest{
		Caller: m.caller(finance), Pair: enrollment.Pair{LearnerID: learnerID(79), CourseID: certification},
		AmountCents: money.Rupiah(1_500_000).Cents, Reference: "INV-0117",
	}
	m.plan(m.daysAgo(12, 11, 20), func(ctx context.Context) error {
		_, _, err := m.api.Enrollments.RecordOffline(ctx, offline)
		return err
	})
	grant := enrollment.GrantRequest{Caller: m.caller(support), Pair: enrollment.Pair{LearnerID: learnerID(80), CourseID: basics}, Reason: "Scholarship"}
	m.plan(m.daysAgo(18, 15, 45), func(ctx context.Context) error {
		_, _, err := m.api.Enrollments.Grant(ctx, grant)
		return err
	})
}

// refund gives back so many cents, or with nil everything.
func (m *month) refund(at time.Time, o *order, cents *int64, reason string) {
	caller := m.caller(finance)
	m.plan(at, func(ctx context.Context) error {
		_, _, err := m.api.Enrollments.Refund(ctx, enrollment.RefundRequest{Caller: caller, EnrollmentID: o.enrollment.ID, AmountCents: cents, Reason: reason})
		if err == nil {
			o.enrollment, err = m.api.Enrollments.Reload(ctx, o.enrollment)
		}
		return err
	})
}
