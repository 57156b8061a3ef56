package httpapi

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/httpapi/wire"
	"github.com/sekali-dev/sekali/internal/payment/processor"
)

// maxWebhookBytes is generous because the merchant's other systems cause events
// too, and a provider may disable an endpoint that keeps refusing them.
const maxWebhookBytes = 1 << 20

// maxWhatsAppBytes is the most that Meta sends.
const maxWhatsAppBytes = 3 << 20

// errWebhookNotStored makes any failure a 503. Midtrans retries a 500 only once.
var errWebhookNotStored = errors.New("the webhook was not stored")

func (s *server) receiveWebhook(c *call) error {
	arrival, err := s.Enrollments.Payments.ReceiveWebhook(c.ctx, c.Param("provider"), c.Request().Header, c.body)
	s.countWebhook(c.Param("provider"), arrival, err)
	if err != nil {
		return webhookError(err)
	}
	return c.reply(http.StatusOK, wire.WebhookReceipt{Duplicate: arrival == processor.Duplicate})
}

func (s *server) receiveWhatsApp(c *call) error {
	if err := s.WhatsApp.ReceiveWebhook(c.ctx, c.Request().Header, c.body); err != nil {
		return webhookError(err)
	}
	return c.NoContent(http.StatusOK)
}

func (s *server) verifyWhatsApp(c *call) error {
	challenge, err := s.WhatsApp.VerifyWebhook(c.query.Get("hub.mode"), c.query.Get("hub.verify_token"), c.query.Get("hub.challenge"))
	if err != nil {
		return err
	}
	return c.String(http.StatusOK, challenge)
}

func webhookError(err error) error {
	if fault.CodeOf(err) != "" {
		return err
	}
	return fmt.Errorf("%w: %w", errWebhookNotStored, err)
}
