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
func (*Gateway) CheckRefund(p gateway.Payment, r gateway.Refund) error {
	const instead = " Transfer the money back, then record a manual refund."
	channel := cmp.Or(r.Channel, p.Method.Channel())
	switch rule := refundRuleOf(channel); {
	case rule.never:
		return fault.New(fault.RefundNotSupported, "Xendit cannot refund a payment by %s."+instead, channel)
	case rule.days > 0 && r.Age > time.Duration(rule.days)*24*time.Hour:
		return fault.New(fault.RefundNotSupported, "Xendit refunds a payment by %s for only %d days."+instead, channel, rule.days)
	case rule.wholeOnly && !r.Full:
		return fault.New(fault.RefundNotSupported, "Xendit refunds a payment by %s only in full."+instead, channel)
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
	if setup, ok := turnedAway(err); ok {
		return gateway.RefundReport{Status: gateway.RefundFailed, Reference: r.Reference, Reason: setup.Code, Setup: setup}, nil
	}
	if code, refused := refusal(err); refused {
		return gateway.RefundReport{Status: gateway.RefundFailed, Reference: r.Reference, Reason: code}, nil
	}
	if err != nil {
		return gateway.RefundReport{}, fmt.Errorf("create refund: %w", err)
	}
	return made.report()
}

// addRefunds lists a receipt's refunds, which finds by its reference one whose reply
// was lost. The list's silence proves nothing: the request may still be on its way.
func (s *search) addRefunds(ctx context.Context, receipt gateway.Receipt) error {
	if refundRuleOf(receipt.Channel).never {
		return nil
	}
	list, err := get[[]refund](ctx, s.Gateway, refundsPath+"?payment_id="+url.QueryEscape(receipt.ID))
	if code, _ := refusal(err); err != nil && code != "REFUND_NOT_SUPPORTED" && !missing(err) {
		return fmt.Errorf("list refunds: %w", err)
	}
	var errs []error
	for _, r := range list {
		if r.PaymentID == receipt.ID || !isPayment(r.PaymentID) {
			r.PaymentID = receipt.ID
			errs = append(errs, s.addRefund(r))
		}
	}
	return errors.Join(errs...)
}

// addUnlistedRefunds reads the refunds whose ids are known and that no list showed.
func (s *search) addUnlistedRefunds(ctx context.Context) {
	for _, known := range append(slices.Clone(s.p.Refunds), gateway.Refund{ProviderID: s.p.Notice.RefundID}) {
		if !s.firstSight(known.ProviderID) {
			continue
		}
		r, err := s.readRefund(ctx, known.ProviderID)
		switch {
		case err != nil:
		case hasReceipt(s.report, r.PaymentID) || slices.Contains(s.p.ReceiptIDs, r.PaymentID):
			err = s.addRefund(r)
		default:
			err = fmt.Errorf("refund %s belongs to another payment", known.ProviderID)
		}
		s.unlisted = append(s.unlisted, err)
	}
}

func (s *search) addRefund(r refund) error {
	report, err := r.report()
	if err == nil {
		s.report.Refunds, s.seen = append(s.report.Refunds, report), append(s.seen, r.ID)
	}
	return err
}

func (g *Gateway) readRefund(ctx context.Context, id string) (refund, error) {
	r, err := get[refund](ctx, g, refundsPath+"/"+url.PathEscape(id))
	if err != nil {
		return refund{}, fmt.Errorf("read refund %s: %w", id, err)
	}
	return r, nil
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
	case "FAILED", "CANCELLED":
		report.Status, report.Reason = gateway.RefundFailed, cmp.Or(r.FailureCode, r.Status)
	}
	return report, nil
}
