package audit

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/notify"
)

// overdueAfter is far more than a running worker needs to take up due work, or to
// flag what it cannot finish.
const overdueAfter = time.Hour

var isDue = bson.M{"lease.due_at": bson.M{"$exists": true}}

// judgeWait reports unfinished work that no worker is coming for, or that is long
// past its deadline. A zero deadline is none.
func (a *auditor) judgeWait(kind, subject string, lease mongodb.Lease, deadline time.Time) {
	const expected = "a worker on its way or a flag"
	switch longAgo := a.Now().Add(-overdueAfter); {
	case lease.DueAt.IsZero():
		a.report(kind, subject, expected, "no worker due")
	case lease.DueAt.Before(longAgo):
		a.report(kind, subject, expected, "a worker due since "+lease.DueAt.UTC().Format(time.RFC3339))
	case !deadline.IsZero() && deadline.Before(longAgo):
		a.report(kind, subject, expected, "no answer since "+deadline.UTC().Format(time.RFC3339))
	}
}

func (a *auditor) judgePending(e record) {
	pending := e.Status == enrollment.Pending
	if pending && len(e.Movements) == 0 && !e.flagged(enrollment.Unresolved) {
		a.judgeWait("stuck_payment", e.subject(), e.Lease, e.ExpiresAt)
	}
	for _, r := range e.Refunds {
		if r.Status != gateway.RefundPending {
			continue
		}
		pending = true
		// A refund that the provider has acknowledged may take weeks.
		var deadline time.Time
		if r.ProviderID == "" {
			deadline = r.CreatedAt
		}
		if !e.flagged(enrollment.RefundUnresolved) {
			a.judgeWait("stuck_refund", fmt.Sprintf("%s refund=%q", e.subject(), r.ID), e.Lease, deadline)
		}
	}
	if pending {
		a.count(&a.counts.Pending)
	}
}

func (a *auditor) checkWebhooks(ctx context.Context) error {
	type webhook struct {
		ID           string        `bson:"_id"`
		EnrollmentID string        `bson:"enrollment_id"`
		Lease        mongodb.Lease `bson:"lease"`
	}
	return stream(ctx, a, a.DB.Collection(enrollment.WebhooksCollection), where(isDue), func(w webhook) error {
		a.judgeWait("stuck_webhook", fmt.Sprintf("enrollment=%q webhook=%q", w.EnrollmentID, w.ID), w.Lease, time.Time{})
		return nil
	})
}

func (a *auditor) checkMessages(ctx context.Context) error {
	open := op("$or", bson.M{"status": op("$in", notify.Queued, notify.Unknown)}, bson.M{"needs_attention": true})
	return stream(ctx, a, a.DB.Collection(notify.Collection), where(open), func(m notify.Message) error {
		if m.NeedsAttention {
			a.count(&a.counts.FlaggedMessages)
		} else {
			a.judgeWait("stuck_message", fmt.Sprintf("message=%q", m.ID), m.Lease, time.Time{})
		}
		return nil
	})
}
