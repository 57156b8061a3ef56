package outbox

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Channel is one sender's part of the outbox. Channels share no slot and no queue,
// so a platform that hangs delays no receipt.
type Channel struct {
	*Outbox
	Leases *lease.Leases[Message]
	name   string
}

// Hold is a sender's lease on one message.
type Hold = lease.Hold[Message]

// Open returns the channel of that name. One that is not on keeps its messages,
// but staff cannot have them sent again.
func (o *Outbox) Open(name string, on bool) *Channel {
	o.on[name] = on
	return &Channel{o, lease.On[Message](o.messages, name, o.cfg), name}
}

// Now is the instance's time.
func (c *Channel) Now() time.Time { return c.cfg.Now() }

// DB is the one that the outbox is in.
func (c *Channel) DB() *mongodb.DB { return c.db }

// Logger is the instance's.
func (c *Channel) Logger() *slog.Logger { return c.cfg.Logger }

// NewMessage returns a message that is due now, for Add to store.
func (c *Channel) NewMessage() Message { return c.newMessage(c.name) }

// Find returns the messages, of those ids, that exist.
func (c *Channel) Find(ctx context.Context, ids []string) ([]Message, error) {
	return mongodb.FindAll[Message](ctx, c.messages, bson.M{"_id": bson.M{"$in": ids}})
}

// SendDue gives the channel's due messages to send, and returns how many there were.
func (c *Channel) SendDue(ctx context.Context, gate lease.Gate, send lease.Job[Message]) (int, error) {
	if !c.on[c.name] {
		return 0, nil
	}
	return c.Leases.RunDue(ctx, lease.Queue{Only: bson.M{"channel": c.name}, Gate: gate}, send)
}

// CountAttempt also stores the status that the attempt starts in, and renews the
// lease for it. It returns lease.ErrLost unless the message is still queued.
func (c *Channel) CountAttempt(ctx context.Context, h *Hold, status string) error {
	attempt := bson.M{"status": status, "attempted_at": c.Now(), "attempts": h.Record.Attempts + 1}
	return h.Renew(ctx, bson.M{"status": Queued}, attempt)
}

// Advance is the write that moves a message to a status that leaves a sender
// nothing to do, unless it is already that far. Whoever learns such a status
// records it, and so ends any lease.
func (c *Channel) Advance(filter bson.M, status, reason string, also ...bson.M) mongo.WriteModel {
	behind := bson.M{"status": bson.M{"$in": progress[:slices.Index(progress, status)]}}
	set := bson.M{"status": status, "failure_reason": reason, "needs_attention": status == Failed, "lease": lease.Lease{}}
	for _, fields := range also {
		maps.Copy(set, fields)
	}
	update := bson.M{"$set": set}
	if status == Failed {
		update["$unset"] = bson.M{"expires_at": ""}
	} else {
		set["expires_at"] = c.Now().Add(retention)
	}
	return mongo.NewUpdateOneModel().SetFilter(bson.M{"$and": bson.A{filter, behind}}).SetUpdate(update)
}

// Write makes writes to messages, in order.
func (c *Channel) Write(ctx context.Context, writes ...mongo.WriteModel) error {
	if len(writes) == 0 {
		return nil
	}
	if _, err := c.messages.BulkWrite(ctx, writes); err != nil {
		return fmt.Errorf("record a status in the outbox: %w", err)
	}
	return nil
}
