package httpapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/money"
)

// termsOf reads a valid request.
func (s *server) termsOf(body wire.CourseRequest) (t course.Terms, err error) {
	t = course.Terms{
		Title:      body.Title,
		Price:      money.Money{Cents: *body.PriceCents, Currency: currencyOf(body.Currency)},
		Seats:      body.Seats,
		OnSale:     body.OnSale == nil || *body.OnSale,
		Repurchase: cmp.Or(course.Repurchase(body.Repurchase), course.RepurchaseAllowed),
		Includes:   body.Includes,
		Unlisted:   body.Listed != nil && !*body.Listed,
	}
	if body.AccessDays != nil {
		t.AccessDays = *body.AccessDays
	}
	for i, p := range body.Prices {
		_, until, err := calendar.ParseSpan(fmt.Sprintf("prices[%d].until", i), calendar.Normalize(p.Until), s.Zone)
		if err != nil {
			return t, err
		}
		t.Prices = append(t.Prices, course.DatedPrice{Until: until, Cents: *p.PriceCents})
	}
	if t.SaleFrom, _, err = calendar.ParseSpan("sale_from", calendar.Normalize(body.SaleFrom), s.Zone); err == nil {
		_, t.SaleUntil, err = calendar.ParseSpan("sale_until", calendar.Normalize(body.SaleUntil), s.Zone)
	}
	return t, err
}

// requestFor is the request that sets the given terms. It shares no memory with them,
// since a patch is decoded over it.
func requestFor(t course.Terms) wire.CourseRequest {
	text := func(at time.Time) string {
		if at.IsZero() {
			return ""
		}
		return at.Format(time.RFC3339)
	}
	body := wire.CourseRequest{
		Title: t.Title, PriceCents: &t.Price.Cents, Currency: t.Price.Currency, OnSale: &t.OnSale, Repurchase: wire.CourseRequestRepurchase(t.Repurchase),
		Includes: slices.Clone(t.Includes), AccessDays: orNull(t.AccessDays), SaleFrom: text(t.SaleFrom), SaleUntil: text(t.SaleUntil), Listed: new(!t.Unlisted),
		Prices: wireList(t.Prices, func(p course.DatedPrice) wire.PriceRequest {
			return wire.PriceRequest{PriceCents: &p.Cents, Until: text(p.Until)}
		}),
	}
	if t.Seats != nil {
		body.Seats = new(*t.Seats)
	}
	return body
}

// keepUnmentioned fills in the terms that a program written for format 1 cannot know of.
// Null mentions nothing, because generated clients send it for whatever is unset.
func keepUnmentioned(body, stored wire.CourseRequest) wire.CourseRequest {
	if body.Includes == nil {
		body.Includes = stored.Includes
	}
	if body.Prices == nil {
		body.Prices = stored.Prices
	}
	body.AccessDays, body.Listed = cmp.Or(body.AccessDays, stored.AccessDays), cmp.Or(body.Listed, stored.Listed)
	body.SaleFrom, body.SaleUntil = cmp.Or(body.SaleFrom, stored.SaleFrom), cmp.Or(body.SaleUntil, stored.SaleUntil)
	return body
}

// ifMatch lists the versions in If-Match. A weak one counts, since a proxy that
// compresses replies weakens their tags.
func (c *call) ifMatch() (versions []string) {
	for tag := range strings.FieldsFuncSeq(strings.Join(c.Request().Header.Values(headerIfMatch), ","), func(r rune) bool { return r == ',' }) {
		versions = append(versions, strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`))
	}
	return versions
}

func (c *call) wireCourse(found course.Course) wire.Course {
	current := found.PriceAt(c.now())
	return wire.Course{
		ID:                  found.ID,
		Title:               found.Title,
		PriceCents:          found.Price.Cents,
		Currency:            found.Price.Currency,
		AmountDisplay:       found.Price.String(),
		CurrentPriceCents:   current.Cents,
		CurrentPriceDisplay: current.String(),
		Seats:               found.Seats,
		SeatsLeft:           found.SeatsLeft(),
		OnSale:              found.OnSale,
		Repurchase:          wire.CourseRepurchase(found.Repurchase),
		Includes:            found.Includes,
		AccessDays:          orNull(found.AccessDays),
		Prices:              wireList(found.Prices, func(p course.DatedPrice) wire.Price { return wire.Price{PriceCents: p.Cents, Until: wireTime(p.Until)} }),
		SaleFrom:            orNull(wireTime(found.SaleFrom)),
		SaleUntil:           orNull(wireTime(found.SaleUntil)),
		Listed:              !found.Unlisted,
	}
}
