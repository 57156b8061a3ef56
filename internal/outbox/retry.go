package outbox

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/calendar"
)

// ShortestRetry is the wait after a first failure.
const ShortestRetry = 5 * time.Second

// RetryPolicy is how a channel retries.
type RetryPolicy struct{ ShortestWait, LongestWait, GiveUpAfter time.Duration }

// NextAttempt is when to try a message again, or false once it is too old. Each
// wait is the message's age, so waits double.
func (c *Channel) NextAttempt(ctx context.Context, m Message, p RetryPolicy, reason string) (time.Time, bool) {
	now := c.Now()
	age := min(now.Sub(m.CreatedAt), now.Sub(m.RequeuedAt))
	if age >= p.GiveUpAfter {
		c.Warn(ctx, "notification given up", m, reason)
		return time.Time{}, false
	}
	c.Warn(ctx, "notification will be retried", m, reason)
	return now.Add(calendar.Spacing(age, p.ShortestWait, p.LongestWait)), true
}

// Retry queues a message again, or fails it once it is too old. It changes
// nothing if the lease has passed on or a status has arrived meanwhile.
func (c *Channel) Retry(ctx context.Context, h *Hold, p RetryPolicy, reason string) error {
	due, again := c.NextAttempt(ctx, h.Record, p, reason)
	if !again {
		return c.Fail(ctx, h, reason)
	}
	return h.Release(ctx, due, bson.M{"status": Queued, "failure_reason": reason})
}

// Fail hands a message whose lease is still held to staff.
func (c *Channel) Fail(ctx context.Context, h *Hold, reason string) error {
	return c.Write(ctx, c.Advance(h.Filter(), Failed, reason))
}

// Warn logs what became of an attempt.
func (c *Channel) Warn(ctx context.Context, text string, m Message, reason string) {
	c.Logger().WarnContext(ctx, text, "notification_id", m.ID, "channel", m.Channel, "attempts", m.Attempts, "reason", reason)
}
