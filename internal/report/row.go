package report

import (
	"strconv"
	"time"

	"github.com/sekali-dev/sekali/internal/enrollment"
)

// header names the cells of a row. Spreadsheets refer to columns by position, so
// a new one goes at the end.
var header = []string{
	"time", "kind", "amount_cents", "currency", "amount_rupiah",
	"course_id", "course_title", "learner_id", "method", "provider", "provider_reference",
	"discount_cents", "voucher_code", "enrollment_id", "movement_id", "refund_reason", "refund_manual",
}

// row is one movement with what it needs of its enrollment.
type row struct {
	Movement      enrollment.Movement `bson:"movement"`
	EnrollmentID  string              `bson:"_id"`
	LearnerID     string              `bson:"learner_id"`
	CourseID      string              `bson:"course_id"`
	CourseTitle   string              `bson:"course_title"`
	VoucherCode   string              `bson:"voucher_code"`
	DiscountCents int64               `bson:"discount_cents"`
	Method        string              `bson:"method"`
	Provider      string              `bson:"provider"`
	Reference     string              `bson:"reference"`
	PaidWith      string              `bson:"paid_with"`
	Refund        struct {
		Reason string `bson:"reason"`
		Manual bool   `bson:"manual"`
	} `bson:"refund"`
}

func (r row) cells(zone *time.Location, format Format) []string {
	m := r.Movement
	// Only the payment that bought the course has the discount, so the column sums.
	var discountCents int64
	if m.Kind == enrollment.Received && m.ID == r.PaidWith {
		discountCents = r.DiscountCents
	}
	var reason, manual string
	if m.Kind == enrollment.PaidBack || m.Kind == enrollment.Returned {
		reason, manual = r.Refund.Reason, strconv.FormatBool(r.Refund.Manual)
	}
	return []string{
		m.At.In(zone).Format(time.DateTime), string(m.Kind), number(m.Amount.Cents), text(m.Amount.Currency), format.rupiah(m.Amount),
		text(r.CourseID), text(r.CourseTitle), text(r.LearnerID), r.Method, r.Provider, text(r.Reference),
		number(discountCents), text(r.VoucherCode), text(r.EnrollmentID), text(m.ID), text(reason), manual,
	}
}
