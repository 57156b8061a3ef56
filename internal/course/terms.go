package course

import (
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/money"
)

// The limits of a course's terms.
const (
	MaxParts      = 50
	MaxPrices     = 20
	MaxAccessDays = 36_500
)

// Repurchase says whether a learner may buy a course that they already have.
type Repurchase string

// The repurchase rules.
const (
	RepurchaseAllowed Repurchase = "allowed"
	RepurchaseOnce    Repurchase = "once"
)

// Terms are what the business decides about a course. Format 1 writes only the first
// five, and leaves the rest alone.
type Terms struct {
	Title string      `bson:"title"`
	Price money.Money `bson:"price"`
	// Seats is nil for an unlimited course.
	Seats      *int64     `bson:"seats"`
	OnSale     bool       `bson:"on_sale"`
	Repurchase Repurchase `bson:"repurchase"`

	// Includes are the ids of a bundle's parts.
	Includes []string `bson:"includes,omitempty"`
	// AccessDays is zero for access that is for ever.
	AccessDays int64        `bson:"access_days,omitempty"`
	Prices     []DatedPrice `bson:"prices,omitempty"`
	// SaleFrom and SaleUntil are the first and the last second of sales, or zero.
	SaleFrom  time.Time `bson:"sale_from,omitempty"`
	SaleUntil time.Time `bson:"sale_until,omitempty"`
	Unlisted  bool      `bson:"unlisted,omitempty"`
}

// DatedPrice is in the course's currency. Until is its last second.
type DatedPrice struct {
	Until time.Time `bson:"until"`
	Cents int64     `bson:"price_cents"`
}

// PriceAt is what the course costs at a time.
func (t Terms) PriceAt(now time.Time) money.Money {
	for _, p := range t.Prices {
		if !calendar.Passed(p.Until, now) {
			return money.Money{Cents: p.Cents, Currency: t.Price.Currency}
		}
	}
	return t.Price
}

// Quote is the price of the course, if it can be bought.
func (t Terms) Quote(now time.Time) (money.Money, error) {
	switch {
	case !t.OnSale:
		return money.Money{}, fault.New(fault.CourseNotOnSale, "This course is not on sale.")
	case now.Before(t.SaleFrom):
		return money.Money{}, fault.New(fault.CourseNotOnSale, "This course is not on sale yet.")
	case calendar.Passed(t.SaleUntil, now):
		return money.Money{}, fault.New(fault.CourseNotOnSale, "Sales of this course have closed.")
	}
	return t.PriceAt(now), nil
}

// check applies the rules that need no other course. Was is zero for a new course.
func (t Terms) check(id string, was Terms) error {
	switch {
	case !ValidID(id):
		return fault.Invalid("id", "A course id has 1 to 128 letters, digits and . _ : - and starts with a letter or a digit.")
	case t.AccessDays < 0 || t.AccessDays > MaxAccessDays:
		return fault.Invalid("access_days", "Access lasts from 1 to %d days.", MaxAccessDays)
	case !t.SaleUntil.IsZero() && t.SaleUntil.Before(t.SaleFrom):
		return fault.Invalid("sale_until", "Sales would close before they open.")
	case len(t.Includes) > MaxParts:
		return fault.Invalid("includes", "A bundle includes at most %d courses.", MaxParts)
	case slices.Contains(t.Includes, id):
		return fault.Invalid("includes", "A bundle cannot include itself.")
	}
	for i, part := range t.Includes {
		if slices.Contains(t.Includes[:i], part) {
			return fault.Invalid("includes", "The list has %.130q twice.", part)
		}
	}
	if err := t.Price.Check("price_cents"); err != nil {
		return err
	}
	return t.checkPrices(was)
}

func (t Terms) checkPrices(was Terms) error {
	if len(t.Prices) > MaxPrices {
		return fault.Invalid("prices", "A course has at most %d prices by date.", MaxPrices)
	}
	// A program that knows nothing of prices would turn Rp199.000 into $199,000.
	if len(t.Prices) > 0 && t.Price.Currency != was.Price.Currency && slices.Equal(t.Prices, was.Prices) {
		return fault.Invalid("prices", "The prices by date are in %s. To change the currency, send new ones, or an empty list.", was.Price.Currency)
	}
	for i, p := range t.Prices {
		if i > 0 && !p.Until.After(t.Prices[i-1].Until) {
			return fault.Invalid("prices", "Price %d must end later than price %d. List them earliest first.", i+1, i)
		}
		if err := (money.Money{Cents: p.Cents, Currency: t.Price.Currency}).Check("prices"); err != nil {
			return err
		}
	}
	return nil
}
