package enrollment

import (
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

// BacklogIndexes find the pending refunds without reading every enrollment that
// the worker is watching.
var BacklogIndexes = []mongodb.Index{
	{Collection: Collection, Name: "by_pending_refund", Keys: []string{"refunds.status"}, Partial: bson.M{"refunds.status": gateway.RefundPending}},
}

// Backlogs describe what is unresolved among the enrollments and the webhooks.
func (s *Service) Backlogs() []mongodb.Backlog {
	pending, exists := bson.M{"payment_status": payment.Pending}, bson.M{"$exists": true}
	// A provider owes an answer to a charge at once, and a final word at the deadline.
	// A payment of the wrong amount has had its answer, and is flagged.
	answerDue := bson.M{"$cond": bson.A{
		bson.M{"$first": "$movements"}, nil,
		bson.M{"$cond": bson.A{"$payment.accepted", "$expires_at", "$created_at"}},
	}}
	refundAsked := bson.M{"$min": bson.M{"$map": bson.M{
		"input": "$refunds",
		"in":    bson.M{"$cond": bson.A{bson.M{"$eq": bson.A{"$$this.status", gateway.RefundPending}}, "$$this.created_at", nil}},
	}}}
	return []mongodb.Backlog{
		{Kind: "payments", Collection: s.enrollments, Match: pending, OrderedBy: statusIndex, Since: "$created_at"},
		{Kind: "unanswered_payments", Collection: s.enrollments, Match: pending, OrderedBy: statusIndex, Since: answerDue},
		{Kind: "refunds", Collection: s.enrollments, Match: bson.M{"refunds.status": gateway.RefundPending, "lease.due_at": exists}, Since: refundAsked},
		{Kind: "flagged_enrollments", Collection: s.enrollments, Match: IsFlagged, Since: bson.M{"$min": "$flags.at"}},
		s.Payments.WebhookBacklog(),
	}
}
