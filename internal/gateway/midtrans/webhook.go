package midtrans

import (
	"crypto/sha256"
	"crypto/sha512"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
)

// plainID is what may go from an unsigned field into a URL and the database.
var plainID = regexp.MustCompile(`^[\w-]{1,64}$`)

// ReadWebhook implements gateway.Notifier. The signature covers the order id, the
// status code and the amount, as written, and nothing else.
func (g *Gateway) ReadWebhook(_ http.Header, body []byte) (gateway.Notice, error) {
	var event struct {
		OrderID   string          `json:"order_id"`
		Code      string          `json:"status_code"`
		Amount    string          `json:"gross_amount"`
		Signature string          `json:"signature_key"`
		ID        string          `json:"transaction_id"`
		Status    string          `json:"transaction_status"`
		Fraud     string          `json:"fraud_status"`
		Refunds   json.RawMessage `json:"refunds"`
	}
	err := json.Unmarshal(body, &event)
	signature := sha512.Sum512([]byte(event.OrderID + event.Code + event.Amount + g.cfg.ServerKey))
	if err != nil || subtle.ConstantTimeCompare(hex.AppendEncode(nil, signature[:]), []byte(event.Signature)) != 1 {
		return gateway.Notice{}, fault.New(fault.InvalidSignature, "The body is not a notification signed with this Midtrans server key.")
	}
	// Midtrans gives events no id, so one is named by the state that it announces.
	state := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %s", event.ID, event.Status, event.Fraud, event.Refunds))
	notice := gateway.Notice{EventID: hex.EncodeToString(state[:]), Reference: event.OrderID}
	notice.Outflow = !slices.Contains([]string{"pending", "authorize", "capture", "settlement", "expire"}, event.Status)
	if plainID.MatchString(event.ID) {
		notice.ProviderID = event.ID
	}
	return notice, nil
}
