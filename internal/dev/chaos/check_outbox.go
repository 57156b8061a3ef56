package chaos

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
