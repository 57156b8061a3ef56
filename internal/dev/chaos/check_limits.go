package chaos

import "time"

// lateLimit requires that a limit was refused only if more orders than that had been made,
// and that the one stored is the one accepted. It returns when that was surely in force.
func (c *checker) lateLimit(course courseDoc, tries []*intent, held []holding) (since time.Time) {
	if len(tries) == 0 {
		return since
	}
	for _, it := range tries {
		for _, a := range where(it.answers, func(a answer) bool { return !a.acknowledged() && !a.unknown() }) {
			made := where(held, func(h holding) bool { return h.of.History[0].At.Before(a.at) })
			c.unless(a.Code == "validation_failed" && int64(len(made)) > it.seats, limitWrong, "%s had %d orders, and refused %d seats: %v", course.ID, len(made), it.seats, it)
		}
	}
	last := tries[len(tries)-1]
	stored := course.Seats != nil && *course.Seats == last.seats
	if accepted := where(last.answers, answer.acknowledged); len(accepted) > 0 {
		c.unless(stored, limitWrong, "%s lacks its %d seats: %v", course.ID, last.seats, last)
		return accepted[0].at
	}
	c.unless(course.Seats == nil || stored && last.told(answer.unknown), limitWrong, "%s has a limit that was refused: %v", course.ID, last)
	if stored {
		c.excused[excusedUnheardLimit]++
	}
	return c.healed
}

// openOrders recounts, as each order on the roomy course opens, its learner's unpaid ones.
func (c *checker) openOrders() {
	for p, held := range c.held {
		if p.course != roomyCourse {
			continue
		}
		for _, order := range held {
			open := where(held, func(h holding) bool { return h.seatedAt(order.of.History[0].At) })
			c.unless(len(open) <= maxOpenOrders, hoarded, "%s had %d with %v", p.learner, len(open), order.of)
		}
	}
}
