// Package outbox keeps what Sekali has to tell the outside world. Its subpackages,
// events and whatsapp, each send one channel.
//
// Invariants:
//   - A message commits with the change that causes it.
//   - Its status only advances, unless it is certain that nothing went out or staff
//     ask for it again.
//   - What is neither delivered nor retried needs a person, unless its phone was erased.
//   - What a message says changes only when its learner's personal data is erased.
//   - No log line or error holds a secret, a phone number or a URL.
package outbox

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// Outbox stores messages.
type Outbox struct {
	db       *mongodb.DB
	cfg      lease.Config
	messages *mongo.Collection
	// on has the channels that have a sender. It is filled while the instance is wired.
	on map[string]bool
}

// New returns an Outbox that has no sender yet.
func New(db *mongodb.DB, cfg lease.Config) *Outbox {
	return &Outbox{db: db, cfg: cfg, messages: db.Collection(Collection), on: map[string]bool{}}
}

// ErrOff is the refusal of a channel that has no settings.
func ErrOff(channel string) error {
	if channel == ChannelEvent {
		return fault.New(fault.NotConfigured, "Events are not set up on this server.")
	}
	return fault.New(fault.NotConfigured, "WhatsApp is not set up on this server.")
}

// Add stores messages in the caller's transaction.
func (o *Outbox) Add(ctx context.Context, messages []Message) error {
	if len(messages) == 0 {
		return nil
	}
	if !mongodb.InTransaction(ctx) {
		return errors.New("a message must commit with the change that causes it")
	}
	if _, err := o.messages.InsertMany(ctx, messages); err != nil {
		return fmt.Errorf("add to the outbox: %w", err)
	}
	return nil
}
