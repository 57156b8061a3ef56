package stripe

import (
	"errors"
	"net/http"
	"strings"

	sdk "github.com/stripe/stripe-go/v86"

	"github.com/sekali-dev/sekali/internal/gateway"
)

const (
	fixKey        = "Set SEKALI_STRIPE_SECRET_KEY to a current key from Developers > API keys in Stripe's dashboard."
	fixPermission = "Give SEKALI_STRIPE_SECRET_KEY the permission to write PaymentIntents, Checkout Sessions and Refunds, and to read Charges, Disputes and Balance transactions."
	fixOwner      = "Set SEKALI_STRIPE_SECRET_KEY to a key of the account, and the mode, that took this payment."
	fixActivation = "Activate the account in Stripe's dashboard: it cannot make charges in live mode."
	fixMode       = "Use live keys for real cards, and give SEKALI_STRIPE_SECRET_KEY the same mode as the client's publishable key."
	fixCards      = "Turn on cards under Settings > Payment methods in Stripe's dashboard. An account in Indonesia cannot take them: use Midtrans or Xendit."
	fixPrice      = "Change the course's price: it is outside Stripe's limits, of which the lower is about half a US dollar."
)

// fixes are the error and decline codes that only the business can do something about.
var fixes = map[string]string{
	"api_key_expired":            fixKey,
	"secret_key_required":        "SEKALI_STRIPE_SECRET_KEY holds a publishable key. Set it to a secret or a restricted one.",
	"account_invalid":            "Stripe does not let this account be used. See the notices in its dashboard.",
	"testmode_charges_only":      fixActivation,
	"livemode_mismatch":          fixMode,
	"test_mode_live_card":        fixMode,
	"payment_method_unactivated": fixCards,
}

// accountFault returns Stripe's answer if it is about the key or the account, and
// would be the same whatever the request held.
func accountFault(err error) *gateway.SetupFault {
	answer, ok := errors.AsType[*sdk.Error](err)
	if !ok || answer.Type == sdk.ErrorTypeCard || answer.HTTPStatusCode >= http.StatusConflict {
		return nil
	}
	code := codeOf(answer)
	switch missing := answer.Code == sdk.ErrorCodeResourceMissing; {
	// Stripe tells of these two only in words.
	case strings.Contains(answer.Msg, "cannot currently make live charges"):
		code = string(sdk.ErrorCodeTestmodeChargesOnly)
	case missing && strings.Contains(answer.Msg, "a similar object exists in"):
		code = string(sdk.ErrorCodeLivemodeMismatch)
	case missing && (answer.HTTPStatusCode == http.StatusNotFound || answer.Param == "payment_intent"):
		// Stripe never forgets an object, and every id that is asked for came from it.
		return &gateway.SetupFault{Code: code, Fix: fixOwner}
	}
	switch {
	case fixes[code] != "":
		return &gateway.SetupFault{Code: code, Fix: fixes[code]}
	case answer.HTTPStatusCode == http.StatusUnauthorized:
		return &gateway.SetupFault{Code: "invalid_key", Fix: fixKey}
	case answer.HTTPStatusCode == http.StatusForbidden:
		return &gateway.SetupFault{Code: "permission_missing", Fix: fixPermission}
	}
	return nil
}

// blame reports an order that Stripe refused to create. All that an order holds of
// the payer's is a card, so any other refusal is the business's to mend.
func blame(method gateway.Method, answer *sdk.Error) gateway.Report {
	setup := &gateway.SetupFault{Code: codeOf(answer)}
	switch param := answer.Param; {
	case strings.HasPrefix(param, "payment_method_types"):
		setup.Fix = fixCards
	case answer.Code == sdk.ErrorCodeAmountTooSmall, answer.Code == sdk.ErrorCodeAmountTooLarge:
		setup.Fix = fixPrice
	case strings.Contains(param, "currency"):
		setup.Fix = "Price the course in a currency that the Stripe account can charge cards in."
	case method.Type == gateway.Card && (answer.Type == sdk.ErrorTypeCard || param == "" || strings.HasPrefix(param, "payment_method")):
		return declined("", setup.Code)
	default:
		setup.Fix = "Read the request under Developers > Logs in Stripe's dashboard. Checkout needs a business name there, and a valid SEKALI_RETURN_URL."
	}
	return setup.Report()
}
