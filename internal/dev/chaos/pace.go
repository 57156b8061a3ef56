package chaos

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/sim/providers"
)

const (
	// maxLag is how overdue the workers' jobs may be before the crowd lets them catch up. A
	// retry waits as long as its record is old, so a long backlog would end in a long idle wait.
	maxLag    = 10 * time.Second
	lagChecks = time.Second
	// maxHold lets the load go on, slowly, past a job that no worker ever takes.
	maxHold = 10 * time.Second
)

// watchLag keeps c.lagging current until ctx ends.
func (c *crowd) watchLag(ctx context.Context) {
	// Each filter starts with its queue's index.
	queues := map[string]bson.M{
		"outbox":      {"channel": bson.M{"$in": bson.A{"event", "whatsapp"}}},
		"webhooks":    {"provider": bson.M{"$in": providers.Names}},
		"enrollments": {"payment.gateway": bson.M{"$in": providers.Names}, "lease.routine": bson.M{"$in": bson.A{nil, true}}},
	}
	for pause(ctx, lagChecks) {
		lagging := false
		for collection, overdue := range queues {
			overdue["lease.due_at"] = bson.M{"$exists": true, "$lt": time.Now().Add(-maxLag)}
			if c.db.Collection(collection).FindOne(ctx, overdue).Err() == nil {
				c.effects.add("seconds that the load waited for "+collection, 1)
				lagging = true
			}
		}
		c.lagging.Store(lagging)
	}
}

func (c *crowd) awaitWorkers(ctx context.Context) {
	for end := time.Now().Add(maxHold); c.lagging.Load() && time.Now().Before(end); {
		if !pause(ctx, lagChecks/4) {
			return
		}
	}
}
