package whatsapp

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/outbox"
)

// maxStatuses is the most updates that Meta puts in one webhook.
const maxStatuses = 1000

// reported maps the statuses of WhatsApp to ours.
var reported = map[string]string{"sent": outbox.Sent, "failed": outbox.Failed, "delivered": outbox.Delivered, "read": outbox.Read, "played": outbox.Read}

type statusReport struct {
	Status       string     `json:"status"`
	CallbackData string     `json:"biz_opaque_callback_data"`
	Errors       []apiError `json:"errors"`
}

// callbackData names one attempt at a message. WhatsApp echoes it in every status,
// which finds the message even if the reply to the send never came.
func callbackData(m outbox.Message) string { return fmt.Sprint(m.ID, ":", m.Attempts) }

// VerifyWebhook answers the handshake with which Meta checks a webhook's URL.
func (s *Sender) VerifyWebhook(mode, token, challenge string) (string, error) {
	if s.api == nil {
		return "", errNoWebhook()
	}
	if mode != "subscribe" || !hmac.Equal([]byte(token), []byte(s.api.VerifyToken)) {
		return "", fault.New(fault.Forbidden, "The handshake needs hub.mode=subscribe and this server's verify token.")
	}
	return challenge, nil
}

// ReceiveWebhook records the statuses in a webhook, given its body as it arrived.
// It passes over whatever is not about a message of ours: other software may
// share the number.
func (s *Sender) ReceiveWebhook(ctx context.Context, header http.Header, body []byte) error {
	if s.api == nil {
		return errNoWebhook()
	}
	mac := hmac.New(sha256.New, []byte(s.api.AppSecret))
	mac.Write(body)
	if !hmac.Equal([]byte(header.Get("X-Hub-Signature-256")), []byte("sha256="+hex.EncodeToString(mac.Sum(nil)))) {
		return fault.New(fault.InvalidSignature, "X-Hub-Signature-256 does not match the body and the app secret.")
	}
	reports, err := parseStatuses(body)
	if err != nil {
		return err
	}
	var updates []statusUpdate
	for _, report := range reports {
		if update, ours := report.read(); ours {
			updates = append(updates, update)
		}
	}
	writes, err := s.requeueRefused(ctx, updates)
	if err != nil {
		return err
	}
	// The writes are made in order, so a refusal fails only a message that it did not queue again.
	for _, update := range updates {
		writes = append(writes, s.settle(update))
	}
	return s.channel.Write(ctx, writes...)
}

func parseStatuses(body []byte) (reports []statusReport, err error) {
	var webhook struct {
		Entry []struct {
			Changes []struct {
				Value struct {
					Statuses []statusReport `json:"statuses"`
				} `json:"value"`
			} `json:"changes"`
		} `json:"entry"`
	}
	if json.Unmarshal(body, &webhook) != nil {
		return nil, fault.New(fault.MalformedRequest, "The body is not a WhatsApp webhook.")
	}
	for _, entry := range webhook.Entry {
		for _, change := range entry.Changes {
			reports = append(reports, change.Value.Statuses...)
		}
	}
	if len(reports) > maxStatuses {
		return nil, fault.New(fault.BodyTooLarge, "A webhook may hold at most %d statuses.", maxStatuses)
	}
	return reports, nil
}

func (r statusReport) read() (update statusUpdate, ours bool) {
	id, number, _ := strings.Cut(r.CallbackData, ":")
	attempt, err := strconv.Atoi(number)
	status, known := reported[r.Status]
	update = statusUpdate{id, attempt, outcome{status: status}}
	if status == outbox.Failed {
		if update.reason = "whatsapp_failed"; len(r.Errors) > 0 && r.Errors[0].Code != 0 {
			update.outcome = r.Errors[0].outcome()
		}
	}
	return update, err == nil && known
}

// errNoWebhook is the answer that a payment provider with no settings gets too.
func errNoWebhook() error { return fault.New(fault.NotFound, "WhatsApp is not set up on this server.") }
