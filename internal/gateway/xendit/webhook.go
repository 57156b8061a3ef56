package xendit

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
)

// ReadWebhook implements gateway.Notifier. The token is the same on every event
// and covers none of the body, so only ids are taken from it.
func (g *Gateway) ReadWebhook(header http.Header, body []byte) (gateway.Notice, error) {
	// Comparing digests hides the token's length as well.
	got, want := sha256.Sum256([]byte(header.Get("X-Callback-Token"))), sha256.Sum256([]byte(g.cfg.CallbackToken))
	if subtle.ConstantTimeCompare(got[:], want[:]) != 1 || g.cfg.CallbackToken == "" {
		return gateway.Notice{}, fault.New(fault.InvalidSignature, "The x-callback-token header is missing or wrong.")
	}
	var event struct {
		Name string `json:"event"`
		Data struct {
			ID        string `json:"id"`
			Reference string `json:"reference_id"`
			SessionID string `json:"payment_session_id"`
			RequestID string `json:"payment_request_id"`
			PaymentID string `json:"payment_id"`
			RefundID  string `json:"refund_id"`
		} `json:"data"`
	}
	// Events of Xendit's other products have other shapes, and are not errors.
	err := json.Unmarshal(body, &event)
	data := event.Data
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
		if json.Valid(body) {
			return gateway.Notice{}, nil
		}
	}
	if err != nil {
		return gateway.Notice{}, fault.New(fault.MalformedRequest, "The body is not a Xendit event in JSON.")
	}
	notice.EventID = event.Name + " " + cmp.Or(notice.RefundID, notice.ProviderID)
	return notice, nil
}
