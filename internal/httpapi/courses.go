package httpapi

import (
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/money"
)

const (
	headerETag, headerIfMatch = "ETag", "If-Match"
	// maxCourseBytes lets a course be sent back as it was read, with its history.
	maxCourseBytes = 2 << 20
	mergePatch     = "application/merge-patch+json"
)

func (s *server) putCourse(c *call) error {
	text, err := readBody(c, maxCourseBytes, echo.MIMEApplicationJSON)
	var body wire.CourseRequest
	if err == nil {
		err = s.binder.parse(text, &body)
	}
	if err != nil {
		return err
	}
	return s.saveCourse(c, course.Edit{Create: true, Terms: func(stored course.Terms) (course.Terms, error) {
		return s.termsOf(keepUnmentioned(body, requestFor(stored)))
	}})
}

// patchCourse decodes the body over the stored terms. A course has no nested object, so
// that is a merge patch.
func (s *server) patchCourse(c *call) error {
	text, err := readBody(c, maxCourseBytes, mergePatch, echo.MIMEApplicationJSON)
	if err != nil {
		return err
	}
	return s.saveCourse(c, course.Edit{Terms: func(stored course.Terms) (course.Terms, error) {
		body := requestFor(stored)
		if err := s.binder.parse(text, &body); err != nil {
			return stored, err
		}
		return s.termsOf(body)
	}})
}

func (s *server) saveCourse(c *call, edit course.Edit) error {
	edit.ID, edit.By, edit.IfMatch = c.id(), c.caller.id, c.ifMatch()
	saved, created, err := s.Courses.Save(c.ctx, edit)
	if err != nil {
		return err
	}
	c.tag(saved)
	if created {
		return c.reply(http.StatusCreated, c.wireCourse(saved))
	}
	return c.reply(http.StatusOK, c.wireCourse(saved))
}

func (c *call) tag(found course.Course) {
	c.Response().Header().Set(headerETag, `"`+found.Version()+`"`)
}

func (s *server) getCourse(c *call) error {
	found, err := s.Courses.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	out := c.wireCourse(found)
	if c.caller.is(admin) {
		lines, err := s.Courses.History(c.ctx, found.ID)
		if err != nil {
			return err
		}
		out.History = wireList(lines, wireEvent)
	}
	c.tag(found)
	return c.reply(http.StatusOK, out)
}

func (s *server) listCourses(c *call) error {
	request, err := c.page()
	if err != nil {
		return err
	}
	page, err := s.Courses.List(c.ctx, c.caller.is(staff), request)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.CourseList{Data: wireList(page.Items, c.wireCourse), NextCursor: orNull(page.NextCursor)})
}

func (s *server) getQuote(c *call) error {
	quote, err := s.Enrollments.Quote(c.ctx, c.caller.id, c.id(), c.query.Get("voucher_code"))
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.Quote{
		CourseID:        c.id(),
		PriceCents:      quote.Price.Cents,
		PriceDisplay:    quote.Price.String(),
		VoucherCode:     quote.VoucherCode,
		DiscountCents:   quote.DiscountCents,
		DiscountDisplay: money.Money{Cents: quote.DiscountCents, Currency: quote.Price.Currency}.String(),
		AmountCents:     quote.Total.Cents,
		Currency:        quote.Total.Currency,
		AmountDisplay:   quote.Total.String(),
	})
}

func (s *server) getAccess(c *call) error {
	learnerID, err := c.learnerID(staff | service)
	if err != nil {
		return err
	}
	// A platform that left the learner out would take "no access" for their answer.
	if learnerID == "" && auth.IsKey(c.caller.id) {
		return fault.Invalid("learner_id", "learner_id is required, since a key is no learner.")
	}
	access, open, err := s.Enrollments.AccessOf(c.ctx, enrollment.Pair{LearnerID: cmp.Or(learnerID, c.caller.id), CourseID: c.id()})
	if err != nil {
		return err
	}
	out := wire.Access{Access: open}
	if !access.Until.IsZero() {
		out.AccessUntil, out.EnrollmentID = wireTime(access.Until), access.EnrollmentID
	}
	return c.reply(http.StatusOK, out)
}
