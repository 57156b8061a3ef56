package enrollment

import (
	"context"

	"github.com/sekali-dev/sekali/internal/fault"
)

// Cancel stops an unpaid enrollment. The wish is stored first and the provider
// is asked before the seat is freed, so the result may still be pending, and the
// worker then carries on. An enrollment that has already ended unpaid is
// returned as it is.
func (s *Service) Cancel(ctx context.Context, e Enrollment, by string) (Enrollment, error) {
	e, err := s.update(ctx, e, func(e *Enrollment) error {
		if e.awaitsMoney() && e.Payment.CancelledBy == "" {
			at := moment{s.cfg.Now(), by}
			e.Payment.CancelledBy, e.Payment.CancelledAt = by, at.time
			e.note(at, "cancel_requested", "")
			e.wake(at.time)
		}
		return nil
	})
	if err != nil {
		return e, err
	}
	e, err = s.takeTurn(ctx, e, func(e Enrollment) bool { return !e.awaitsMoney() })
	s.leaveToWorker(ctx, e, err)
	if len(e.Movements) > 0 || !e.PaidAt.IsZero() {
		return e, fault.New(fault.NotCancellable, "This enrollment has been paid for, so it can only be refunded.").About(e.ID)
	}
	return e, nil
}

// Recheck asks the provider now, instead of at the worker's next look.
func (s *Service) Recheck(ctx context.Context, e Enrollment) (Enrollment, error) {
	e, err := s.takeTurn(ctx, e, func(e Enrollment) bool { return e.Payment.Gateway == "" })
	if s.leaveToWorker(ctx, e, err); err != nil {
		return e, fault.New(fault.Unavailable, "The payment provider could not be asked. Try again shortly.").About(e.ID)
	}
	return e, nil
}
