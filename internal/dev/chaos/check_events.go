package chaos

import "github.com/sekali-dev/sekali/internal/dev/sim"

// news is what an event says. The platform must hear each under exactly one id.
type news struct {
	kind, enrollment string
	pair
}

// announcements requires that the platform heard of each change, and of nothing else.
func (c *checker) announcements() {
	heard := map[news]int{}
	for _, e := range c.events {
		heard[news{e.Type, e.Data.EnrollmentID, pair{e.Data.LearnerID, e.Data.CourseID}}]++
	}
	take := func(kind string, e *enrollmentDoc, course string, least, most int) int {
		about := news{kind, e.ID, pair{e.Learner, course}}
		n := heard[about]
		delete(heard, about)
		c.unless(n >= least, eventLost, "%v has %d of %d %s for %s", e, n, least, kind, course)
		c.unless(n <= most, eventUnfounded, "%v has %d %s for %s", e, n, kind, course)
		return n
	}
	for _, e := range c.enrollments {
		refunds := len(where(e.Movements, func(m movementDoc) bool { return m.Kind == sim.Refund }))
		take("refund.completed", &e, e.Course, refunds, refunds)
	}
	for p, held := range c.held {
		if n := len(where(held, holding.neverOpen)); n > 0 {
			c.excused[excusedNeverOpen] += n
		}
		given := where(held, func(h holding) bool { return h.given() && !h.neverOpen() })
		allPlain := len(where(given, holding.plain)) == len(given)
		var began, ended int
		for _, h := range given {
			began += take("access.began", h.of, p.course, oneIf(allPlain), 1)
			ended += take("access.ended", h.of, p.course, 0, oneIf(!h.open()))
		}
		if len(given) > 0 {
			c.spells(given, began, ended)
		}
	}
	for n := range heard {
		c.unless(false, eventUnfounded, "%s of %s for %v, which nothing stored explains", n.kind, n.enrollment, n.pair)
	}
}

// spells requires that each spell of a learner's access to a course began with an event, and
// ended with one unless it lasts. Events come in any order, so only their numbers tell.
func (c *checker) spells(given []holding, began, ended int) {
	open, plain := len(where(given, holding.open)), len(where(given, holding.plain))
	spells := ended + oneIf(open > 0)
	// A plain purchase is announced even during the spell of another. Whether two met is
	// known only if they all last, and nothing else gave the course.
	extra := max(0, plain-1)
	if extra > 0 && (open < len(given) || plain < len(given)) {
		c.excused[excusedRepeat]++
	}
	var orders []*enrollmentDoc
	for _, h := range given {
		orders = append(orders, h.of)
	}
	c.unless(spells > 0 && began >= spells && began <= spells+extra, eventsDisagree,
		"%v has access %t after %d access.began and %d access.ended: %v", given[0].pair, open > 0, began, ended, orders)
}

func oneIf(so bool) int {
	if so {
		return 1
	}
	return 0
}
