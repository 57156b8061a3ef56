package enrollment

import (
	"cmp"
	"time"

	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/payment"
)

// journalRows marks the movements from a position on as journaled, and returns a row
// for each that was not. The caller stores both. RecordedAt is zero to date each row
// by its movement.
func (e *Enrollment) journalRows(from int, recordedAt time.Time) (rows []journal.Row, positions []int) {
	for position := from; position < len(e.Movements); position++ {
		if m := &e.Movements[position]; !m.Journaled {
			m.Journaled = true
			rows, positions = append(rows, e.journalRow(position, cmp.Or(recordedAt, m.At))), append(positions, position)
		}
	}
	return rows, positions
}

func (e *Enrollment) journalRow(position int, recordedAt time.Time) journal.Row {
	m := e.Movements[position]
	row := journal.Row{
		ID: journal.RowID(e.ID, position), At: m.At, RecordedAt: recordedAt,
		Kind: string(m.Kind), MovementID: m.ID, ReceiptID: m.ReceiptID, Amount: m.Amount,
		EnrollmentID: e.ID, LearnerID: e.LearnerID, CourseID: e.CourseID, CourseTitle: e.CourseTitle, VoucherCode: e.VoucherCode,
		Method: string(e.Charge.Method.Type), Channel: e.Detail(m.ReceiptID).Channel, Provider: e.Charge.Gateway, Reference: e.Charge.Reference,
	}
	if m.Kind == payment.KindPayment && m.ID == e.Charge.PaidWith {
		row.DiscountCents = e.DiscountCents
	}
	if m.OfRefund() {
		refund := e.RefundOf(m)
		row.Refund = &journal.Refund{Reason: refund.Reason, Manual: refund.Manual}
	}
	return row
}
