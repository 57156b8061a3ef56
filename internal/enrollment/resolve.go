package enrollment

import (
	"context"

	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/payment"
)

// ResolveRequest is staff's intent to settle one flag.
type ResolveRequest struct {
	idempotency.Caller
	EnrollmentID string
	payment.Resolution
}

// Fingerprint tells this intent from any other under the same key.
func (r ResolveRequest) Fingerprint() string {
	return idempotency.Fingerprint("resolve", r.EnrollmentID, string(r.Flag), r.Reason, r.RefundID, string(r.RefundStatus), r.ProviderRefundID)
}

// Resolve settles a flag once for each user and key.
func (s *Service) Resolve(ctx context.Context, r ResolveRequest) (Enrollment, bool, error) {
	e, _, replayed, err := s.updateOnce(ctx, r.Caller, r.Fingerprint(), r.EnrollmentID, func(_ context.Context, e *Enrollment, _ string) error {
		return e.Resolve(r.Resolution, s.stamp(r.Owner))
	})
	return e, replayed, err
}
