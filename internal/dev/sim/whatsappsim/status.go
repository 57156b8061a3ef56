package whatsappsim

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/sekali-dev/sekali/internal/dev/sim"
)

type object = map[string]any

// Status is one update about a message.
type Status struct {
	Message Message
	Status  string
	// Code is the error of a "failed" status.
	Code int
}

// Report returns one signed webhook that holds all the statuses.
func (s *Simulator) Report(statuses ...Status) sim.Webhook {
	var entries []object
	for _, status := range statuses {
		update := object{
			"id": status.Message.ID, "status": status.Status,
			"timestamp":                strconv.FormatInt(s.now().Unix(), 10),
			"recipient_id":             strings.TrimPrefix(status.Message.To, "+"),
			"biz_opaque_callback_data": status.Message.CallbackData,
			"pricing":                  object{"billable": true, "pricing_model": "PMP", "category": "utility"},
		}
		if status.Code != 0 {
			update["errors"] = []object{{"code": status.Code, "title": "Message not delivered"}}
		}
		value := object{"messaging_product": "whatsapp", "metadata": object{"phone_number_id": PhoneNumberID}, "statuses": []object{update}}
		entries = append(entries, object{"id": "200000000000002", "changes": []object{{"field": "messages", "value": value}}})
	}
	// Indented, so that a receiver that signs its own encoding of the body fails.
	body, _ := json.MarshalIndent(object{"object": "whatsapp_business_account", "entry": entries}, "", " ")
	mac := hmac.New(sha256.New, []byte(AppSecret))
	mac.Write(body)
	return sim.Webhook{Body: body, Header: http.Header{"X-Hub-Signature-256": {"sha256=" + hex.EncodeToString(mac.Sum(nil))}}}
}
