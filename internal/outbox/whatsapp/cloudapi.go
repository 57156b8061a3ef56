package whatsapp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/sekali-dev/sekali/internal/gateway/rest"
	"github.com/sekali-dev/sekali/internal/outbox"
)

const (
	// DefaultAPIURL is the Cloud API at the version that this package speaks.
	DefaultAPIURL   = "https://graph.facebook.com/v23.0"
	defaultLanguage = "id"
)

// Config is one business phone number on the Cloud API.
type Config struct {
	APIURL, Token, PhoneNumberID string
	// AppSecret signs status webhooks, and VerifyToken answers their handshake.
	AppSecret, VerifyToken string
	// ReceiptTemplate is empty when no receipts are sent.
	ReceiptTemplate, Language string
	// ReceiptParameters has that template's names for its parameters, separated by
	// commas. It is empty if the template numbers them.
	ReceiptParameters string
}

type cloudAPI struct {
	Config
	receiptNames []string
	numberURL    string
	client       *rest.Client
}

func newCloudAPI(cfg Config) (*cloudAPI, error) {
	if cfg == (Config{APIURL: cfg.APIURL, Language: cfg.Language}) {
		return nil, nil
	}
	cfg.APIURL, cfg.Language = cmp.Or(cfg.APIURL, DefaultAPIURL), cmp.Or(normalizeLanguage(cfg.Language), defaultLanguage)
	receiptNames := strings.Fields(strings.ReplaceAll(cfg.ReceiptParameters, ",", " "))
	switch {
	case slices.Contains([]string{cfg.Token, cfg.PhoneNumberID, cfg.AppSecret, cfg.VerifyToken}, ""):
		return nil, errors.New("WhatsApp needs all of SEKALI_WHATSAPP_TOKEN, SEKALI_WHATSAPP_PHONE_NUMBER_ID, SEKALI_WHATSAPP_APP_SECRET and SEKALI_WHATSAPP_VERIFY_TOKEN")
	case cfg.ReceiptTemplate != "" && !templateName.MatchString(cfg.ReceiptTemplate):
		return nil, errors.New("SEKALI_WHATSAPP_RECEIPT_TEMPLATE must be a template's name: lower-case letters, digits and underscores")
	case cfg.ReceiptParameters != "" && !namesAReceipt(receiptNames):
		return nil, errors.New("SEKALI_WHATSAPP_RECEIPT_PARAMETERS must be the template's three names for the title, the amount and the enrollment's id, such as course,amount,enrollment_id")
	case !languageCode.MatchString(cfg.Language):
		return nil, errors.New("SEKALI_WHATSAPP_LANGUAGE must be a code such as id or en_US")
	}
	if err := outbox.CheckURL("SEKALI_WHATSAPP_API_URL", cfg.APIURL); err != nil {
		return nil, err
	}
	return &cloudAPI{
		Config:       cfg,
		receiptNames: receiptNames,
		numberURL:    strings.TrimRight(cfg.APIURL, "/") + "/" + url.PathEscape(cfg.PhoneNumberID),
		client:       rest.New(http.Header{"Authorization": {"Bearer " + cfg.Token}}),
	}, nil
}

type object = map[string]any

// send makes one call. Its status is Unknown unless the answer proves another.
func (c *cloudAPI) send(ctx context.Context, m outbox.Message) outcome {
	var reply struct {
		Messages []struct{} `json:"messages"`
		Error    *apiError  `json:"error"`
	}
	// No byte of a request leaves before it has a connection, with its TLS handshake done.
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	code, err := c.client.Call(ctx, http.MethodPost, c.numberURL+"/messages", templateRequest(m), &reply)
	switch {
	case code == 0 && !connected.Load():
		return outcome{status: outbox.Queued, reason: outbox.NoReplyReason(err, "no_connection")}
	case code == 0:
		return outcome{status: outbox.Unknown, reason: outbox.NoReplyReason(err, "no_reply")}
	case err == nil && code/100 == 2 && len(reply.Messages) > 0:
		return outcome{status: outbox.Sent}
	// Meta has a code 0, for a bad token. With any other status the code is missing.
	case err != nil || reply.Error == nil || reply.Error.Code == 0 && code != http.StatusUnauthorized:
		return outcome{status: outbox.Unknown, reason: fmt.Sprint("http_", code)}
	case code/100 != 4 || slices.Contains(temporaryCodes, reply.Error.Code):
		return outcome{status: outbox.Unknown, reason: reply.Error.reason()}
	}
	return reply.Error.outcome()
}

func templateRequest(m outbox.Message) object {
	template := object{"name": m.Template, "language": object{"policy": "deterministic", "code": whatsAppLanguage(m.Language)}}
	var parameters []object
	for i, text := range m.Parameters {
		parameters = append(parameters, object{"type": "text", "text": text})
		if i < len(m.ParameterNames) {
			parameters[i]["parameter_name"] = m.ParameterNames[i]
		}
	}
	if parameters != nil {
		template["components"] = []object{{"type": "body", "parameters": parameters}}
	}
	return object{
		"messaging_product": "whatsapp", "recipient_type": "individual", "to": m.Phone,
		"type": "template", "template": template, "biz_opaque_callback_data": callbackData(m),
	}
}
