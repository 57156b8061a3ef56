package stripesim

import (
	"net/http"
	"strings"
	"unicode/utf8"
)

// lastVersionWithMethodTypes is the day before the API version that replaces
// payment_method_types with allowed_payment_method_types. Versions sort as text.
const lastVersionWithMethodTypes = "2026-09-29.z"

// maxLengths are the most characters that Stripe takes in a parameter.
var maxLengths = map[string]int{"description": 1000, "payment_intent_data[description]": 1000, productName: 5000}

const maxMetadataLength = 500

func keyOf(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// refuseKey quotes the whole key, where Stripe quotes a part of it.
func (s *Simulator) refuseKey(r *http.Request) (reply, bool) {
	switch key := keyOf(r); {
	case strings.HasPrefix(key, "pk_"):
		return failure(http.StatusForbidden, "invalid_request_error", "secret_key_required", "This call cannot be made with a publishable key."), true
	case key != secretKey && key != LiveKey || s.Faults.KeyRevoked.Load():
		return failure(http.StatusUnauthorized, "invalid_request_error", "", "This API key is not valid: "+key), true
	}
	return reply{}, false
}

func lacksPermission(r *http.Request, permission string) reply {
	return failure(http.StatusForbidden, "invalid_request_error", "", "The key "+keyOf(r)+" lacks the permission "+permission+".")
}

// refuseOrder holds what intents and sessions are refused for alike.
func (s *Simulator) refuseOrder(r *http.Request) (reply, bool) {
	switch namesMethods := r.Form.Has("payment_method_types[0]"); {
	case s.Faults.MethodsOff.Load():
		return invalid("testmode_charges_only", "Your account cannot currently make live charges."), true
	case namesMethods && r.Header.Get("Stripe-Version") > lastVersionWithMethodTypes:
		return invalid("payment_method_types_no_longer_supported", "Send allowed_payment_method_types."), true
	case namesMethods && s.Indonesian.Load():
		return invalidParam("payment_method_types", "", "The type card is invalid. Ensure that it is activated in your dashboard."), true
	}
	for name, values := range r.Form {
		limit := maxLengths[name]
		if strings.Contains(name, "metadata") {
			limit = maxMetadataLength
		}
		if limit > 0 && utf8.RuneCountInString(values[0]) > limit {
			return invalidParam(name, "", "The value is too long."), true
		}
	}
	return reply{}, false
}

func (s *Simulator) readAccount(*http.Request) reply {
	country, capabilities := "SG", object{"card_payments": "active"}
	if s.Indonesian.Load() {
		country, capabilities = "ID", object{}
	}
	return success(object{
		"id": "acct_simulator", "object": "account", "country": country,
		"charges_enabled": !s.Faults.MethodsOff.Load(), "capabilities": capabilities,
	})
}

// emptyList stands for a list of the whole account, which is only ever read to see
// that the key may read it.
func emptyList(r *http.Request) reply {
	return success(object{"object": "list", "url": r.URL.Path, "has_more": false, "data": []object{}})
}
