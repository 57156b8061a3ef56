package enrollment

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/payment"
)

// holdings are one learner's live enrollments: those with access, and the orders that
// reserve a seat. They are complete only for the courses that they were read for.
type holdings []Enrollment

// reserving lists, for an $or, the states in which an unpaid order has its holds.
func reserving() bson.A {
	return bson.A{bson.M{"payment_status": payment.Pending}, bson.M{"kept": true}}
}

// liveStates adds the states with access.
func liveStates() bson.A {
	return append(reserving(), bson.M{"access": true}, bson.M{"parts.access": true})
}

// readHoldings maps learners to their enrollments that are in one of the states, and
// give one of the courses. No courses means all.
func (s *Service) readHoldings(ctx context.Context, states bson.A, courseIDs []string, learners ...string) (map[string]holdings, error) {
	if len(learners) == 0 {
		return map[string]holdings{}, nil
	}
	filter := bson.M{"learner_id": bson.M{"$in": learners}, "$or": states}
	if among := (bson.M{"$in": courseIDs}); courseIDs != nil {
		filter["$and"] = bson.A{bson.M{"$or": bson.A{bson.M{"course_id": among}, bson.M{"parts.course_id": among}}}}
	}
	found, err := s.findOfLearners(ctx, filter)
	live := map[string]holdings{}
	for _, e := range found {
		live[e.LearnerID] = append(live[e.LearnerID], e)
	}
	return live, err
}

// where returns, in a new list, the enrollments that pass.
func (h holdings) where(keep func(Enrollment) bool) holdings {
	return slices.DeleteFunc(slices.Clone(h), func(e Enrollment) bool { return !keep(e) })
}

func (h holdings) without(id string) holdings {
	return h.where(func(e Enrollment) bool { return e.ID != id })
}

// with returns a new list in which e stands for any other version of itself.
func (h holdings) with(e Enrollment) holdings { return append(h.without(e.ID), e) }

// seats counts what the learner takes in each course. Each purchase of a course itself,
// for ever, takes a seat. Parts and timed access use one of those, or share one.
func (h holdings) seats() map[string]int {
	seats := map[string]int{}
	for i := range h {
		if e := &h[i]; (e.Access || e.reserves()) && !e.Timed() {
			seats[e.CourseID]++
		}
	}
	for i := range h {
		for _, t := range h[i].entitlements() {
			if t.Access || h[i].reserves() {
				seats[t.CourseID] = max(seats[t.CourseID], 1)
			}
		}
	}
	return seats
}

// seatsSince is how many more seats h takes than before did, by course.
func (h holdings) seatsSince(before holdings) map[string]int {
	more := h.seats()
	for id, n := range before.seats() {
		more[id] -= n
	}
	return more
}

// longest returns the entitlement to a course that ends last, of those that pass, and its
// enrollment. Both point into h, and are nil if none passes.
func (h holdings) longest(courseID string, passes func(Entitlement) bool) (owner *Enrollment, longest *Entitlement) {
	for i := range h {
		t := h[i].entitlementTo(courseID)
		if t != nil && passes(*t) && (longest == nil || cmp.Or(compareEnds(t.Until, longest.Until), cmp.Compare(t.Place, longest.Place), cmp.Compare(h[i].ID, owner.ID)) > 0) {
			owner, longest = &h[i], t
		}
	}
	return owner, longest
}

// latest is the longest of what opens a course now.
func (h holdings) latest(courseID string, now time.Time) (*Enrollment, *Entitlement) {
	return h.longest(courseID, func(t Entitlement) bool { return t.OpenAt(now) })
}

// compareEnds puts the zero time, which is never, last.
func compareEnds(a, b time.Time) int {
	if a.IsZero() || b.IsZero() {
		return b.Compare(a)
	}
	return a.Compare(b)
}
