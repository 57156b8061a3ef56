package chaos

import (
	"strings"

	"github.com/sekali-dev/sekali/internal/dev/sim"
)

func (m messageDoc) went() bool { return m.Status == "sent" || m.Status == "delivered" }

// subject is the last parameter of a message: its intent's key, or a receipt's enrollment.
func subject(parameters []string) string {
	if len(parameters) == 0 {
		return ""
	}
	return parameters[len(parameters)-1]
}

// messages holds WhatsApp's bill against the outbox.
func (c *checker) messages() {
	bills, stored := map[string]int{}, map[string]bool{}
	for _, m := range c.billed {
		bills[subject(m.Parameters)]++
	}
	for _, m := range c.outbox {
		// An unknown message is flagged when it falls due, which is long after a run.
		waiting := m.Status == "queued" || m.Status == "unknown" && m.Lease.DueAt.IsZero()
		c.unless(!waiting || m.Attention, unflagged, "%s %s is %s", m.Channel, m.ID, m.Status)
		if about := subject(m.Parameters); m.Channel == "whatsapp" {
			stored[about] = true
			c.unless(m.Status == "unknown" || m.went() == (bills[about] > 0), messageUnwitnessed, "%s is %s, and was billed %d times", m.ID, m.Status, bills[about])
		}
	}
	for about, n := range bills {
		c.unless(n == 1, doubleMessage, "the message about %s was billed %d times", about, n)
		c.unless(stored[about], messageUnwitnessed, "the message about %s was billed, and is not stored", about)
	}
	for _, e := range c.enrollments {
		c.unless(e.Phone == "" || e.PaidAt.IsZero() || stored[e.ID], eventLost, "%v has no receipt", e)
	}
}

// announcements requires that the platform heard of each change under exactly one id.
func (c *checker) announcements() {
	type news struct{ enrollment, kind string }
	heard, purchases := map[news]int{}, map[string]int{}
	for _, e := range c.events {
		heard[news{e.Data.EnrollmentID, e.Type}]++
	}
	seat := func(e enrollmentDoc) string { return strings.Join([]string{e.Learner, e.Course}, " ") }
	for _, e := range c.enrollments {
		if !e.PaidAt.IsZero() {
			purchases[seat(e)]++
		}
	}
	for _, e := range c.enrollments {
		expect := func(kind string, least, most int) {
			n := heard[news{e.ID, kind}]
			delete(heard, news{e.ID, kind})
			c.unless(n >= least, eventLost, "%v has %d of %d %s", e, n, least, kind)
			c.unless(n <= most, eventUnfounded, "%v has %d %s", e, n, kind)
		}
		var began, ended, refunds int
		if !e.PaidAt.IsZero() {
			began = 1
		}
		if !e.Access {
			ended = began
		}
		for _, m := range e.Movements {
			if m.Kind == sim.Refund {
				refunds++
			}
		}
		expect("access.began", began, began)
		expect("refund.completed", refunds, refunds)
		if purchases[seat(e)] > 1 {
			// Another purchase of the course may have kept the learner's access.
			expect("access.ended", 0, ended)
		} else {
			expect("access.ended", ended, ended)
		}
	}
	for n := range heard {
		c.unless(false, eventUnfounded, "%s of %s, which is not stored", n.kind, n.enrollment)
	}
}
