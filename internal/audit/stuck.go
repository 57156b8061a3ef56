package audit

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/payment/processor"
)

// overdueAfter is far more than a running worker needs to take up due work, or to
// flag what it cannot finish.
const overdueAfter = time.Hour

// judgeWait reports unfinished work that no worker is coming for, or that is long
// past its deadline. A zero deadline is none.
func (a *auditor) judgeWait(kind, subject string, l lease.Lease, deadline time.Time) {
	const expected = "a worker on its way or a flag"
	switch longAgo := a.Now().Add(-overdueAfter); {
	case l.DueAt.IsZero():
		a.report(kind, subject, expected, "no worker due")
	case l.DueAt.Before(longAgo):
		a.report(kind, subject, expected, "a worker due since "+l.DueAt.UTC().Format(time.RFC3339))
	case !deadline.IsZero() && deadline.Before(longAgo):
		a.report(kind, subject, expected, "no answer since "+deadline.UTC().Format(time.RFC3339))
	}
}

func (a *auditor) judgePending(e record) {
	pending := e.Status == payment.Pending
	if pending && len(e.Movements) == 0 && !e.Flags.Has(payment.Unresolved) {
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
		if !e.Flags.Has(payment.RefundUnresolved) {
			a.judgeWait("stuck_refund", fmt.Sprintf("%s refund=%q", e.subject(), r.ID), e.Lease, deadline)
		}
	}
	if pending {
		a.count(&a.counts.Pending)
	}
}

func (a *auditor) checkWebhooks(ctx context.Context) error {
	type webhook struct {
		ID           string      `bson:"_id"`
		EnrollmentID string      `bson:"enrollment_id"`
		Lease        lease.Lease `bson:"lease"`
	}
	return stream(ctx, a, a.DB.Collection(processor.WebhooksCollection), where(lease.Scheduled), func(w webhook) error {
		a.judgeWait("stuck_webhook", fmt.Sprintf("enrollment=%q webhook=%q", w.EnrollmentID, w.ID), w.Lease, time.Time{})
		return nil
	})
}

func (a *auditor) checkMessages(ctx context.Context) error {
	open := op("$or", bson.M{"status": op("$in", outbox.Queued, outbox.Unknown)}, bson.M{"needs_attention": true})
	return stream(ctx, a, a.DB.Collection(outbox.Collection), where(open), func(m outbox.Message) error {
		switch {
		case m.Flags().NeedPerson():
			a.count(&a.counts.FlaggedMessages)
		case m.Status == outbox.Unknown && (m.History.Has(outbox.Resolved) || m.History.Has(outbox.Redelivered)):
			// Staff have given it up or copied it, so nobody waits for its answer.
		default:
			a.judgeWait("stuck_message", fmt.Sprintf("message=%q", m.ID), m.Lease, time.Time{})
		}
		return nil
	})
}
