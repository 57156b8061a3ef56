package app

import (
	"fmt"
	"strings"

	"github.com/sekali-dev/sekali/internal/outbox/events"
	"github.com/sekali-dev/sekali/internal/outbox/whatsapp"
)

const maxExpiringDays = 365

// Senders is the part of the settings that says where the outbox sends. A sender
// with none of its settings is off.
type Senders struct {
	EventsURL    string `env:"EVENTS_URL"`
	EventsSecret string `env:"EVENTS_SECRET"`
	ExpiringDays int64  `env:"ACCESS_EXPIRING_DAYS" envDefault:"0"`

	WhatsAppAPIURL            string `env:"WHATSAPP_API_URL"`
	WhatsAppToken             string `env:"WHATSAPP_TOKEN"`
	WhatsAppPhoneNumberID     string `env:"WHATSAPP_PHONE_NUMBER_ID"`
	WhatsAppAppSecret         string `env:"WHATSAPP_APP_SECRET"`
	WhatsAppVerifyToken       string `env:"WHATSAPP_VERIFY_TOKEN"`
	WhatsAppReceiptTemplate   string `env:"WHATSAPP_RECEIPT_TEMPLATE"`
	WhatsAppReceiptParameters string `env:"WHATSAPP_RECEIPT_PARAMETERS"`
	WhatsAppLanguage          string `env:"WHATSAPP_LANGUAGE" envDefault:"id"`
}

func (s Senders) events() events.Config {
	return events.Config{URL: s.EventsURL, Secret: s.EventsSecret}
}

func (s Senders) whatsApp() whatsapp.Config {
	return whatsapp.Config{
		APIURL:            baseURL(s.WhatsAppAPIURL, whatsapp.DefaultAPIURL),
		Token:             s.WhatsAppToken,
		PhoneNumberID:     s.WhatsAppPhoneNumberID,
		AppSecret:         s.WhatsAppAppSecret,
		VerifyToken:       s.WhatsAppVerifyToken,
		ReceiptTemplate:   s.WhatsAppReceiptTemplate,
		ReceiptParameters: s.WhatsAppReceiptParameters,
		Language:          s.WhatsAppLanguage,
	}
}

// checkSenders applies the rules that hold for any provider. The outbox checks
// the events' secret, the template and the language when it is built.
func (s Senders) checkSenders(found *mistakes) {
	if s.EventsURL != "" || s.EventsSecret != "" {
		found.unless(isSecureURL(s.EventsURL), "EVENTS_URL", secureURLFix)
	}
	found.unless(s.ExpiringDays >= 0 && s.ExpiringDays <= maxExpiringDays, "ACCESS_EXPIRING_DAYS", fmt.Sprintf("must be from 0 (off) to %d", maxExpiringDays))
	checkProvider(found, "WhatsApp", s.WhatsAppReceiptTemplate != "",
		[]variable{
			{"WHATSAPP_TOKEN", s.WhatsAppToken},
			{"WHATSAPP_PHONE_NUMBER_ID", s.WhatsAppPhoneNumberID},
			{"WHATSAPP_APP_SECRET", s.WhatsAppAppSecret},
			{"WHATSAPP_VERIFY_TOKEN", s.WhatsAppVerifyToken},
		},
		[]variable{{"WHATSAPP_API_URL", s.WhatsAppAPIURL}})
	found.unless(strings.Trim(s.WhatsAppPhoneNumberID, "0123456789") == "",
		"WHATSAPP_PHONE_NUMBER_ID", "must be the digits of Meta's id for the number, which is not the phone number itself")
}
