package xendit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
)

// ownerTimeout leaves most of the 30 seconds that Xendit waits for an answer.
const ownerTimeout = 5 * time.Second

type eventData struct {
	ID        string `json:"id"`
	Reference string `json:"reference_id"`
	SessionID string `json:"payment_session_id"`
	RequestID string `json:"payment_request_id"`
	PaymentID string `json:"payment_id"`
	RefundID  string `json:"refund_id"`
	// Inner is there because Xendit's sample of a refund event wraps it twice.
	Inner *eventData `json:"data"`
}

// ReadWebhook implements gateway.Notifier. The token is the same on every event
// and covers none of the body, so only ids are taken from it.
func (g *Gateway) ReadWebhook(header http.Header, body []byte) (gateway.Notice, error) {
	// Comparing digests hides the token's length as well.
	got, want := sha256.Sum256([]byte(header.Get("X-Callback-Token"))), sha256.Sum256([]byte(g.cfg.CallbackToken))
	if subtle.ConstantTimeCompare(got[:], want[:]) != 1 || g.cfg.CallbackToken == "" {
		return gateway.Notice{}, fault.New(fault.InvalidSignature, "The x-callback-token header is missing or wrong.")
	}
	var event struct {
		Name string    `json:"event"`
		Data eventData `json:"data"`
	}
	err := json.Unmarshal(body, &event)
	data := cmp.Or(event.Data.Inner, &event.Data)
	notice := gateway.Notice{Reference: ourReference(data.Reference)}
	switch subject, _, _ := strings.Cut(event.Name, "."); subject {
	case "payment", "payment_request":
		notice.ProviderID = cmp.Or(data.PaymentID, data.RequestID)
	case "payment_session":
		notice.ProviderID = data.SessionID
	case "refund":
		// Here reference_id is the refund's, so only an id can name the payment.
		notice = gateway.Notice{ProviderID: cmp.Or(data.PaymentID, data.RequestID), RefundID: cmp.Or(data.RefundID, data.ID)}
	default:
		// Events of Xendit's other products have other shapes, and are not errors.
		if json.Valid(body) {
			return gateway.Notice{}, nil
		}
	}
	if err != nil {
		return gateway.Notice{}, fault.New(fault.MalformedRequest, "The body is not a Xendit event in JSON.")
	}
	notice.EventID = event.Name + " " + cmp.Or(notice.RefundID, notice.ProviderID)
	if notice.RefundID != "" && isPayment(notice.ProviderID) {
		notice.Reference = g.ownerOf(notice.ProviderID)
	}
	return notice, nil
}

// ownerOf finds a payment's reference. A refund's event can overtake its payment's,
// and would then match no enrollment and be dropped. A failed read gives no
// reference, so that an event about a recorded payment is still stored in an outage.
func (g *Gateway) ownerOf(paymentID string) string {
	ctx, cancel := context.WithTimeout(context.Background(), ownerTimeout)
	defer cancel()
	attempt, err := g.readPayment(ctx, paymentID)
	if err != nil {
		return ""
	}
	return ourReference(attempt.Reference)
}
