package httpapi

import (
	"time"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/payment"
)

func (c *call) viewEnrollment(e enrollment.Enrollment) wire.Enrollment {
	return c.caller.viewEnrollment(e, c.now())
}

// viewEnrollment is as much of an enrollment as the caller may see.
func (c caller) viewEnrollment(e enrollment.Enrollment, now time.Time) wire.Enrollment {
	out := wire.Enrollment{
		ID:                e.ID,
		LearnerID:         e.LearnerID,
		CourseID:          e.CourseID,
		AmountCents:       e.Amount.Cents,
		Currency:          e.Amount.Currency,
		AmountDisplay:     e.Amount.String(),
		VoucherCode:       e.VoucherCode,
		DiscountCents:     e.DiscountCents,
		IdempotencyKey:    string(e.Key),
		PaymentStatus:     wire.PaymentStatus(e.Status),
		PaymentMethod:     wire.ChosenMethod{Type: string(e.Charge.Method.Type)},
		Channel:           e.Channel(),
		FailureCode:       string(e.FailureCode),
		Access:            e.OpenAt(now),
		AccessDays:        e.Days,
		AccessUntil:       wireTime(e.Until),
		Renews:            e.Renews,
		Replaces:          e.Replaces,
		ReplacedBy:        e.ReplacedBy,
		Provider:          e.Charge.Gateway,
		ProviderReference: e.Charge.Reference,
		RefundedCents:     e.RefundedCents(),
		Refunds:           wireList(e.Refunds, func(r payment.Refund) wire.Refund { return c.viewRefund(e.ID, r) }),
		PaidAt:            orNull(wireTime(e.PaidAt)),
		CreatedAt:         wireTime(e.CreatedAt),
	}
	for _, part := range e.Parts {
		out.Includes = append(out.Includes, wire.Part{CourseID: part.CourseID, Access: part.OpenAt(now), AccessDays: part.Days, AccessUntil: wireTime(part.Until)})
	}
	if e.Status == payment.Pending {
		out.ExpiresAt, out.NextAction = new(wireTime(e.ExpiresAt)), wireNextAction(e.NextAction)
	}
	if c.is(staff) {
		out.Email, out.ProviderID = e.Email, e.Charge.ProviderID
		out.Flags = wireList(e.Flags, func(f history.Flag) wire.Flag {
			flag := wireFlag(f)
			if f.Reason == payment.RefundDue {
				flag.EnrollmentID = e.DuplicateOf
			}
			return flag
		})
		out.Movements = wireList(e.Movements, func(m payment.Movement) wire.Movement { return wireMovement(m, e.Detail(m.ReceiptID)) })
		out.History = wireList(e.History, wireEvent)
	}
	return out
}

// viewRefund keeps from the learner who asked for a refund and why.
func (c caller) viewRefund(enrollmentID string, r payment.Refund) wire.Refund {
	out := wire.Refund{
		ID:            r.ID,
		EnrollmentID:  enrollmentID,
		AmountCents:   r.Amount.Cents,
		Currency:      r.Amount.Currency,
		AmountDisplay: r.Amount.String(),
		Status:        wire.RefundStatus(r.Status),
		Manual:        r.Manual,
		CreatedAt:     wireTime(r.CreatedAt),
		CompletedAt:   orNull(wireTime(r.CompletedAt)),
	}
	if c.is(staff) {
		out.Reason, out.By, out.IdempotencyKey, out.FailureReason = r.Reason, r.By, string(r.Key), r.FailureReason
	}
	return out
}

func wireNextAction(action *gateway.NextAction) *wire.NextAction {
	if action == nil {
		return nil
	}
	return &wire.NextAction{
		Type:          wire.NextActionType(action.Type),
		URL:           action.URL,
		QrString:      action.QRString,
		Bank:          action.Bank,
		AccountNumber: action.AccountNumber,
		BillerCode:    action.BillerCode,
	}
}

func wireFlag(f history.Flag) wire.Flag {
	return wire.Flag{Reason: wire.FlagReason(f.Reason), At: wireTime(f.At)}
}

func wireMovement(m payment.Movement, receipt payment.ReceiptDetail) wire.Movement {
	return wire.Movement{
		Kind:          wire.MovementKind(m.Kind),
		ID:            m.ID,
		AmountCents:   m.Amount.Cents,
		Currency:      m.Amount.Currency,
		AmountDisplay: m.Amount.String(),
		Channel:       receipt.Channel,
		At:            wireTime(m.At),
	}
}

func wireEvent(e history.Event) wire.Event {
	return wire.Event{At: wireTime(e.At), What: e.What, By: e.By, Detail: e.Detail}
}
