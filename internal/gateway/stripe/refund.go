package stripe

import (
	"cmp"
	"context"
	"time"

	sdk "github.com/stripe/stripe-go/v86"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
)

// keyLife is safely inside the 24 hours for which Stripe keeps an idempotency key.
const keyLife = 23 * time.Hour

// CheckRefund implements gateway.PaymentGateway.
func (*Gateway) CheckRefund(_ gateway.Payment, refund gateway.Refund) error {
	if _, exact := toUnits(refund.Amount); !exact {
		return fault.New(fault.RefundNotSupported, "Stripe refunds only whole amounts of %s.", refund.Amount.Currency)
	}
	return nil
}

// Refund implements gateway.PaymentGateway. Its key never changes: after a 500,
// Stripe may still make the refund.
func (g *Gateway) Refund(ctx context.Context, _ gateway.Payment, refund gateway.Refund) (gateway.RefundReport, error) {
	made, err := g.api.V1Refunds.Create(ctx, &sdk.RefundCreateParams{
		Params:        sdk.Params{IdempotencyKey: new(refund.Reference + ":refund")},
		PaymentIntent: new(refund.ReceiptID),
		Amount:        wireAmount(refund.Amount),
		Metadata:      metadata(refund.Reference),
	})
	if answer := refusal(err); answer != nil {
		return gateway.RefundReport{Status: gateway.RefundFailed, Reference: refund.Reference, Reason: codeOf(answer)}, nil
	}
	if err != nil || made.ID == "" {
		return gateway.RefundReport{}, unknown("create refund", err)
	}
	return refundReport(made, refund.ReceiptID), nil
}

// DeduplicatesRefund implements gateway.PaymentGateway.
func (*Gateway) DeduplicatesRefund(sinceSent time.Duration) bool { return sinceSent < keyLife }

func (g *Gateway) addRefunds(ctx context.Context, report *gateway.Report, intentID string) error {
	params := &sdk.RefundListParams{ListParams: fullPage(), PaymentIntent: &intentID}
	refunds, err := collect(ctx, "list refunds", g.api.V1Refunds.List(ctx, params))
	for _, refund := range refunds {
		report.Refunds = append(report.Refunds, refundReport(refund, intentID))
	}
	return err
}

func refundReport(refund *sdk.Refund, receiptID string) gateway.RefundReport {
	report := gateway.RefundReport{
		Status: gateway.RefundPending, ID: refund.ID, Reference: refund.Metadata[referenceField],
		ReceiptID: receiptID, Amount: fromUnits(refund.Amount, refund.Currency),
	}
	switch refund.Status {
	case sdk.RefundStatusSucceeded:
		report.Status, report.At = gateway.RefundSucceeded, timeOf(refund.Created)
	case sdk.RefundStatusFailed, sdk.RefundStatusCanceled:
		report.Status, report.Reason = gateway.RefundFailed, cmp.Or(string(refund.FailureReason), string(refund.Status))
	}
	return report
}
