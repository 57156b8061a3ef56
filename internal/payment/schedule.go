package payment

import (
	"time"

	"github.com/sekali-dev/sekali/internal/calendar"
)

const (
	// longestSilence and silentLeases bound how long a provider may be silent, on
	// a new charge or past the deadline, before staff are asked to look.
	longestSilence = 5 * time.Minute
	silentLeases   = 10
	// slowestRefund is how long an acknowledged refund may stay pending unflagged.
	slowestRefund = 14 * 24 * time.Hour
	// maxPollInterval bounds how long a lost webhook can delay access.
	maxPollInterval = 2 * time.Minute
	// lateWatch is how long a closed payment is still asked after, since money
	// can arrive after expiry and its webhook can be lost.
	lateWatch = 24 * time.Hour
)

func unresolvedAfter(lease time.Duration) time.Duration {
	return min(silentLeases*lease, longestSilence)
}

// NextLook is when the worker should next ask the provider, or zero for never.
func (p Payment) NextLook(now time.Time, lease time.Duration) time.Time {
	after := func(interval, least, most time.Duration) time.Time {
		return now.Add(calendar.Spacing(interval, least, most))
	}
	age, closedFor := now.Sub(p.CreatedAt), now.Sub(p.Charge.ClosedAt)
	switch unanswered, pending := p.refund(Refund.Unanswered), p.refund(Refund.pending); {
	case unanswered != nil:
		return after(now.Sub(unanswered.CreatedAt)/2, lease/16, time.Hour)
	case pending != nil:
		return after(now.Sub(pending.CreatedAt)/4, lease, time.Hour)
	case p.AwaitsMoney() && !now.Before(p.ExpiresAt):
		return after(now.Sub(p.ExpiresAt)/4, lease, time.Hour)
	case p.AwaitsMoney() && !p.Charge.Accepted && age < unresolvedAfter(lease):
		return earlier(after(age/2, lease/16, lease), p.ExpiresAt)
	case p.AwaitsMoney():
		return earlier(after(age/4, lease, maxPollInterval), p.ExpiresAt)
	case p.LeftOpen && now.Before(p.ExpiresAt):
		return after(closedFor/2, lease/4, maxPollInterval)
	case len(p.Movements) == 0 && closedFor < lateWatch:
		return after(closedFor, lease, lateWatch/4)
	}
	return time.Time{}
}

// Urgent reports whether an outcome is unknown. Any other look at the payment only
// checks whether it has moved on, and can wait.
func (p Payment) Urgent() bool {
	withPayer := p.NextAction != nil && p.Charge.CancelledBy == ""
	return p.AwaitsMoney() && !withPayer || p.LeftOpen || p.HasUnansweredRefund()
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
