package httpapi

import (
	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/payment"
)

func (s *server) grantAccess(c *call) error {
	var body wire.GrantRequest
	sender, err := c.bindKeyed(&body)
	if err != nil {
		return err
	}
	pair, err := c.pairWith(body.LearnerID)
	if err != nil {
		return err
	}
	request := enrollment.GrantRequest{Caller: sender, Pair: pair, Reason: body.Reason, AccessUntil: body.AccessUntil}
	return once(s, c, request, s.Enrollments.Grant, c.answerEnrollment)
}

func (s *server) recordOfflinePayment(c *call) error {
	var body wire.OfflinePaymentRequest
	sender, err := c.bindKeyed(&body)
	if err != nil {
		return err
	}
	pair, err := c.pairWith(body.LearnerID)
	if err != nil {
		return err
	}
	request := enrollment.OfflineRequest{Caller: sender, Pair: pair, AmountCents: *body.AmountCents, Reference: body.Reference, PaidAt: body.PaidAt, Renews: body.Renews}
	return once(s, c, request, s.Enrollments.RecordOffline, c.answerEnrollment)
}

// pairWith is the path's course, and a learner whom staff mean to enroll in it.
func (c *call) pairWith(learnerID string) (enrollment.Pair, error) {
	if auth.IsKey(learnerID) {
		return enrollment.Pair{}, fault.Invalid("learner_id", "learner_id names a key, which cannot be a learner.")
	}
	return enrollment.Pair{LearnerID: learnerID, CourseID: c.id()}, nil
}

func (s *server) moveAccess(c *call) error {
	var body wire.MoveAccessRequest
	sender, err := c.bindKeyed(&body)
	if err != nil {
		return err
	}
	request := enrollment.MoveRequest{Caller: sender, EnrollmentID: c.id(), CourseID: body.CourseID, AccessUntil: body.AccessUntil, Reason: body.Reason}
	return once(s, c, request, s.Enrollments.MoveAccess, c.answerEnrollment)
}

func (s *server) endAccess(c *call) error {
	var body wire.ReasonRequest
	sender, err := c.bindKeyed(&body)
	if err != nil {
		return err
	}
	request := enrollment.EndRequest{Caller: sender, EnrollmentID: c.id(), Reason: body.Reason}
	return once(s, c, request, s.Enrollments.EndAccess, c.answerEnrollment)
}

func (s *server) resolveFlag(c *call) error {
	var body wire.ResolveRequest
	sender, err := c.bindKeyed(&body)
	if err != nil {
		return err
	}
	request := enrollment.ResolveRequest{Caller: sender, EnrollmentID: c.id()}
	request.Resolution = payment.Resolution{
		Flag: history.Reason(body.Flag), Reason: body.Reason,
		RefundID: body.RefundID, RefundStatus: gateway.RefundStatus(body.RefundStatus), ProviderRefundID: body.ProviderRefundID,
	}
	if needed := RolesToResolve(request.Flag); !c.caller.is(needed) {
		return fault.New(fault.Forbidden, "Resolving %s needs the role %s.", request.Flag, needed|admin)
	}
	return once(s, c, request, s.Enrollments.Resolve, c.answerEnrollment)
}

// RolesToResolve are those who may resolve a flag. All but one flag are about money
// that the business has or owes.
func RolesToResolve(flag history.Reason) auth.Roles {
	if flag == payment.Unresolved {
		return support | finance
	}
	return finance
}

func (c *call) answerEnrollment(e enrollment.Enrollment) error {
	return c.created(enrollmentPath(e.ID), c.viewEnrollment(e))
}

func (s *server) redeliverNotification(c *call) error {
	request, err := c.bindStaffRequest()
	if err != nil {
		return err
	}
	return once(s, c, outbox.RedeliverRequest(request), s.Outbox.Redeliver, c.answerNotification)
}

func (s *server) resolveNotification(c *call) error {
	request, err := c.bindStaffRequest()
	if err != nil {
		return err
	}
	return once(s, c, outbox.ResolveRequest(request), s.Outbox.Resolve, c.answerNotification)
}

func (c *call) bindStaffRequest() (outbox.StaffRequest, error) {
	var body wire.ReasonRequest
	sender, err := c.bindKeyed(&body)
	return outbox.StaffRequest{Caller: sender, MessageID: c.id(), Reason: body.Reason}, err
}

func (c *call) answerNotification(m outbox.Message) error {
	return c.created(notificationPath(m.ID), wireNotification(m))
}
