package report

import (
	"strconv"
	"time"

	"github.com/sekali-dev/sekali/internal/journal"
)

// header names the cells of a row. Spreadsheets refer to columns by position, so
// a new one goes at the end.
var header = []string{
	"time", "kind", "amount_cents", "currency", "amount_rupiah",
	"course_id", "course_title", "learner_id", "method", "provider", "provider_reference",
	"discount_cents", "voucher_code", "enrollment_id", "movement_id", "refund_reason", "refund_manual",
}

func cells(r journal.Row, zone *time.Location, format Format) []string {
	var reason, manual string
	if r.Refund != nil {
		reason, manual = r.Refund.Reason, strconv.FormatBool(r.Refund.Manual)
	}
	return []string{
		r.At.In(zone).Format(time.DateTime), r.Kind, number(r.Amount.Cents), text(r.Amount.Currency), format.rupiah(r.Amount),
		text(r.CourseID), text(r.CourseTitle), text(r.LearnerID), r.Method, r.Provider, text(r.Reference),
		number(r.DiscountCents), text(r.VoucherCode), text(r.EnrollmentID), text(r.MovementID), text(reason), manual,
	}
}
