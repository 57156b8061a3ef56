package xendit

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/gateway"
)

// accountName is what a payer's bank shows. Banks take few characters in it, so
// it is not the course's title.
const accountName = "Course payment"

type fields = map[string]any

// Deduplicates is false: a reference is unique only for cards, and what Xendit
// does with two at once is undocumented.
func (*Gateway) Deduplicates(gateway.Payment) bool { return false }

// Charge implements gateway.PaymentGateway.
func (g *Gateway) Charge(ctx context.Context, p gateway.Payment) (gateway.Report, error) {
	path, body := requestsPath, g.newRequest
	if p.Method.Type == gateway.Hosted {
		path, body = sessionsPath, g.newSession
	}
	o, err := call[order](ctx, g, http.MethodPost, path, body(p))
	if code, refused := refusal(err); refused {
		return declined(code), nil
	}
	if err != nil {
		return gateway.Report{}, fmt.Errorf("create payment: %w", err)
	}
	if o.id() == "" {
		return gateway.Report{}, errors.New("create payment: the reply has no id")
	}
	report := o.report(p.Method)
	if o.succeeded() && o.paymentID() != "" {
		// An error here would lose the order's id. Pending keeps it for the next Lookup.
		if paid, err := g.readPayment(ctx, o.paymentID()); err == nil {
			_ = paid.addTo(&report)
		}
	}
	return report, nil
}

func (g *Gateway) newRequest(p gateway.Payment) fields {
	body := fields{
		"reference_id": p.Reference(), "type": "PAY", "country": "ID", "currency": p.Amount.Currency,
		"request_amount": rupiah(p.Amount), "capture_method": "AUTOMATIC",
	}
	returns := fields{"success_return_url": g.cfg.ReturnURL, "failure_return_url": g.cfg.ReturnURL}
	switch p.Method.Type {
	case gateway.Card:
		body["channel_code"], body["channel_properties"] = "CARDS", returns
		body["payment_token_id"] = p.Method.Token
	case gateway.EWallet:
		body["channel_code"], body["channel_properties"] = strings.ToUpper(p.Method.Wallet), returns
	case gateway.QRIS:
		// QRIS takes no expiry, so it is Cancel that ends it.
		body["channel_code"], body["channel_properties"] = "QRIS", fields{}
	case gateway.VirtualAccount:
		body["channel_code"] = strings.ToUpper(p.Method.Bank) + "_VIRTUAL_ACCOUNT"
		body["channel_properties"] = fields{"display_name": accountName, "expires_at": expiry(p)}
	}
	return body
}

func (g *Gateway) newSession(p gateway.Payment) fields {
	body := fields{
		"reference_id": p.Reference(), "session_type": "PAY", "mode": "PAYMENT_LINK", "country": "ID",
		"currency": p.Amount.Currency, "amount": rupiah(p.Amount), "expires_at": expiry(p),
	}
	if p.Description != "" {
		body["description"] = p.Description
	}
	if g.cfg.ReturnURL != "" {
		body["success_return_url"], body["cancel_return_url"] = g.cfg.ReturnURL, g.cfg.ReturnURL
	}
	return body
}

func expiry(p gateway.Payment) string { return p.ExpiresAt.UTC().Format(time.RFC3339) }
