package httpapi

import (
	"cmp"
	"net/http"

	"github.com/sekali-dev/sekali/internal/auth"
	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/money"
)

func (s *server) putCourse(c *call) error {
	var body wire.CourseRequest
	if err := c.Bind(&body); err != nil {
		return err
	}
	saved, created, err := s.Courses.Put(c.ctx, c.id(), course.Terms{
		Title:      body.Title,
		Price:      money.Money{Cents: *body.PriceCents, Currency: currencyOf(body.Currency)},
		Seats:      body.Seats,
		OnSale:     body.OnSale == nil || *body.OnSale,
		Repurchase: cmp.Or(course.Repurchase(body.Repurchase), course.RepurchaseAllowed),
	})
	if err != nil {
		return err
	}
	if created {
		return c.reply(http.StatusCreated, wireCourse(saved))
	}
	return c.reply(http.StatusOK, wireCourse(saved))
}

func (s *server) getCourse(c *call) error {
	found, err := s.Courses.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wireCourse(found))
}

func (s *server) listCourses(c *call) error {
	request, err := c.page()
	if err != nil {
		return err
	}
	page, err := s.Courses.List(c.ctx, request)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.CourseList{Data: wireList(page.Items, wireCourse), NextCursor: orNull(page.NextCursor)})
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
	access, err := s.Enrollments.HasAccess(c.ctx, cmp.Or(learnerID, c.caller.id), c.id())
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.Access{Access: access})
}

func wireCourse(c course.Course) wire.Course {
	return wire.Course{
		ID:            c.ID,
		Title:         c.Title,
		PriceCents:    c.Price.Cents,
		Currency:      c.Price.Currency,
		AmountDisplay: c.Price.String(),
		Seats:         c.Seats,
		SeatsLeft:     c.SeatsLeft(),
		OnSale:        c.OnSale,
		Repurchase:    wire.CourseRepurchase(c.Repurchase),
	}
}
