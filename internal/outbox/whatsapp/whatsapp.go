// Package whatsapp sends receipts and support's messages through the Cloud API.
//
// A message is billed and cannot be deduplicated, so it is sent at most once: it is
// stored as unknown before the call, and only proof that nothing went out queues it
// again. One whose phone has been erased is not sent.
package whatsapp

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/outbox"
)

const (
	// statusWait is how long an unknown send waits for its webhook before staff see it.
	statusWait = 15 * time.Minute
	// maxTitleLength leaves most of a receipt's length to the template.
	maxTitleLength = 200
)

var retryPolicy = outbox.RetryPolicy{ShortestWait: outbox.ShortestRetry, LongestWait: time.Hour, GiveUpAfter: 24 * time.Hour}

// Sender writes and sends the messages, and hears what became of them.
type Sender struct {
	channel *outbox.Channel
	// api is nil when WhatsApp is off.
	api *cloudAPI
}

// New checks the settings. With none, WhatsApp is off.
func New(box *outbox.Outbox, cfg Config) (*Sender, error) {
	api, err := newCloudAPI(cfg)
	if err != nil {
		return nil, err
	}
	return &Sender{channel: box.Open(outbox.ChannelWhatsApp, api != nil), api: api}, nil
}

// Receipt is word of a payment, for a learner who opted in.
type Receipt struct {
	EnrollmentID, Phone, CourseTitle string
	Amount                           money.Money
}

// Receipt returns the message, if there is a phone and receipts are on, for the outbox to store.
func (s *Sender) Receipt(r Receipt) []outbox.Message {
	if s.api == nil || s.api.ReceiptTemplate == "" || r.Phone == "" {
		return nil
	}
	m := s.channel.NewMessage()
	m.EnrollmentID, m.Phone = r.EnrollmentID, r.Phone
	m.Template, m.Language = s.api.ReceiptTemplate, s.api.Language
	m.Parameters = []string{fitTitle(r.CourseTitle), flatten(r.Amount.String()), r.EnrollmentID}
	m.ParameterNames = s.api.receiptNames
	return []outbox.Message{m}
}

// RunOnce attends to the messages that are due, and returns how many there were.
func (s *Sender) RunOnce(ctx context.Context) (int, error) {
	return s.channel.SendDue(ctx, nil, func(ctx context.Context, h *outbox.Hold) error {
		if h.Record.Status == outbox.Unknown {
			return s.awaitStatus(ctx, h)
		}
		return s.sendTemplate(ctx, h)
	})
}

// sendTemplate stores the message as unknown and only then calls, so that a crash
// at any later point leaves a message that nobody will send again.
func (s *Sender) sendTemplate(ctx context.Context, h *outbox.Hold) error {
	if err := s.channel.CountAttempt(ctx, h, outbox.Unknown); err != nil {
		return err
	}
	call, cancel, err := h.Call(ctx)
	if err != nil {
		return err
	}
	defer cancel()
	m := h.Record
	// Counting the attempt read the message again, so this sees any erasure before it.
	if m.Phone == "" {
		return s.channel.Write(ctx, s.channel.Advance(h.Filter(), outbox.Failed, "erased", bson.M{"needs_attention": false}))
	}
	result := s.api.send(call, m)
	switch result.status {
	case outbox.Queued:
		s.logSetup(ctx, m, result)
		return s.channel.Retry(ctx, h, retryPolicy, result.reason)
	case outbox.Unknown:
		s.channel.Warn(ctx, "notification has an unknown outcome", m, result.reason)
		return h.Release(ctx, m.AttemptedAt.Add(statusWait), bson.M{"failure_reason": result.reason})
	case outbox.Failed:
		s.channel.Warn(ctx, "notification refused", m, result.reason)
	}
	return s.channel.Write(ctx, s.channel.Advance(standing(m.ID, m.Attempts), result.status, result.reason))
}

// standing matches a message unless that attempt is known to have sent nothing.
// The reply and the webhooks about one attempt come in any order, and "sent" or a
// second word of the refusal says nothing of the attempt that follows it.
func standing(id string, attempt int) bson.M {
	return bson.M{"_id": id, "channel": outbox.ChannelWhatsApp, "attempts": attempt, "status": bson.M{"$ne": outbox.Queued}}
}

func (s *Sender) logSetup(ctx context.Context, m outbox.Message, result outcome) {
	if result.setup != nil {
		s.channel.Logger().ErrorContext(ctx, "WhatsApp refuses the account's set-up", "notification_id", m.ID, "code", result.setup.Code, "fix", result.setup.Fix)
	}
}

// awaitStatus gives the webhook its time, then hands the message to staff.
func (s *Sender) awaitStatus(ctx context.Context, h *outbox.Hold) error {
	m := h.Record
	if deadline := m.AttemptedAt.Add(statusWait); s.channel.Now().Before(deadline) {
		return h.Release(ctx, deadline, nil)
	}
	s.channel.Warn(ctx, "notification needs attention", m, "no_status")
	return h.Release(ctx, time.Time{}, bson.M{"needs_attention": true})
}
