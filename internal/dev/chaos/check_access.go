package chaos

import "time"

// access requires that each enrollment gives what its terms and its money say, for as long.
func (c *checker) access() {
	for _, held := range c.held {
		for _, h := range held {
			stored, rule := h.stored(), accessWrong
			switch {
			case !h.cut.IsZero():
				rule = expiryWrong
			case h.course != h.of.Course:
				rule = bundleSplit
			}
			c.unless(stored.Course != "", bundleSplit, "%v lacks %s", h.of, h.course)
			c.unless(stored.Access == h.open(), rule, "%v has access %t to %s", h.of, stored.Access, h.course)
			c.expiry(h)
		}
		c.renewals(held)
	}
}

// expiry requires that access ends once, no sooner than support said, and leaves the payment alone.
func (c *checker) expiry(h holding) {
	ends := h.of.expiries(h.course)
	if h.cut.IsZero() {
		c.unless(len(ends) == 0, expiryWrong, "%v lost %s with days left", h.of, h.course)
		return
	}
	for i, end := range ends {
		c.unless(i == 0 && !end.At.Before(h.cut), expiryWrong, "%v lost %s twice, or before %v", h.of, h.course, h.cut)
	}
	// Money that went back may have ended the access before its time did.
	if h.of.stands() {
		c.unless(len(ends) > 0 && h.stored().Until.Equal(h.cut), expiryWrong, "%v should have lost %s at %v", h.of, h.course, h.cut)
		c.unless(h.of.Status == "paid" || h.of.kept() < c.due(*h.of), expiryWrong, "%v is no longer paid", h.of)
	}
}

// renewals requires that a learner's timed access to a course ends after exactly the days
// that still stand, in whatever order they were bought and taken away.
func (c *checker) renewals(held []holding) {
	var days int64
	var end time.Time
	var run []*enrollmentDoc
	for _, h := range where(held, holding.given) {
		stored := h.stored()
		if !h.timed() {
			c.unless(stored.Until.IsZero(), daysWrong, "%v gives %s until %v, and not for ever", h.of, h.course, stored.Until)
			continue
		}
		if run = append(run, h.of); h.open() {
			days += h.days
			if stored.Until.After(end) {
				end = stored.Until
			}
		}
	}
	due := c.dayEnd.AddDate(0, 0, int(days))
	c.unless(days == 0 || end.Equal(due), daysWrong, "%v has %d days, and ends at %v, not %v: %v", held[0].pair, days, end, due, run)
}
