// Package course holds what is for sale: offers and seats.
//
// Invariants:
//   - SeatsTaken equals the seats that enrollments hold, and those that a running import
//     has set aside. It changes only in the transaction that changes those, and never
//     passes Seats. Unlimited courses are counted too, so that a limit can be set at any time.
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
	// Sharing only ever rises.
	Sharing Sharing `bson:"sharing,omitempty"`
	// Revision counts the changes that have a history.
	Revision  int64     `bson:"revision,omitempty"`
	CreatedAt time.Time `bson:"created_at"`
	UpdatedAt time.Time `bson:"updated_at"`
}

// Sharing says whether a learner may hold a course's seat through several enrollments.
type Sharing int

// The kinds of sharing, each of which covers those before it.
const (
	// NotShared courses have a seat for each enrollment, so a sale need not read the others.
	NotShared Sharing = iota
	// SharedByTime courses have been given for a time.
	SharedByTime
	// SharedAsPart courses have been given in a bundle.
	SharedAsPart
)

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
