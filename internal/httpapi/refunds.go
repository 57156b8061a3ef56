package httpapi

import (
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

func (s *server) refundEnrollment(c *call) error {
	key, err := c.headerKey()
	if err != nil {
		return err
	}
	var body wire.RefundRequest
	if err := c.bindOptional(&body); err != nil {
		return err
	}
	id := c.id()
	refund, replayed, err := s.Enrollments.Refund(c.ctx, enrollment.RefundRequest{
		Caller:       idempotency.Caller{Owner: c.caller.id, Key: key},
		EnrollmentID: id,
		AmountCents:  orNull(int64(body.AmountCents)),
		Reason:       body.Reason,
		Manual:       body.Manual,
	})
	if err != nil {
		return err
	}

	c.markReplay(replayed)
	if err := refund.Refusal(); err != nil {
		return err
	}
	if refund.Status == gateway.RefundPending {
		return c.accepted(enrollmentPath(id), c.caller.viewRefund(id, refund))
	}
	return c.created(enrollmentPath(id), c.caller.viewRefund(id, refund))
}
