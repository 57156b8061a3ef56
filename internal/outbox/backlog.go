package outbox

import (
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Backlogs describe what waits to be sent, and what waits for a person.
func (o *Outbox) Backlogs() []mongodb.Backlog {
	return []mongodb.Backlog{
		{Kind: "outbox", Collection: o.messages, Match: bson.M{"status": Queued}, OrderedBy: "status", Since: "$created_at"},
		{Kind: "flagged_notifications", Collection: o.messages, Match: bson.M{"needs_attention": true}, OrderedBy: "attention", Since: "$created_at"},
	}
}
