package enrollment

import "time"

const (
	// unresolvedAfter is how long a provider may be silent, on a new charge or
	// past the deadline, before staff are asked to look.
	unresolvedAfter = 5 * time.Minute
	// maxPollInterval bounds how long a lost webhook can delay access.
	maxPollInterval = 2 * time.Minute
	// lateWatch is how long a closed payment is still asked after, since money
	// can arrive after expiry and its webhook can be lost.
	lateWatch = 24 * time.Hour
)

// nextLook is when the worker should next ask the provider, or zero for never.
// Intervals grow with age, which needs no count of attempts.
func (e *Enrollment) nextLook(now time.Time, lease time.Duration) time.Time {
	after := func(interval, least, most time.Duration) time.Time {
		return now.Add(max(least, min(interval, most)))
	}
	age, closedFor := now.Sub(e.CreatedAt), now.Sub(e.Payment.ClosedAt)
	switch {
	case e.awaitsMoney() && !now.Before(e.ExpiresAt):
		return after(now.Sub(e.ExpiresAt)/4, lease, time.Hour)
	case e.awaitsMoney() && !e.Payment.Accepted && age < unresolvedAfter:
		return earlier(after(age/2, lease/16, lease), e.ExpiresAt)
	case e.awaitsMoney():
		return earlier(after(age/4, lease, maxPollInterval), e.ExpiresAt)
	case len(e.Movements) == 0 && closedFor < lateWatch:
		return after(closedFor, lease, lateWatch/4)
	}
	return time.Time{}
}

// flagIfOverdue makes a payment that cannot be resolved visible to staff.
func (e *Enrollment) flagIfOverdue(at moment) {
	since := e.ExpiresAt
	if !e.Payment.Accepted {
		since = e.CreatedAt
	}
	if e.awaitsMoney() && !e.flagged(Unresolved) && at.time.Sub(since) >= unresolvedAfter {
		e.flag(Unresolved, at, "The provider has given no final word on this payment.")
	}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
