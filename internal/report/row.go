package report

import (
	"time"

	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/sheet"
)

// header names the cells of a row. Spreadsheets refer to columns by position, so
// a new one goes at the end.
var header = []string{
	"time", "kind", "amount_cents", "currency", "amount_rupiah",
	"course_id", "course_title", "learner_id", "method", "provider", "provider_reference",
	"discount_cents", "voucher_code", "enrollment_id", "movement_id", "refund_reason", "refund_manual",
	"recorded_at", "channel",
}

func writeRow(file sheet.Writer, r journal.Row, zone *time.Location) error {
	file.Time(r.At.In(zone))
	file.Text(r.Kind)
	file.Number(r.Amount.Cents)
	file.Text(r.Amount.Currency)
	if r.Amount.Currency == money.IDR {
		// We never ask for a fraction of a rupiah, but one that a provider reports is kept.
		file.Hundredths(r.Amount.Cents)
	} else {
		file.Text("")
	}
	writeTexts(file, r.CourseID, r.CourseTitle, r.LearnerID, r.Method, r.Provider, r.Reference)
	file.Number(r.DiscountCents)
	writeTexts(file, r.VoucherCode, r.EnrollmentID, r.MovementID)
	if r.Refund != nil {
		file.Text(r.Refund.Reason)
		file.Bool(r.Refund.Manual)
	} else {
		writeTexts(file, "", "")
	}
	file.Time(r.RecordedAt.In(zone))
	file.Text(r.Channel)
	return file.EndRow()
}

func writeTexts(file sheet.Writer, texts ...string) {
	for _, text := range texts {
		file.Text(text)
	}
}
