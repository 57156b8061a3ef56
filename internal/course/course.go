// Package course holds what is for sale: offers and seats.
//
// Invariants:
//   - SeatsTaken and the tallies add up to the seats that enrollments hold, and those that a
//     running import has set aside. The sum changes only in the transaction that changes those.
//   - A limited course has nothing in the tallies, and SeatsTaken never passes its Seats.
//   - No sale writes an unlimited course, unless it is pinned or there are no tallies.
//   - A bundle's parts exist, and none is a bundle. No course is ever deleted.
//   - A change of terms commits with its lines of history.
package course

import (
	"regexp"
	"time"
)

// Course is one thing for sale.
type Course struct {
	ID         string `bson:"_id"`
	Terms      `bson:",inline"`
	SeatsTaken int64 `bson:"seats_taken"`
	Pinning    `bson:",inline"`
	// Sharing only ever rises.
	Sharing Sharing `bson:"sharing,omitempty"`
	// Revision counts the changes that have a history.
	Revision  int64     `bson:"revision,omitempty"`
	CreatedAt time.Time `bson:"created_at"`
	UpdatedAt time.Time `bson:"updated_at"`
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

// An id has to travel in a URL path as it is.
var validID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$`)

// ValidID reports whether a course could have the id.
func ValidID(id string) bool { return validID.MatchString(id) }
