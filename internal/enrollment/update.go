package enrollment

import (
	"context"
	"errors"
	"reflect"

	"github.com/sekali-dev/sekali/internal/metrics"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/payment/processor"
)

// maxUpdateAttempts bounds how often an edit is redone on a newer version.
const maxUpdateAttempts = 32

// update is the one way an enrollment changes, for requests, webhooks and
// recovery alike. It applies edit to e and saves the result; if somebody else
// saved first, it applies edit again to theirs. A save whose reply is lost looks
// the same, so edit must change nothing the second time.
//
// It returns the enrollment as last known, also with an error.
func (s *Service) update(ctx context.Context, e Enrollment, edit func(*Enrollment) error) (Enrollment, error) {
	err := s.updateInPlace(ctx, &e, edit)
	return e, err
}

// updateInPlace spares the stack of a request that waits for its save some copies.
func (s *Service) updateInPlace(ctx context.Context, e *Enrollment, edit func(*Enrollment) error) error {
	for attempt := range maxUpdateAttempts {
		next := e.clone()
		if err := edit(&next); err != nil || reflect.DeepEqual(e, &next) {
			return err
		}
		next.followPayment(*e, s.cfg.Now())
		next.keepForSuccessor(*e, s.cfg.Now())
		next.Version++
		err := s.save(ctx, e, &next)
		if err == nil {
			s.countOutcome(ctx, e, &next)
			*e = next
		}
		if !errors.Is(err, errStale) {
			return err
		}
		if err := mongodb.Backoff(ctx, attempt); err != nil {
			return err
		}
		if *e, err = s.Reload(ctx, *e); err != nil {
			return err
		}
	}
	return mongodb.ErrContended
}

// UpdatePayment is update for the processor.
func (s *Service) UpdatePayment(ctx context.Context, e *Enrollment, edit func(*processor.Record)) error {
	return s.updateInPlace(ctx, e, func(e *Enrollment) error {
		edit(&e.Record)
		return nil
	})
}

// countedEnds are the statuses, other than paid, in which a provider ends a payment.
var countedEnds = map[payment.Status]string{
	payment.Failed: metrics.PaymentFailed, payment.Expired: metrics.PaymentExpired,
	payment.Cancelled: metrics.PaymentCancelled, payment.Reversed: metrics.PaymentReversed,
}

// countOutcome counts a payment's end. Only one save of a version succeeds, so it
// is counted once however many learn of it.
func (s *Service) countOutcome(ctx context.Context, before, saved *Enrollment) {
	// A caller's transaction may yet abort or run again. No provider's word is saved in one.
	if saved.Charge.Gateway == "" || mongodb.InTransaction(ctx) {
		return
	}
	// The status would miss a payment first seen along with its refund.
	if before.PaidAt.IsZero() && !saved.PaidAt.IsZero() {
		s.cfg.Metrics.Payment(saved.Charge.Gateway, metrics.PaymentPaid)
	}
	if outcome, ends := countedEnds[saved.Status]; ends && saved.Status != before.Status {
		s.cfg.Metrics.Payment(saved.Charge.Gateway, outcome)
	}
}
