// Package events tells the business's learning platform what happened.
//
// An event is sent at least once. Its id and body never change, so the receiver can
// drop repeats.
package events

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/outbox"
)

// The types of event.
const (
	AccessBegan     = "access.began"
	AccessEnded     = "access.ended"
	AccessExpiring  = "access.expiring"
	RefundCompleted = "refund.completed"
)

// retryPolicy outlasts a platform that is down for a weekend.
var retryPolicy = outbox.RetryPolicy{ShortestWait: outbox.ShortestRetry, LongestWait: 6 * time.Hour, GiveUpAfter: 72 * time.Hour}

// Sender writes and sends the events.
type Sender struct {
	channel *outbox.Channel
	// platform is nil when events are off.
	platform *platform

	mu sync.Mutex
	// pace holds every event back while the platform asks for a pause.
	pace *gateway.Budget
	// redeliveryID names the latest redelivery that this instance has seen.
	redeliveryID string
}

// New checks the settings. With none, events are off.
func New(box *outbox.Outbox, cfg Config) (*Sender, error) {
	platform, err := newPlatform(cfg)
	if err != nil {
		return nil, err
	}
	channel := box.Open(outbox.ChannelEvent, platform != nil)
	return &Sender{channel: channel, platform: platform, pace: gateway.NewBudget(0, channel.Now)}, nil
}

// Data is what an event is about.
type Data struct {
	EnrollmentID string      `json:"enrollment_id"`
	LearnerID    string      `json:"learner_id"`
	Email        string      `json:"email,omitempty"`
	CourseID     string      `json:"course_id"`
	BundleID     string      `json:"bundle_id,omitempty"`
	AccessUntil  time.Time   `json:"access_until,omitzero"`
	RefundID     string      `json:"refund_id,omitempty"`
	Amount       money.Money `json:"-"`
}

type eventBody struct {
	Type      string `json:"type"`
	Timestamp string `json:"timestamp"`
	Data      struct {
		Data
		AmountCents *int64 `json:"amount_cents,omitempty"`
		Currency    string `json:"currency,omitempty"`
	} `json:"data"`
}

// Message returns the event, if events are on, for the outbox to store.
func (s *Sender) Message(kind string, data Data) []outbox.Message {
	if s.platform == nil {
		return nil
	}
	m := s.channel.NewMessage()
	body := eventBody{Type: kind, Timestamp: m.CreatedAt.UTC().Format(time.RFC3339)}
	body.Data.Data = data
	if data.Amount.Currency != "" {
		body.Data.AmountCents, body.Data.Currency = &data.Amount.Cents, data.Amount.Currency
	}
	// Strings, integers and times up to the year 9999 always encode.
	text, _ := json.Marshal(body)
	m.EventType, m.EnrollmentID, m.Body = kind, data.EnrollmentID, string(text)
	return []outbox.Message{m}
}

// RunOnce takes a redelivery one step further and sends the events that are due. It
// returns how many messages it met.
func (s *Sender) RunOnce(ctx context.Context) (int, error) {
	if s.platform == nil {
		return 0, nil
	}
	redelivery, err := s.channel.LatestRedelivery(ctx)
	if err != nil {
		return 0, err
	}
	passed, requeueErr := s.channel.ContinueRedelivery(ctx, redelivery)
	sent, sendErr := s.channel.SendDue(ctx, s.paceSince(redelivery).Urgent(), s.send)
	return passed + sent, errors.Join(requeueErr, sendErr)
}

// paceSince forgets a pause that is older than the redelivery, by which somebody has
// said that the platform is back.
func (s *Sender) paceSince(r outbox.Redelivery) *gateway.Budget {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.ID > s.redeliveryID {
		s.redeliveryID, s.pace = r.ID, gateway.NewBudget(0, s.channel.Now)
	}
	return s.pace
}

// send writes nothing before the call, since sending an event twice is harmless.
func (s *Sender) send(ctx context.Context, h *outbox.Hold) error {
	call, cancel, err := h.Call(ctx)
	if err != nil {
		return err
	}
	defer cancel()
	m := h.Record
	m.AttemptedAt = s.channel.Now()
	answer := s.platform.post(call, m)
	if answer.reason == "" {
		attempt := bson.M{"attempts": m.Attempts + 1, "attempted_at": m.AttemptedAt}
		return s.channel.Write(ctx, s.channel.Advance(m.Filter(), outbox.Delivered, "", attempt))
	}
	if err := s.channel.CountAttempt(ctx, h, outbox.Queued); err != nil {
		return err
	}
	if answer.gone {
		s.channel.Warn(ctx, "notification refused", h.Record, answer.reason)
		return s.channel.Fail(ctx, h, answer.reason)
	}
	asked := retryPolicy
	asked.ShortestWait = calendar.Spacing(answer.wait, asked.ShortestWait, asked.LongestWait)
	return s.channel.Retry(ctx, h, asked, answer.reason)
}
