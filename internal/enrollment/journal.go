package enrollment

import (
	"cmp"
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

// journalRows marks the movements from a position on as journaled, and returns a row
// for each that was not, except for money that a former system took. The caller stores
// both. RecordedAt is zero to date each row by its movement.
func (e *Enrollment) journalRows(from int, recordedAt time.Time) (rows []journal.Row, positions []int) {
	for position := from; position < len(e.Movements); position++ {
		if m := &e.Movements[position]; !m.Journaled {
			m.Journaled = true
			if positions = append(positions, position); !e.TakenElsewhere(*m) {
				rows = append(rows, e.journalRow(position, cmp.Or(recordedAt, m.At)))
			}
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
		Method: string(e.Charge.Method.Type), Provider: e.Charge.Gateway, Reference: e.Charge.Reference,
		// Format 1 kept no channel, but a method that the learner named is one.
		Channel: cmp.Or(e.Detail(m.ReceiptID).Channel, e.Charge.Method.Channel()),
	}
	switch refund := e.RefundOf(m); {
	case m.OfRefund():
		row.Refund = &journal.Refund{Reason: refund.Reason, Manual: refund.Manual}
		// One first seen at the provider can turn out to be ours.
		row.Provisional = refund.By == history.Provider
	case m.Kind == payment.KindPayment && m.ID == e.BoughtWith():
		row.DiscountCents = e.DiscountCents
	case m.Kind == payment.KindPayment:
		// A sum that was taken for a mismatch can still be accepted.
		row.Provisional = e.DiscountCents > 0
	}
	return row
}

// CompleteRow gives a provisional row what its enrollment knows now. It returns any
// other as it is.
func (s *Service) CompleteRow(ctx context.Context, row journal.Row) (journal.Row, error) {
	if !row.Provisional {
		return row, nil
	}
	e, _, err := mongodb.FindOne[Enrollment](ctx, s.enrollments, bson.M{"_id": row.EnrollmentID, "learner_id": row.LearnerID})
	for position := range e.Movements {
		if journal.RowID(e.ID, position) == row.ID {
			now := e.journalRow(position, row.RecordedAt)
			row.DiscountCents, row.Refund = now.DiscountCents, now.Refund
		}
	}
	return row, err
}
