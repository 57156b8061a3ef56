package enrollment

import (
	"context"
	"errors"
	"fmt"

	"github.com/sekali-dev/sekali/internal/gateway"
)

// RunOnce is one pass of the recovery worker. It returns how many enrollments
// were due.
func (s *Service) RunOnce(ctx context.Context) (int, error) {
	return s.leases.RunDue(ctx, func(ctx context.Context, e Enrollment) error {
		// A provider's failure is retried on schedule, and is no failure of the pass.
		if _, err := s.asHolder(ctx, e, (*turn).recover); err != nil {
			s.cfg.Logger.WarnContext(ctx, "recovery will try again", "enrollment_id", e.ID, "error", err)
		}
		return nil
	})
}

// chargeFirst sends the charge of an enrollment that this request inserted. No
// other holder can have sent it, so there is no need to ask first.
func (s *Service) chargeFirst(ctx context.Context, e Enrollment) (Enrollment, error) {
	return s.asHolder(ctx, e, func(t *turn, ctx context.Context) error { return t.charge(ctx, false) })
}

// takeOver recovers an enrollment now, or waits for whoever already is.
func (s *Service) takeOver(ctx context.Context, e Enrollment) (Enrollment, error) {
	claimed, ok, err := s.leases.Claim(ctx, e.filter())
	if err != nil {
		return e, err
	}
	if !ok {
		if claimed, err = s.reload(ctx, e); err != nil {
			return e, err
		}
		return s.awaitHolder(ctx, claimed), nil
	}
	return s.asHolder(ctx, claimed, (*turn).recover)
}

// recover asks the provider what happened, and only then decides what to do.
func (t *turn) recover(ctx context.Context) error {
	report, err := t.ask(ctx, t.provider.Lookup)
	if err != nil {
		return fmt.Errorf("look up payment: %w", err)
	}
	if err := t.record(ctx, report); err != nil {
		return err
	}
	switch {
	case !t.e.awaitsMoney():
	case !t.cfg.Now().Before(t.e.ExpiresAt):
		return t.cancel(ctx)
	case t.e.Payment.Accepted:
	case report.Status == gateway.Prepared, t.provider.Deduplicates(t.e.gatewayPayment()):
		return t.charge(ctx, true)
	}
	return nil
}

// charge sends the payment and records the outcome.
func (t *turn) charge(ctx context.Context, resend bool) error {
	report, err := t.ask(ctx, t.provider.Charge)
	if err == nil && report.Status == gateway.Prepared {
		// The provider's id is stored before the call that moves money.
		if err := t.record(ctx, report); err != nil || !t.e.awaitsMoney() {
			return err
		}
		report, err = t.ask(ctx, t.provider.Charge)
	}
	if err != nil {
		return fmt.Errorf("charge: %w", err)
	}
	if resend && report.Status == gateway.Declined && report.ProviderID == "" {
		// The first send may have spent the card's token and still be on its way.
		return errors.New("charge: the provider turned the resend away, which says nothing of the first send")
	}
	return t.record(ctx, report, t.release)
}

// cancel stops the payment at the provider, and only then gives up the seat.
func (t *turn) cancel(ctx context.Context) error {
	report, err := t.ask(ctx, t.provider.Cancel)
	if err != nil {
		return fmt.Errorf("cancel payment: %w", err)
	}
	return t.record(ctx, report, func(e *Enrollment) {
		if report.Status == gateway.NotFound {
			e.close(moment{t.cfg.Now(), bySystem})
		}
	})
}
