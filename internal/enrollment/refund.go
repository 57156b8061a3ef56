package enrollment

import (
	"context"
	"fmt"
	"strconv"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/payment"
)

// RefundRequest is finance's intent to give money back.
type RefundRequest struct {
	idempotency.Caller
	EnrollmentID string
	// AmountCents is nil for all that is left.
	AmountCents *int64
	Reason      string
	// Manual records money that was sent back outside the provider.
	Manual bool
}

// Fingerprint tells this intent from any other under the same key.
func (r RefundRequest) Fingerprint() string {
	amount := ""
	if r.AmountCents != nil {
		amount = strconv.FormatInt(*r.AmountCents, 10)
	}
	return idempotency.Fingerprint("refund", r.EnrollmentID, amount, r.Reason, strconv.FormatBool(r.Manual))
}

// Refund gives money back once for each user and key. Like a charge, it is
// committed first, then sent by the lease holder, then recorded.
func (s *Service) Refund(ctx context.Context, r RefundRequest) (refund payment.Refund, replayed bool, err error) {
	if !r.Manual {
		s.learnChannel(ctx, r.EnrollmentID)
	}
	e, id, replayed, err := s.updateOnce(ctx, r.Caller, r.Fingerprint(), r.EnrollmentID, func(_ context.Context, e *Enrollment, id string) error {
		order := payment.RefundOrder{ID: id, Key: r.Key, AmountCents: r.AmountCents, Reason: r.Reason, Manual: r.Manual}
		return s.Payments.ReserveRefund(&e.Record, e.Description(), order, s.stamp(r.Owner))
	})
	if err != nil {
		return refund, false, err
	}
	if e.RefundByID(id) == nil {
		return refund, false, fmt.Errorf("refund %s is gone from enrollment %s", id, e.ID)
	}
	return *s.Payments.AwaitRefund(ctx, e, id).RefundByID(id), replayed, nil
}

// learnChannel asks how a hosted page was paid if format 1 recorded the payment, since
// that decides whether it can be refunded. With no answer, the provider is left to refuse.
func (s *Service) learnChannel(ctx context.Context, id string) {
	if e, err := s.Get(ctx, id); err == nil && e.Charge.Method.Type == gateway.Hosted && e.Stands() && e.Channel() == "" {
		_, _ = s.Payments.Recheck(ctx, e)
	}
}
