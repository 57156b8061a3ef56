package whatsapp

import (
	"context"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/outbox"
)

// statusUpdate is a webhook's word on one attempt at a message.
type statusUpdate struct {
	id      string
	attempt int
	outcome
}

// retriable matches a message that the update's refusal may queue again. One that
// staff have dealt with stays as it is: its copy may have gone out already.
func (u statusUpdate) retriable() bson.M {
	filter := standing(u.id, u.attempt)
	filter["status"] = bson.M{"$in": bson.A{outbox.Unknown, outbox.Sent}}
	filter["history.what"] = bson.M{"$nin": bson.A{outbox.Redelivered, outbox.Resolved}}
	return filter
}

// requeueRefused returns the writes that queue again the messages whose refusal
// may pass, as it would if it had come in the reply.
func (s *Sender) requeueRefused(ctx context.Context, updates []statusUpdate) (writes []mongo.WriteModel, err error) {
	refusals := map[string]statusUpdate{}
	for _, u := range updates {
		if u.status == outbox.Queued && u.attempt > refusals[u.id].attempt {
			refusals[u.id] = u
		}
	}
	if len(refusals) == 0 {
		return nil, nil
	}
	messages, err := s.channel.Find(ctx, slices.Collect(maps.Keys(refusals)))
	for _, m := range messages {
		u := refusals[m.ID]
		if m.Attempts != u.attempt || m.Status != outbox.Unknown && m.Status != outbox.Sent {
			continue
		}
		s.logSetup(ctx, m, u.outcome)
		if due, again := s.channel.NextAttempt(ctx, m, retryPolicy, u.reason); again {
			writes = append(writes, mongo.NewUpdateOneModel().SetFilter(u.retriable()).SetUpdate(bson.M{
				"$set":   bson.M{"status": outbox.Queued, "failure_reason": u.reason, "needs_attention": false, "lease": lease.Lease{DueAt: due}},
				"$unset": bson.M{"expires_at": ""},
			}))
		}
	}
	return writes, err
}

func (s *Sender) settle(u statusUpdate) mongo.WriteModel {
	switch u.status {
	case outbox.Delivered, outbox.Read:
		// Word that any attempt arrived stops every later one.
		return s.channel.Advance(bson.M{"_id": u.id, "channel": outbox.ChannelWhatsApp}, u.status, "")
	case outbox.Sent:
		return s.channel.Advance(standing(u.id, u.attempt), outbox.Sent, "")
	}
	return s.channel.Advance(standing(u.id, u.attempt), outbox.Failed, u.reason)
}
