package xendit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
)

const refundsPath = "/v3/refunds"

type refund struct {
	ID          string      `json:"refund_id"`
	PaymentID   string      `json:"payment_id"`
	Reference   string      `json:"reference_id"`
	Status      string      `json:"status"`
	Amount      json.Number `json:"amount"`
	Currency    string      `json:"currency"`
	FailureCode string      `json:"failure_code"`
	Updated     time.Time   `json:"updated"`
}

// CheckRefund implements gateway.PaymentGateway.
func (*Gateway) CheckRefund(p gateway.Payment, _ gateway.Refund) error {
	if p.Method.Type == gateway.VirtualAccount {
		return fault.New(fault.RefundNotSupported, "Xendit cannot refund a virtual account. Transfer the money back, then record a manual refund.")
	}
	return nil
}

// DeduplicatesRefund is false: Xendit does not promise to refuse a repeated reference.
func (*Gateway) DeduplicatesRefund(time.Duration) bool { return false }

// Refund implements gateway.PaymentGateway. Xendit takes its reason from a fixed
// list, so finance's own words stay here.
func (g *Gateway) Refund(ctx context.Context, _ gateway.Payment, r gateway.Refund) (gateway.RefundReport, error) {
	made, err := call[refund](ctx, g, http.MethodPost, refundsPath, fields{
		"reference_id": r.Reference, "payment_id": r.ReceiptID, "amount": rupiah(r.Amount), "reason": "OTHERS",
	})
	if code, refused := refusal(err); refused {
		return gateway.RefundReport{Status: gateway.RefundFailed, Reference: r.Reference, Reason: code}, nil
	}
	if err != nil {
		return gateway.RefundReport{}, fmt.Errorf("create refund: %w", err)
	}
	return made.report()
}

// readRefunds reads the refunds whose ids are known. Xendit has no confirmed way to
// list them, so one whose reply was lost is found only through its webhook.
func (g *Gateway) readRefunds(ctx context.Context, p gateway.Payment, found gateway.Report) (reports []gateway.RefundReport, err error) {
	ids := []string{p.Notice.RefundID}
	for _, r := range p.Refunds {
		ids = append(ids, r.ProviderID)
	}
	for i, id := range ids {
		if id == "" || slices.Contains(ids[:i], id) {
			continue
		}
		r, err := call[refund](ctx, g, http.MethodGet, refundsPath+"/"+url.PathEscape(id), nil)
		if err != nil {
			return nil, fmt.Errorf("read refund %s: %w", id, err)
		}
		if !hasReceipt(found, r.PaymentID) && !slices.Contains(p.ReceiptIDs, r.PaymentID) {
			return nil, fmt.Errorf("refund %s belongs to another payment", id)
		}
		report, err := r.report()
		if err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

func (r refund) report() (gateway.RefundReport, error) {
	if r.ID == "" {
		return gateway.RefundReport{}, errors.New("xendit's refund has no id")
	}
	amount, err := parseAmount(r.Amount, cmp.Or(r.Currency, money.IDR))
	if err != nil {
		return gateway.RefundReport{}, fmt.Errorf("refund %s: %w", r.ID, err)
	}
	report := gateway.RefundReport{Status: gateway.RefundPending, ID: r.ID, Reference: r.Reference, ReceiptID: r.PaymentID, Amount: amount}
	switch r.Status {
	case "SUCCEEDED":
		report.Status, report.At = gateway.RefundSucceeded, r.Updated
	case "FAILED":
		report.Status, report.Reason = gateway.RefundFailed, r.FailureCode
	}
	return report, nil
}
