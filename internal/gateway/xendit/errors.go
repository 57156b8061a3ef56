package xendit

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/sekali-dev/sekali/internal/gateway"
)

const (
	fixChannel   = "Activate the channel under Payment Channels in Xendit's dashboard."
	fixMerchant  = "The channel does not accept the account's settings. Ask Xendit's support to mend them."
	fixReturnURL = "Set SEKALI_RETURN_URL to an https URL: Xendit takes no other."
	fixRateLimit = "Ask Xendit's support to raise the account's rate limit, or lower SEKALI_XENDIT_CALLS_PER_SECOND."
	fixKey       = "Set SEKALI_XENDIT_SECRET_KEY to a current secret key from Settings > API Keys in Xendit's dashboard. " +
		"If the account has an IP allowlist, add this server to it."
)

// fixes are the error and failure codes that only the business can do something about.
var fixes = map[string]string{
	"INVALID_API_KEY":              fixKey,
	"REQUEST_FORBIDDEN_ERROR":      "Give SEKALI_XENDIT_SECRET_KEY the permissions Money-in Write and Transaction Read, under Settings > API Keys in Xendit's dashboard.",
	"RESTRICTED_ACCESS":            "Ask Xendit's support to open the disputes API to the account. Until then chargebacks are flagged, and not recorded.",
	"CHANNEL_NOT_ACTIVATED":        fixChannel,
	"INVALID_PAYMENT_CHANNEL":      fixChannel,
	"INVALID_MERCHANT_SETTINGS":    fixMerchant,
	"INVALID_MERCHANT_CREDENTIALS": fixMerchant,
	"CALLBACK_URL_NOT_FOUND":       "Set the webhook URLs under Settings > Webhooks in Xendit's dashboard.",
	"INVALID_URL":                  fixReturnURL,
	"INVALID_EXPIRY_DATE":          "Shorten SEKALI_PAYMENT_WINDOW, and check the server's clock.",
}

// apiError leaves out Xendit's message, which can quote the request's card token.
type apiError struct {
	status int
	code   string
}

func (e apiError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("xendit answered %d %s", e.status, e.code))
}

// final reports whether Xendit turned the request away for good. A conflict is not
// final, whatever its code: it means that an earlier request got through.
func (e apiError) final() bool {
	switch e.status {
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusUnprocessableEntity:
		return e.code != "" && e.code != "PAYMENT_REQUEST_RATE_LIMITED"
	}
	return false
}

var errorCode = regexp.MustCompile(`^[A-Z0-9_]{1,64}$`)

// readError gives a *gateway.SetupFault or an apiError. A reply with no code may come
// from a proxy, and says nothing of what Xendit did.
func readError(status int, body []byte) error {
	var failure struct {
		Code string `json:"error_code"`
	}
	if json.Unmarshal(body, &failure) != nil || !errorCode.MatchString(failure.Code) {
		return apiError{status: status}
	}
	answer, fix := apiError{status, failure.Code}, fixes[failure.Code]
	if fix == "" && status == http.StatusUnauthorized && failure.Code != "INVALID_TOKEN" {
		fix = fixKey
	}
	if fix == "" || !answer.final() {
		return answer
	}
	return &gateway.SetupFault{Code: failure.Code, Fix: fix}
}

// turnedAway returns the fault with which Xendit refused to create something, for a reason
// of the account's. A create is sent only once, so this is the last word on it.
func turnedAway(err error) (*gateway.SetupFault, bool) {
	// Xendit's advice for this one answer is to send the request again, so it made nothing.
	if answer, _ := errors.AsType[apiError](err); answer == (apiError{http.StatusTooManyRequests, "RATE_LIMIT_EXCEEDED"}) {
		return &gateway.SetupFault{Code: answer.code, Fix: fixRateLimit}, true
	}
	return errors.AsType[*gateway.SetupFault](err)
}

// refusal returns Xendit's code if it judged the request itself and said no.
func refusal(err error) (code string, refused bool) {
	answer, ok := errors.AsType[apiError](err)
	return answer.code, ok && answer.final()
}

// missing reports whether Xendit said that it has no object of that id.
func missing(err error) bool {
	answer, ok := errors.AsType[apiError](err)
	return ok && answer.final() && answer.status == http.StatusNotFound
}
