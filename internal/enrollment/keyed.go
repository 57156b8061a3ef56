package enrollment

import (
	"context"

	"github.com/sekali-dev/sekali/internal/idempotency"
)

// updateOnce makes one edit for each user and key, and returns the enrollment as
// it then stands. The record id is the key's own, for an edit that adds a record.
func (s *Service) updateOnce(ctx context.Context, caller idempotency.Caller, fingerprint, enrollmentID string,
	edit func(ctx context.Context, e *Enrollment, recordID string) error,
) (e Enrollment, recordID string, replayed bool, err error) {
	recordID, replayed, err = idempotency.Once(ctx, s.cfg.DB, caller, fingerprint, func(ctx context.Context, recordID string) error {
		e, err := s.Get(ctx, enrollmentID)
		if err == nil {
			_, err = s.update(ctx, e, func(e *Enrollment) error { return edit(ctx, e, recordID) })
		}
		return err
	})
	if err == nil {
		e, err = s.Get(ctx, enrollmentID)
	}
	return e, recordID, replayed, err
}
