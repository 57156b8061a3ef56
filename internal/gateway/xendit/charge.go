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

// minSessionLife is Xendit's 10 minutes, with room for a slow request and a
// difference between the clocks. Cancel ends a session at an earlier deadline.
const minSessionLife = 15 * time.Minute

type fields = map[string]any

// Deduplicates is false: a reference is unique only for cards, and what Xendit
// does with two at once is undocumented.
func (*Gateway) Deduplicates(gateway.Payment) bool { return false }

// Charge implements gateway.PaymentGateway.
func (g *Gateway) Charge(ctx context.Context, p gateway.Payment) (gateway.Report, error) {
	path, build := requestsPath, g.newRequest
	if p.Method.Type == gateway.Hosted {
		path, build = sessionsPath, g.newSession
	}
	body := build(p)
	describe(body, p)
	o, err := call[order](ctx, g, http.MethodPost, path, body)
	if setup, ok := turnedAway(err); ok {
		return setup.Report(), nil
	}
	if code, refused := refusal(err); refused {
		return g.blame(p.Method, code), nil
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
		paid, err := g.readPayment(ctx, o.paymentID())
		if err == nil {
			err = paid.addTo(&report)
		}
		report.Incomplete = err
	}
	return report, nil
}

// blame reports an order that was refused with a code that does not say whose fault
// it is. Only a card's order holds anything of the payer's.
func (g *Gateway) blame(method gateway.Method, code string) gateway.Report {
	setup := &gateway.SetupFault{Code: code, Fix: "In Xendit's dashboard, see that the channel is active and takes this price. Its API logs give the reason."}
	sentReturnURL := method.Type == gateway.Card || method.Type == gateway.EWallet
	switch malformed := code == "API_VALIDATION_ERROR" || code == "INVALID_VALUE_ERROR"; {
	case malformed && sentReturnURL && !g.returnsSecurely():
		setup.Fix = fixReturnURL
	case method.Type == gateway.Card:
		return declined(code)
	}
	return setup.Report()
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
		body["channel_properties"] = fields{"display_name": accountName, "expires_at": timestamp(p.ExpiresAt)}
	}
	return body
}

func (g *Gateway) newSession(p gateway.Payment) fields {
	expiry := p.CreatedAt.Add(minSessionLife)
	if p.ExpiresAt.After(expiry) {
		expiry = p.ExpiresAt
	}
	body := fields{
		"reference_id": p.Reference(), "session_type": "PAY", "mode": "PAYMENT_LINK", "country": "ID",
		"currency": p.Amount.Currency, "amount": rupiah(p.Amount), "expires_at": timestamp(expiry),
	}
	if g.returnsSecurely() {
		body["success_return_url"], body["cancel_return_url"] = g.cfg.ReturnURL, g.cfg.ReturnURL
	}
	return body
}

func timestamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }
