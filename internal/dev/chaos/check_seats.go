package chaos

import "time"

// seats counts what some holdings of one course take. Each purchase of the course itself,
// for ever, takes a seat. A learner's parts and timed access use one of those, or share one.
func seats(held []holding) (taken int64) {
	own := map[string]int64{}
	for _, h := range held {
		n := own[h.learner]
		if h.ownSeat() {
			n++
		}
		own[h.learner] = n
	}
	for _, n := range own {
		taken += max(n, 1)
	}
	return taken
}

// holds recounts the seats and the vouchers' uses.
func (c *checker) holds() {
	byCourse, uses := map[string][]holding{}, map[string]int64{}
	for p, held := range c.held {
		byCourse[p.course] = append(byCourse[p.course], held...)
	}
	for _, e := range c.enrollments {
		if e.Status == "pending" || !e.PaidAt.IsZero() {
			uses[e.Voucher]++
		}
	}
	compare := func(name string, held, counted int64, limit *int64) {
		c.unless(held == counted, leaked, "%s counts %d, and %d are held", name, counted, held)
		if limit != nil {
			c.unless(held <= *limit, oversold, "%s allows %d, and %d are held", name, *limit, held)
		}
	}
	tallied := map[string]int64{}
	for _, tally := range c.tallies {
		for course, n := range tally.Taken {
			tallied[course] += n
		}
	}
	limits := map[string][]*intent{}
	for _, it := range c.intents {
		if it.kind == setLimit {
			limits[it.about] = append(limits[it.about], it)
		}
	}
	for _, course := range c.courses {
		since := c.lateLimit(course, limits[course.ID], byCourse[course.ID])
		live := where(byCourse[course.ID], func(h holding) bool { return h.open() || h.of.Status == "pending" })
		compare("course "+course.ID, seats(live), course.Taken+tallied[course.ID], course.Seats)
		if course.Seats != nil {
			c.unless(tallied[course.ID] == 0, leaked, "course %s has a limit, which %d tallied seats escape", course.ID, tallied[course.ID])
			c.peak(course, byCourse[course.ID], since)
		}
	}
	for _, voucher := range c.vouchers {
		compare("voucher "+voucher.Code, uses[voucher.Code], voucher.Uses, voucher.MaxUses)
	}
}

// peak recounts a course as its limit begins and as each later order opens, since a seat too
// many may have been given up, run out or been refunded by the end.
func (c *checker) peak(course courseDoc, held []holding, since time.Time) {
	held = where(held, func(h holding) bool { return len(h.of.History) > 0 })
	if int64(len(held)) <= *course.Seats {
		return
	}
	recount := func(at time.Time) {
		n := seats(where(held, func(h holding) bool { return h.seatedAt(at) }))
		c.unless(n <= *course.Seats, oversold, "course %s allows %d, and %d were held at %v", course.ID, *course.Seats, n, at)
	}
	recount(since)
	for _, order := range held {
		if opened := order.of.History[0].At; opened.After(since) {
			recount(opened)
		}
		// Late money is dated before it has won its seat back, so that time proves nothing.
		if order.given() && len(order.of.lines("failed", "expired", "cancelled")) > 0 {
			c.excused[excusedLateSeat]++
		}
	}
}

// seatedAt reports whether the order had been opened by then, and nothing had yet ended it.
func (h holding) seatedAt(at time.Time) bool {
	ends := h.of.lines("failed", "expired", "cancelled", "refunded", "reversed")
	return !at.Before(h.of.History[0].At) && (h.cut.IsZero() || at.Before(h.cut)) && (len(ends) == 0 || at.Before(ends[0].At))
}
