package httpapi

import (
	"net/http"
	"strings"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/payment"
)

var searchParameters = []string{
	"id", fieldKey, "email", "course_id", "payment_status", "provider_reference", "needs_attention", "from", "to", "learner_id", "limit", "cursor",
}

func (s *server) listEnrollments(c *call) error {
	filter, err := s.enrollmentFilter(c)
	if err != nil {
		return err
	}
	request, err := c.page()
	if err != nil {
		return err
	}
	page, err := s.Enrollments.List(c.ctx, filter, request)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.EnrollmentList{Data: wireList(page.Items, c.viewEnrollment), NextCursor: orNull(page.NextCursor)})
}

func (s *server) enrollmentFilter(c *call) (filter enrollment.Filter, err error) {
	if filter.LearnerID, err = c.learnerID(staff); err != nil {
		return filter, err
	}
	if !c.caller.is(staff) {
		filter.LearnerID = c.caller.id
	}
	filter.Email, filter.CourseID = c.query.Get("email"), strings.TrimSpace(c.query.Get("course_id"))
	filter.ID, filter.Reference = c.query.Get("id"), strings.TrimSpace(c.query.Get("provider_reference"))
	if filter.Period, err = s.period(c); err != nil {
		return filter, err
	}
	status, err := c.oneOf("payment_status", "pending", "paid", "failed", "expired", "cancelled", "partially_refunded", "refunded", "reversed")
	if err != nil {
		return filter, err
	}
	filter.Status = payment.Status(status)
	if filter.NeedsAttention, err = c.isTrue("needs_attention"); err != nil {
		return filter, err
	}
	if filter.NeedsAttention && !c.caller.is(staff) {
		return filter, fault.New(fault.Forbidden, "needs_attention needs the role %s.", staff)
	}
	if text := c.query.Get(fieldKey); text != "" {
		filter.Key, err = parseKey(text)
	}
	return filter, err
}
