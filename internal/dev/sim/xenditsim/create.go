package xenditsim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/money"
)

const (
	maxReferenceLength = 255
	maxQRIS            = 10_000_000
	qrisLifetime       = 48 * time.Hour
	defaultLifetime    = 30 * time.Minute
)

var banks = []string{"BCA", "BJB", "BNI", "BRI", "BSI", "CIMB", "MANDIRI", "PERMATA"}

// terms are what requests and sessions both require.
type terms struct {
	Reference string `json:"reference_id"`
	Country   string `json:"country"`
	Currency  string `json:"currency"`
}

func (t terms) valid(rupiah int64) bool {
	return t.Reference != "" && len(t.Reference) <= maxReferenceLength && t.Country == "ID" && t.Currency == money.IDR && rupiah > 0
}

func (s *Simulator) createRequest(_ *http.Request, body []byte) reply {
	var in struct {
		terms
		Type       string `json:"type"`
		Amount     int64  `json:"request_amount"`
		Channel    string `json:"channel_code"`
		Token      string `json:"payment_token_id"`
		Properties struct {
			SuccessURL  string    `json:"success_return_url"`
			FailureURL  string    `json:"failure_return_url"`
			DisplayName string    `json:"display_name"`
			ExpiresAt   time.Time `json:"expires_at"`
		} `json:"channel_properties"`
	}
	if json.Unmarshal(body, &in) != nil || !in.valid(in.Amount) || in.Type != "PAY" {
		return invalid("reference_id, type, country, currency and a whole request_amount are required.")
	}
	o := &order{
		id: s.newID("pr"), reference: in.Reference, channel: in.Channel, token: in.Token,
		amount: money.Rupiah(in.Amount), status: "REQUIRES_ACTION", expiresAt: s.Now().Add(defaultLifetime),
	}
	properties := in.Properties
	switch bank, isAccount := strings.CutSuffix(in.Channel, accountSuffix); {
	case in.Channel == cards:
		if in.Token == "" || properties.SuccessURL == "" || properties.FailureURL == "" {
			return invalid(fmt.Sprintf("payment_token_id %q needs success_return_url and failure_return_url.", in.Token))
		}
		if len(s.byReference[in.Reference]) > 0 {
			// This is the code that Xendit's reference gives for a duplicate.
			return failure(http.StatusConflict, "DATA_NOT_FOUND", "The reference_id has been used.")
		}
		o.descriptor, o.instruction = "WEB_URL", "https://xendit.test/3ds/"+o.id
	case in.Channel == "QRIS":
		if in.Amount > maxQRIS {
			return invalid("request_amount is above the channel's limit.")
		}
		o.descriptor, o.instruction, o.expiresAt = "QR_STRING", "SIMULATED-QRIS-"+o.id, s.Now().Add(qrisLifetime)
	case isAccount && slices.Contains(banks, bank):
		if properties.DisplayName == "" || !properties.ExpiresAt.After(s.Now()) {
			return invalid("display_name and a future expires_at are required.")
		}
		o.descriptor, o.instruction, o.expiresAt = "VIRTUAL_ACCOUNT_NUMBER", fmt.Sprintf("8808%012d", len(s.orders)), properties.ExpiresAt
	case o.isWallet():
		if properties.SuccessURL == "" {
			return invalid("success_return_url is required.")
		}
		o.descriptor, o.instruction = "WEB_URL", "https://xendit.test/wallet/"+o.id
		if in.Channel == "SHOPEEPAY" {
			o.descriptor = "DEEPLINK_URL"
		}
	default:
		return invalid("channel_code is not supported.")
	}
	s.add(o)
	if in.Channel == cards {
		s.chargeCard(o)
	}
	return reply{http.StatusCreated, o.view()}
}

func (s *Simulator) chargeCard(o *order) {
	switch o.token {
	case sim.TokenChallenge:
	case sim.TokenDeclined:
		s.deny(o, "DECLINED_BY_ISSUER")
	case sim.TokenInsufficientFunds:
		s.deny(o, "INSUFFICIENT_BALANCE")
	default:
		s.collect(o, o.amount)
	}
}

func (s *Simulator) createSession(_ *http.Request, body []byte) reply {
	in := struct {
		terms
		Type      string    `json:"session_type"`
		Mode      string    `json:"mode"`
		Amount    int64     `json:"amount"`
		ExpiresAt time.Time `json:"expires_at"`
	}{ExpiresAt: s.Now().Add(defaultLifetime)}
	if json.Unmarshal(body, &in) != nil || !in.valid(in.Amount) || in.Type != "PAY" || in.Mode != "PAYMENT_LINK" {
		return invalid("reference_id, session_type, mode, country, currency and a whole amount are required.")
	}
	if !in.ExpiresAt.After(s.Now()) {
		return invalid("expires_at must be in the future.")
	}
	o := &order{id: s.newID("ps"), reference: in.Reference, amount: money.Rupiah(in.Amount), status: "ACTIVE", expiresAt: in.ExpiresAt}
	s.add(o)
	return reply{http.StatusCreated, o.view()}
}
