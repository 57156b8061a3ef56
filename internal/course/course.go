// Package course holds what is for sale: prices and seats.
//
// SeatsTaken equals the number of enrollments that hold a seat, and of the seats that
// a running import has set aside. It changes only in the transaction that changes
// those, and never passes Seats.
// Unlimited courses are counted too, so that a limit can be set at any time.
package course

import (
	"regexp"
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/money"
)

// Repurchase says whether a learner may buy a course that they already have.
type Repurchase string

// The repurchase rules.
const (
	RepurchaseAllowed Repurchase = "allowed"
	RepurchaseOnce    Repurchase = "once"
)

// Terms are what the business decides about a course.
type Terms struct {
	Title string      `bson:"title"`
	Price money.Money `bson:"price"`
	// Seats is nil for an unlimited course.
	Seats      *int64     `bson:"seats"`
	OnSale     bool       `bson:"on_sale"`
	Repurchase Repurchase `bson:"repurchase"`
}

// Course is one thing for sale.
type Course struct {
	ID         string `bson:"_id"`
	Terms      `bson:",inline"`
	SeatsTaken int64     `bson:"seats_taken"`
	CreatedAt  time.Time `bson:"created_at"`
	UpdatedAt  time.Time `bson:"updated_at"`
}

// SeatsLeft is nil for an unlimited course.
func (c Course) SeatsLeft() *int64 {
	if c.Seats == nil {
		return nil
	}
	return new(*c.Seats - c.SeatsTaken)
}

// Full reports whether every seat is taken.
func (c Course) Full() bool { return c.Seats != nil && c.SeatsTaken >= *c.Seats }

// Quote is the price of the course, if it can be bought.
func (c Course) Quote() (money.Money, error) {
	if !c.OnSale {
		return money.Money{}, fault.New(fault.CourseNotOnSale, "This course is not on sale.")
	}
	return c.Price, nil
}

// An id has to travel in a URL path as it is.
var validID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$`)

// ValidID reports whether a course could have the id.
func ValidID(id string) bool { return validID.MatchString(id) }

func check(id string, terms Terms) error {
	if !validID.MatchString(id) {
		return fault.Invalid("id", "A course id has 1 to 128 letters, digits and . _ : - and starts with a letter or a digit.")
	}
	return terms.Price.Check("price_cents")
}
