package httpapi

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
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
	e, replayed, err := s.Enrollments.EnrollLearner(c.ctx, enrollment.Request{
		LearnerID:   c.caller.id,
		Email:       c.caller.email,
		Key:         key,
		CourseID:    body.CourseID,
		AmountCents: *body.AmountCents,
		VoucherCode: body.VoucherCode,
		Method:      methodOf(body.PaymentMethod),
	})
	if err != nil {
		return err
	}

	header := c.Response().Header()
	if replayed {
		header.Set(headerReplay, "true")
	}
	if err := e.Refusal(); err != nil {
		return err
	}
	header.Set(echo.HeaderLocation, "/api/enrollments/"+e.ID)
	if e.Status == enrollment.Pending {
		header.Set(echo.HeaderRetryAfter, retryAfterSeconds)
		return c.reply(http.StatusAccepted, wireEnrollment(e))
	}
	return c.reply(http.StatusCreated, wireEnrollment(e))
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

func (s *server) getEnrollment(c *call) error {
	e, err := s.Enrollments.Get(c.ctx, c.id())
	// One answer for both, so that nobody learns which ids exist.
	if fault.CodeOf(err) == fault.NotFound || err == nil && e.LearnerID != c.caller.id && !c.caller.is(staff) {
		return fault.New(fault.NotFound, "There is no such enrollment.")
	}
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wireEnrollment(e))
}

func (s *server) listEnrollments(c *call) error {
	filter, err := enrollmentFilter(c)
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
	return c.reply(http.StatusOK, wire.EnrollmentList{Data: wireList(page.Items, wireEnrollment), NextCursor: orNull(page.NextCursor)})
}

func enrollmentFilter(c *call) (filter enrollment.Filter, err error) {
	if filter.LearnerID, err = c.learnerID(staff); err != nil {
		return filter, err
	}
	if !c.caller.is(staff) {
		filter.LearnerID = c.caller.id
	}
	if text := c.query.Get(fieldKey); text != "" {
		filter.Key, err = parseKey(text)
	}
	return filter, err
}

func wireEnrollment(e enrollment.Enrollment) wire.Enrollment {
	out := wire.Enrollment{
		ID:             e.ID,
		LearnerID:      e.LearnerID,
		CourseID:       e.CourseID,
		AmountCents:    e.Amount.Cents,
		Currency:       e.Amount.Currency,
		AmountDisplay:  e.Amount.String(),
		IdempotencyKey: string(e.Key),
		PaymentStatus:  wire.PaymentStatus(e.Status),
		PaymentMethod:  wire.ChosenMethod{Type: string(e.Payment.Method.Type)},
		FailureCode:    string(e.FailureCode),
		PaidAt:         orNull(wireTime(e.PaidAt)),
		CreatedAt:      wireTime(e.CreatedAt),
	}
	if e.Status != enrollment.Pending {
		return out
	}
	out.ExpiresAt = new(wireTime(e.ExpiresAt))
	if action := e.NextAction; action != nil {
		out.NextAction = &wire.NextAction{
			Type:          wire.NextActionType(action.Type),
			URL:           action.URL,
			QrString:      action.QRString,
			Bank:          action.Bank,
			AccountNumber: action.AccountNumber,
			BillerCode:    action.BillerCode,
		}
	}
	return out
}
