package whatsapp

import (
	"fmt"
	"slices"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/outbox"
)

// invalidParameter is also the Graph API's answer to an id that the token cannot see.
const invalidParameter = 100

var (
	// throttledCodes are refusals that pass by themselves.
	throttledCodes = []int{4, 80007, 130429, 131056}
	// temporaryCodes do not say whether the message went out.
	temporaryCodes = []int{1, 2, 131000, 131016, 131057, 133004}
)

// apiError is the Cloud API's refusal, in a reply or in a status webhook.
type apiError struct {
	Code int `json:"code"`
}

func (e apiError) reason() string { return fmt.Sprint("whatsapp_", e.Code) }

// outcome is what WhatsApp's word on one attempt proves.
type outcome struct {
	// status is Queued if nothing was sent and a later attempt may do better.
	status, reason string
	// setup is what an operator must mend before then, if anything.
	setup *gateway.SetupFault
}

// outcome judges an error that is certain to have stopped the message.
func (e apiError) outcome() outcome {
	if setup := e.setupFault(); setup != nil || slices.Contains(throttledCodes, e.Code) {
		return outcome{outbox.Queued, e.reason(), setup}
	}
	return outcome{status: outbox.Failed, reason: e.reason()}
}

// setupFault is nil unless the error would stop every message until an operator acts.
func (e apiError) setupFault() *gateway.SetupFault {
	switch e.Code {
	case 131042:
		return &gateway.SetupFault{Code: e.reason(), Fix: "Give the WhatsApp account a working payment method in Meta's billing settings."}
	case 133010:
		return &gateway.SetupFault{Code: e.reason(), Fix: "Register the number of SEKALI_WHATSAPP_PHONE_NUMBER_ID with the Cloud API."}
	}
	return e.tokenFault()
}

// tokenFault is nil unless the token is what was refused.
func (e apiError) tokenFault() *gateway.SetupFault {
	switch {
	case e.Code == 0 || e.Code == 190:
		return &gateway.SetupFault{Code: e.reason(), Fix: "The token is wrong or has expired. Set SEKALI_WHATSAPP_TOKEN to a system user's token from Meta's business settings, and restart."}
	case slices.Contains([]int{3, 10, 131005}, e.Code) || e.Code/100 == 2:
		return &gateway.SetupFault{Code: e.reason(), Fix: "Set SEKALI_WHATSAPP_TOKEN to a token with the permissions whatsapp_business_messaging and whatsapp_business_management, and restart."}
	}
	return nil
}
