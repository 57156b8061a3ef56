package outbox

import (
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Collection holds the outbox.
const Collection = "outbox"

// retention is how long a delivered event or a finished receipt stays.
const retention = 30 * 24 * time.Hour

// Indexes serve Collection.
var Indexes = []mongodb.Index{
	{
		Collection: Collection, Name: "due", Keys: []string{"channel", "lease.due_at"},
		Partial: lease.Scheduled,
	},
	{Collection: Collection, Name: "channel", Keys: []string{"channel", "_id"}},
	{Collection: Collection, Name: "status", Keys: []string{"status", "_id"}},
	{Collection: Collection, Name: "attention", Keys: []string{"needs_attention", "_id"}, Partial: bson.M{"needs_attention": true}},
	// A key replays its message for ever, so only the others expire.
	{Collection: Collection, Name: "expiry", Keys: []string{"expires_at"}, Expires: true, Partial: bson.M{"keyed": false}},
}

// SearchIndexes let support find an enrollment's messages.
var SearchIndexes = []mongodb.Index{{Collection: Collection, Name: "enrollment", Keys: []string{"enrollment_id", "_id"}}}

// ConsoleIndexes serve Flagged, and find WhatsApp's messages of a status among the many
// events that have it too. An event that is delivered is in neither.
var ConsoleIndexes = []mongodb.Index{
	{Collection: Collection, Name: "flag_time", Keys: []string{"attempted_at", "_id"}, Partial: bson.M{"needs_attention": true}},
	{Collection: Collection, Name: "whatsapp_status", Keys: []string{"channel", "status", "_id"}, Partial: bson.M{"channel": ChannelWhatsApp}},
}

// The channels, each of which has a sender of its own.
const (
	ChannelEvent    = "event"
	ChannelWhatsApp = "whatsapp"
)

// The statuses. An event is only ever queued, delivered or failed.
const (
	Queued = "queued"
	// Unknown is stored before the call to WhatsApp, and stays until an answer does.
	Unknown   = "unknown"
	Sent      = "sent"
	Failed    = "failed"
	Delivered = "delivered"
	Read      = "read"
)

// progress orders the statuses. Keeping the furthest one makes the order and the
// number of reports irrelevant. A sent message can still fail, but word that it
// arrived outranks word that it did not.
var progress = []string{Queued, Unknown, Sent, Failed, Delivered, Read}

// Message is one event or one WhatsApp message.
type Message struct {
	ID           string `bson:"_id"`
	Channel      string `bson:"channel"`
	Status       string `bson:"status"`
	EnrollmentID string `bson:"enrollment_id,omitempty"`
	// Keyed says that a user asked for the message under an idempotency key.
	Keyed bool `bson:"keyed"`

	EventType string `bson:"event_type,omitempty"`
	// Body is stored as it is sent, so that no release can change it between attempts.
	Body string `bson:"body,omitempty"`

	// Phone and Parameters are empty once they have been erased.
	Phone      string   `bson:"phone,omitempty"`
	Template   string   `bson:"template,omitempty"`
	Language   string   `bson:"language,omitempty"`
	Parameters []string `bson:"parameters,omitempty"`
	// ParameterNames has a name for each parameter, unless the template numbers them.
	ParameterNames []string `bson:"parameter_names,omitempty"`

	Attempts    int       `bson:"attempts"`
	AttemptedAt time.Time `bson:"attempted_at,omitempty"`
	// FailureReason is a code of ours, never the other side's words, which may
	// quote a phone number or a secret.
	FailureReason  string      `bson:"failure_reason,omitempty"`
	NeedsAttention bool        `bson:"needs_attention"`
	CreatedAt      time.Time   `bson:"created_at"`
	Lease          lease.Lease `bson:"lease"`

	// RequeuedAt is when staff last had an event sent again.
	RequeuedAt time.Time   `bson:"requeued_at,omitempty"`
	History    history.Log `bson:"history,omitempty"`
}

// Filter matches the message.
func (m Message) Filter() bson.M { return bson.M{"_id": m.ID} }

// CurrentLease is the lease as this version of the message has it.
func (m Message) CurrentLease() lease.Lease { return m.Lease }

// Flags has one flag if the message needs a person. Its reason is the status, Failed
// or Unknown, and its time that of the last attempt.
func (m Message) Flags() (flags history.Flags) {
	if m.NeedsAttention {
		flags.Raise(history.Reason(m.Status), m.AttemptedAt)
	}
	return flags
}

func (o *Outbox) newMessage(channel string) Message {
	now := o.cfg.Now()
	return Message{ID: mongodb.NewID(), Channel: channel, Status: Queued, CreatedAt: now, Lease: lease.Lease{DueAt: now}}
}

// Get returns one message.
func (o *Outbox) Get(ctx context.Context, id string) (Message, error) {
	m, found, err := mongodb.FindSurely[Message](ctx, o.messages, bson.M{"_id": id})
	if err == nil && !found {
		err = fault.New(fault.NotFound, "There is no such notification.")
	}
	return m, err
}

// Filter narrows a list. Its zero value matches every message.
type Filter struct {
	Channel, Status, EnrollmentID string
	NeedsAttention                bool
}

// List returns a page of messages, newest first.
func (o *Outbox) List(ctx context.Context, f Filter, page mongodb.PageRequest) (mongodb.Page[Message], error) {
	filter := bson.M{}
	if f.Channel != "" {
		filter["channel"] = f.Channel
	}
	if f.Status != "" {
		filter["status"] = f.Status
	}
	if f.Channel == ChannelEvent && slices.Contains([]string{Unknown, Sent, Read}, f.Status) {
		// No event has these, and finding that out would read every message that does.
		filter["status"] = bson.M{"$in": bson.A{}}
	}
	if f.EnrollmentID != "" {
		filter["enrollment_id"] = f.EnrollmentID
	}
	if f.NeedsAttention {
		filter["needs_attention"] = true
	}
	return o.page(ctx, filter, page)
}

func (o *Outbox) page(ctx context.Context, filter bson.M, page mongodb.PageRequest) (mongodb.Page[Message], error) {
	return mongodb.FindPage(ctx, o.messages, filter, mongodb.NewestFirst, page, func(m Message) string { return m.ID })
}
