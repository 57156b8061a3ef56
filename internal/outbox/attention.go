package outbox

import (
	"context"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// maxNotes is how much of a message's history is kept.
const maxNotes = 50

// The notes on a message that staff had sent again, or gave up.
const (
	Redelivered = "redelivered"
	Resolved    = "resolved"
)

// Flagged returns up to limit messages that need a person, by the time of their flag,
// and how many there are. The total stops at mongodb.MaxQueueCount.
func (o *Outbox) Flagged(ctx context.Context, limit int) (oldest []Message, total int64, err error) {
	return mongodb.FindHead[Message](ctx, o.messages, bson.M{"needs_attention": true}, limit, "attempted_at", "_id")
}

// StaffRequest is support's intent to act on a message.
type StaffRequest struct {
	idempotency.Caller
	MessageID, Reason string
}

// ResolveRequest gives a message up.
type ResolveRequest StaffRequest

// Fingerprint tells this intent from any other under the same key.
func (r ResolveRequest) Fingerprint() string {
	return idempotency.Fingerprint("resolve notification", r.MessageID, r.Reason)
}

// RedeliverRequest sends a message again.
type RedeliverRequest StaffRequest

// Fingerprint tells this intent from any other under the same key.
func (r RedeliverRequest) Fingerprint() string {
	return idempotency.Fingerprint("redeliver", r.MessageID, r.Reason)
}

// Resolve takes a message off the list of what needs a person.
func (o *Outbox) Resolve(ctx context.Context, r ResolveRequest) (m Message, replayed bool, err error) {
	_, replayed, err = idempotency.Once(ctx, o.db, r.Caller, r.Fingerprint(), func(ctx context.Context, _ string) error {
		if _, err := o.Get(ctx, r.MessageID); err != nil {
			return err
		}
		return o.dismiss(ctx, StaffRequest(r), Resolved)
	})
	if err == nil {
		m, err = o.Get(ctx, r.MessageID)
	}
	return m, replayed, err
}

// Redeliver queues a message once more for each user and key, and returns what it
// queued. An event keeps its id, by which the receiver drops repeats. A WhatsApp
// message is copied, so that a late status of the first send is not taken for the second's.
func (o *Outbox) Redeliver(ctx context.Context, r RedeliverRequest) (m Message, replayed bool, err error) {
	id, replayed, err := idempotency.Once(ctx, o.db, r.Caller, r.Fingerprint(), func(ctx context.Context, id string) error {
		switch m, err := o.Get(ctx, r.MessageID); {
		case err != nil:
			return err
		case m.Channel == ChannelEvent:
			return o.requeueEvent(ctx, StaffRequest(r))
		default:
			return o.queueCopy(ctx, StaffRequest(r), m, id)
		}
	})
	if err == nil {
		m, err = o.Get(ctx, r.MessageID)
	}
	if err == nil && m.Channel == ChannelWhatsApp {
		m, err = o.Get(ctx, id)
	}
	return m, replayed, err
}

func (o *Outbox) requeueEvent(ctx context.Context, r StaffRequest) error {
	if !o.on[ChannelEvent] {
		return ErrOff(ChannelEvent)
	}
	now := o.cfg.Now()
	return o.act(ctx, r, Redelivered, bson.M{"status": bson.M{"$ne": Queued}}, "This event is still queued.", bson.M{
		"$set":   bson.M{"status": Queued, "needs_attention": false, "keyed": true, "requeued_at": now, "lease": lease.Lease{DueAt: now}},
		"$unset": bson.M{"expires_at": "", "failure_reason": ""},
	})
}

func (o *Outbox) queueCopy(ctx context.Context, r StaffRequest, m Message, id string) error {
	if !o.on[ChannelWhatsApp] {
		return ErrOff(ChannelWhatsApp)
	}
	// A late failure puts the message before staff again, though it has its copy.
	if m.History.Has(Redelivered) {
		return fault.New(fault.NotApplicable, "This message has already been redelivered. Resolve it, and follow its copy.")
	}
	// Dismissing it is also what keeps two people from each sending a copy.
	if err := o.dismiss(ctx, r, Redelivered); err != nil {
		return err
	}
	again := o.newMessage(ChannelWhatsApp)
	again.ID, again.Keyed, again.EnrollmentID = id, true, m.EnrollmentID
	again.Phone, again.Template, again.Language, again.Parameters = m.Phone, m.Template, m.Language, m.Parameters
	again.ParameterNames = m.ParameterNames
	again.History.Note(history.Stamp{Time: again.CreatedAt, By: r.Owner}, "copied", m.ID)
	return o.Add(ctx, []Message{again})
}

func (o *Outbox) dismiss(ctx context.Context, r StaffRequest, what string) error {
	return o.act(ctx, r, what, bson.M{"needs_attention": true}, "This notification does not need attention.", bson.M{
		"$set": bson.M{"needs_attention": false, "keyed": true},
	})
}

// act updates a message that meets the condition, and notes who did so and why.
// The update marks it as keyed, or it would expire with that note and the key's answer.
func (o *Outbox) act(ctx context.Context, r StaffRequest, what string, condition bson.M, refusal string, update bson.M) error {
	condition["_id"] = r.MessageID
	event := history.Stamp{Time: o.cfg.Now(), By: r.Owner}.Event(what, r.Reason)
	update["$push"] = bson.M{"history": bson.M{"$each": history.Log{event}, "$slice": -maxNotes}}
	_, found, err := mongodb.Modify[struct{}](ctx, o.messages, condition, update)
	if err == nil && !found {
		err = fault.New(fault.NotApplicable, "%s", refusal)
	}
	return err
}
