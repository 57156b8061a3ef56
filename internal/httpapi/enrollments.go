package httpapi

import (
	"net/http"
	"strings"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/outbox/whatsapp"
	"github.com/sekali-dev/sekali/internal/payment"
)

func (s *server) enrollLearner(c *call) error {
	var body wire.EnrollmentRequest
	if err := c.Bind(&body); err != nil {
		return err
	}
	key, err := c.key(body.IdempotencyKey)
	if err != nil {
		return err
	}
	phone, err := receiptPhone(body)
	if err != nil {
		return err
	}
	e, replayed, err := s.Enroll(c.ctx, enrollment.Request{
		LearnerID:   c.caller.id,
		Email:       c.caller.email,
		Phone:       phone,
		Key:         key,
		CourseID:    body.CourseID,
		AmountCents: *body.AmountCents,
		VoucherCode: body.VoucherCode,
		Method:      methodOf(body.PaymentMethod),
		Replaces:    enrollment.NormalizeID(body.Replaces),
		Renews:      enrollment.NormalizeID(body.Renews),
	})
	if err != nil {
		return err
	}
	markReplay(c, replayed)
	return c.answerPurchase(e)
}

func (c *call) answerPurchase(e *enrollment.Enrollment) error {
	if err := e.Refusal(); err != nil {
		return err
	}
	if e.Status == payment.Pending {
		return c.accepted(enrollmentPath(e.ID), c.viewEnrollment(*e))
	}
	return c.answerEnrollment(*e)
}

func enrollmentPath(id string) string { return "/api/enrollments/" + id }

// receiptPhone drops a number that the learner did not agree to be messaged on.
func receiptPhone(body wire.EnrollmentRequest) (string, error) {
	if !body.WhatsappOptIn {
		return "", nil
	}
	return whatsapp.NormalizePhone("phone", body.Phone)
}

func methodOf(method *wire.PaymentMethod) gateway.Method {
	if method == nil {
		return gateway.Method{Type: gateway.Hosted}
	}
	return gateway.Method{
		Type:   gateway.MethodType(method.Type),
		Token:  method.Token,
		Bank:   strings.ToLower(method.Bank),
		Wallet: strings.ToLower(method.Wallet),
	}
}

// visibleEnrollment returns the path's enrollment to its learner or to staff.
func (s *server) visibleEnrollment(c *call) (enrollment.Enrollment, error) {
	e, err := s.Enrollments.Get(c.ctx, c.id())
	// One answer for both, so that nobody learns which ids exist.
	if fault.CodeOf(err) == fault.NotFound || err == nil && e.LearnerID != c.caller.id && !c.caller.is(staff) {
		return enrollment.Enrollment{}, fault.New(fault.NotFound, "There is no such enrollment.")
	}
	return e, err
}

func (s *server) getEnrollment(c *call) error {
	e, err := s.visibleEnrollment(c)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, c.viewEnrollment(e))
}

// enrollmentToActOn admits a request, with no fields, from the learner or support.
func (s *server) enrollmentToActOn(c *call) (enrollment.Enrollment, error) {
	if err := c.bindOptional(&struct{}{}); err != nil {
		return enrollment.Enrollment{}, err
	}
	e, err := s.visibleEnrollment(c)
	if err == nil && e.LearnerID != c.caller.id && !c.caller.is(c.others) {
		err = fault.New(fault.Forbidden, "Doing this for another learner needs the role %s.", c.others|admin)
	}
	return e, err
}

func (s *server) cancelEnrollment(c *call) error {
	e, err := s.enrollmentToActOn(c)
	if err != nil {
		return err
	}
	if e, err = s.Enrollments.Payments.Cancel(c.ctx, e, c.caller.id); err != nil {
		return err
	}
	if e.Status == payment.Pending {
		return c.accepted(enrollmentPath(e.ID), c.viewEnrollment(e))
	}
	return c.reply(http.StatusOK, c.viewEnrollment(e))
}

func (s *server) recheckEnrollment(c *call) error {
	e, err := s.enrollmentToActOn(c)
	if err != nil {
		return err
	}
	if c.caller.is(support) || s.rechecks.Allow(c.caller.id) {
		if e, err = s.Enrollments.Payments.Recheck(c.ctx, e); err != nil {
			return err
		}
	}
	return c.reply(http.StatusOK, c.viewEnrollment(e))
}
