package httpapi

import (
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/payment"
)

func (s *server) refundEnrollment(c *call) error {
	sender, err := c.sender()
	if err != nil {
		return err
	}
	var body wire.RefundRequest
	if err := c.bindOptional(&body); err != nil {
		return err
	}
	id := c.id()
	request := enrollment.RefundRequest{
		Caller:       sender,
		EnrollmentID: id,
		AmountCents:  orNull(int64(body.AmountCents)),
		Reason:       body.Reason,
		Manual:       body.Manual,
	}
	return once(s, c, request, s.Enrollments.Refund, func(refund payment.Refund) error {
		if err := refund.Refusal(); err != nil {
			return err
		}
		if refund.Status == gateway.RefundPending {
			return c.accepted(enrollmentPath(id), c.caller.viewRefund(id, refund))
		}
		return c.created(enrollmentPath(id), c.caller.viewRefund(id, refund))
	})
}
