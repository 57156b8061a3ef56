package httpapi

import (
	"net/http"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/outbox/whatsapp"
)

func (s *server) sendNotification(c *call) error {
	var body wire.NotificationRequest
	sender, err := c.bindKeyed(&body)
	if err != nil {
		return err
	}
	phone, err := whatsapp.NormalizePhone("phone", body.Phone)
	if err != nil {
		return err
	}
	request := whatsapp.SendRequest{
		Caller: sender, Phone: phone, Template: body.Template, Language: body.Language,
		Parameters: body.Parameters, NamedParameters: body.NamedParameters,
	}
	return once(s, c, request, s.WhatsApp.Send, func(m outbox.Message) error {
		if m.Status == outbox.Queued || m.Status == outbox.Unknown {
			return c.accepted(notificationPath(m.ID), wireNotification(m))
		}
		return c.answerNotification(m)
	})
}

func notificationPath(id string) string { return "/api/notifications/" + id }

func (s *server) getNotification(c *call) error {
	found, err := s.Outbox.Get(c.ctx, c.id())
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wireNotification(found))
}

func (s *server) listNotifications(c *call) error {
	request, err := c.page()
	if err != nil {
		return err
	}
	filter, err := notificationFilter(c)
	if err != nil {
		return err
	}
	page, err := s.Outbox.List(c.ctx, filter, request)
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, wire.NotificationList{Data: wireList(page.Items, wireNotification), NextCursor: orNull(page.NextCursor)})
}

func notificationFilter(c *call) (filter outbox.Filter, err error) {
	if filter.Channel, err = c.oneOf("channel", outbox.ChannelWhatsApp, outbox.ChannelEvent); err != nil {
		return filter, err
	}
	filter.Status, err = c.oneOf("status", outbox.Queued, outbox.Unknown, outbox.Sent, outbox.Delivered, outbox.Read, outbox.Failed)
	if err != nil {
		return filter, err
	}
	filter.EnrollmentID = enrollment.NormalizeID(c.query.Get("enrollment_id"))
	filter.NeedsAttention, err = c.isTrue("needs_attention")
	return filter, err
}

func wireNotification(m outbox.Message) wire.Notification {
	return wire.Notification{
		ID:             m.ID,
		Channel:        m.Channel,
		Status:         m.Status,
		Phone:          m.Phone,
		Template:       m.Template,
		EventType:      m.EventType,
		EnrollmentID:   m.EnrollmentID,
		FailureReason:  m.FailureReason,
		Attempts:       m.Attempts,
		NeedsAttention: m.Flags().NeedPerson(),
		CreatedAt:      wireTime(m.CreatedAt),
		History:        wireList(m.History, wireEvent),
	}
}
