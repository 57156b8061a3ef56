package enrollment

import (
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/outbox/events"
	"github.com/sekali-dev/sekali/internal/outbox/whatsapp"
	"github.com/sekali-dev/sekali/internal/payment"
)

// announce returns the messages about money that a change causes, to be committed with
// it. They follow from the two versions alone, so a change that is saved once is
// announced once, whichever of a request, a webhook or the worker made it.
func (s *Service) announce(before, after Enrollment) (messages []outbox.Message) {
	if after.Access && after.Phone != "" && before.PaidAt.IsZero() && !after.PaidAt.IsZero() {
		messages = s.cfg.WhatsApp.Receipt(whatsapp.Receipt{EnrollmentID: after.ID, Phone: after.Phone, CourseTitle: after.CourseTitle, Amount: after.Collected()})
	}
	for _, m := range after.Movements[len(before.Movements):] {
		if m.Kind == payment.KindRefund {
			data := after.eventData(after.CourseID)
			data.Amount = m.Amount.Negated()
			data.RefundID = after.RefundOf(m).ID
			messages = append(messages, s.cfg.Events.Message(events.RefundCompleted, data)...)
		}
	}
	return messages
}

// announceAccess returns the events of one course between two states of a learner's
// holdings, and has a new end warned of. The enrollment that changed is the last of each.
func (s *Service) announceAccess(courseID string, was, is holdings, now time.Time) (messages []outbox.Message) {
	send := func(kind string, e *Enrollment, until time.Time) {
		data := e.eventData(courseID)
		data.AccessUntil = until.UTC()
		messages = append(messages, s.cfg.Events.Message(kind, data)...)
	}
	before, next := &was[len(was)-1], &is[len(is)-1]
	stored, _ := was.longest(courseID, func(t Entitlement) bool { return t.Access })
	formerOwner, had := was.latest(courseID, now)
	owner, has := is.latest(courseID, now)
	// Time may have run out before the worker noticed, and before this change.
	if stored != nil && had == nil {
		send(events.AccessEnded, stored, time.Time{})
	}
	warned := owner == next && formerOwner == before && had.Warn && !has.Warn
	switch {
	case has == nil && had != nil:
		send(events.AccessEnded, next, time.Time{})
	case has == nil:
	case had == nil, next.Access && !before.Access && is.allPlain(courseID):
		send(events.AccessBegan, next, has.Until)
	case warned:
		send(events.AccessExpiring, next, has.Until)
	}
	if has != nil && has.Timed() && (had == nil || !has.Until.Equal(had.Until) || had.Warn && !warned) {
		has.Warn = true
	}
	return messages
}

// allPlain reports whether only plain enrollments give access to the course.
func (h holdings) allPlain(courseID string) bool {
	return !slices.ContainsFunc(h, func(e Enrollment) bool {
		t := e.entitlementTo(courseID)
		return t != nil && t.Access && !e.plain()
	})
}

// eventData gives a part no amount, so that amounts add up to what was paid.
func (e Enrollment) eventData(courseID string) events.Data {
	data := events.Data{EnrollmentID: e.ID, LearnerID: e.LearnerID, Email: e.Email, CourseID: courseID, Amount: e.Amount}
	if courseID != e.CourseID {
		data.BundleID, data.Amount.Cents = e.CourseID, 0
	}
	return data
}
