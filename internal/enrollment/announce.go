package enrollment

import (
	"context"

	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/outbox/events"
	"github.com/sekali-dev/sekali/internal/outbox/whatsapp"
	"github.com/sekali-dev/sekali/internal/payment"
)

// announce returns the messages that a change causes, to be committed with it.
// They follow from the two versions alone, so a change that is saved once is
// announced once, whichever of a request, a webhook or the worker made it.
func (s *Service) announce(before, after Enrollment) (messages []outbox.Message) {
	if after.Access && !before.Access {
		messages = s.cfg.Events.Message(events.AccessBegan, after.eventData())
		if after.Phone != "" && before.PaidAt.IsZero() && !after.PaidAt.IsZero() {
			receipt := whatsapp.Receipt{EnrollmentID: after.ID, Phone: after.Phone, CourseTitle: after.CourseTitle, Amount: after.Collected()}
			messages = append(messages, s.cfg.WhatsApp.Receipt(receipt)...)
		}
	}
	for _, m := range after.Movements[len(before.Movements):] {
		if m.Kind == payment.KindRefund {
			data := after.eventData()
			data.Amount = m.Amount.Negated()
			data.RefundID = after.RefundOf(m).ID
			messages = append(messages, s.cfg.Events.Message(events.RefundCompleted, data)...)
		}
	}
	return messages
}

// announceEnd runs in the transaction that has saved after. A learner who has the
// course through another enrollment has lost nothing.
func (s *Service) announceEnd(ctx context.Context, before, after Enrollment) ([]outbox.Message, error) {
	if !before.Access || after.Access {
		return nil, nil
	}
	if still, err := s.HasAccess(ctx, after.LearnerID, after.CourseID); still || err != nil {
		return nil, err
	}
	return s.cfg.Events.Message(events.AccessEnded, after.eventData()), nil
}

func (e Enrollment) eventData() events.Data {
	return events.Data{EnrollmentID: e.ID, LearnerID: e.LearnerID, Email: e.Email, CourseID: e.CourseID, Amount: e.Amount}
}
