package whatsapp

import (
	"context"
	"fmt"
	"net/http"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/outbox"
)

// Examine checks the settings, the token and the phone number's id by
// reading the number, which sends nothing. It finds nothing if WhatsApp is off.
// The context bounds the call.
func Examine(ctx context.Context, cfg Config) []gateway.Finding {
	c, err := newCloudAPI(cfg)
	if err != nil {
		return []gateway.Finding{{Subject: "settings", Err: err}}
	}
	if c == nil {
		return nil
	}
	var reply struct {
		Name  string    `json:"verified_name"`
		Error *apiError `json:"error"`
	}
	// Only a phone number has these fields, so an account's id is refused too.
	code, err := c.client.Call(ctx, http.MethodGet, c.numberURL+"?fields=verified_name,display_phone_number", nil, &reply)
	accepted := gateway.Finding{Subject: "token", Detail: "accepted"}
	reason := fmt.Sprint("http_", code)
	switch {
	case code == 0:
		reason = outbox.NoReplyReason(err, "no_reply")
	case err != nil:
	case code == http.StatusOK && reply.Error == nil:
		return []gateway.Finding{accepted, {Subject: "phone number", Detail: fmt.Sprintf("found, named %q", reply.Name)}}
	case reply.Error == nil:
	case reply.Error.tokenFault() != nil:
		return []gateway.Finding{{Subject: "token", Err: reply.Error.tokenFault()}}
	case reply.Error.Code == invalidParameter:
		return []gateway.Finding{accepted, {Subject: "phone number", Err: &gateway.SetupFault{
			Code: reply.Error.reason(),
			Fix:  "Set SEKALI_WHATSAPP_PHONE_NUMBER_ID to the Phone number ID under WhatsApp > API Setup in the Meta app, and give the token's system user that WhatsApp account.",
		}}}
	default:
		reason = reply.Error.reason()
	}
	return []gateway.Finding{{Subject: "token", Err: fmt.Errorf("could not be checked (%s): try again, and see that this host can reach SEKALI_WHATSAPP_API_URL", reason)}}
}
