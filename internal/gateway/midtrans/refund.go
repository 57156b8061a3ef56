package midtrans

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
)

const (
	// refundKeyLife is a day short of the seven for which Midtrans knows a refund_key.
	refundKeyLife = 6 * 24 * time.Hour
	// refundReason stands in for finance's own words, which are not for the payer's bank.
	refundReason = "Enrollment refund"
)

// refundRefusals are the status codes with which Midtrans makes no refund.
var refundRefusals = map[string]string{
	"202": "denied",
	"400": "invalid_request",
	"412": "not_refundable",
	"414": "amount_or_balance_refused",
}

// CheckRefund implements gateway.PaymentGateway.
func (*Gateway) CheckRefund(payment gateway.Payment, refund gateway.Refund) error {
	switch channel := cmp.Or(refund.Channel, payment.Method.Channel()); {
	case strings.HasSuffix(channel, "_va"), slices.Contains(shops, channel):
		return fault.New(fault.RefundNotSupported, "Midtrans cannot refund a virtual account or a payment at a shop. Send the money back yourself, and record a manual refund.")
	case !refund.Full && slices.Contains(refundedInFullOnly, channel):
		return fault.New(fault.RefundNotSupported, "Midtrans refunds %s only in full. For a part, send the money back yourself, and record a manual refund.", channel)
	case refund.Amount.Currency != money.IDR || refund.Amount.Cents%money.CentsPerRupiah != 0:
		return fault.New(fault.RefundNotSupported, "Midtrans refunds whole rupiah only. Send the money back yourself, and record a manual refund.")
	}
	return nil
}

// DeduplicatesRefund implements gateway.PaymentGateway.
func (*Gateway) DeduplicatesRefund(sinceSent time.Duration) bool { return sinceSent < refundKeyLife }

// Refund implements gateway.PaymentGateway. It reads the status first, because a
// card payment that has not settled can only be voided, and only in full.
func (g *Gateway) Refund(ctx context.Context, payment gateway.Payment, refund gateway.Refund) (gateway.RefundReport, error) {
	payment.Refunds, payment.ReceiptIDs = []gateway.Refund{refund}, []string{refund.ReceiptID}
	t, made, err := g.findRefund(ctx, payment, refund)
	if err != nil || made.ID != "" {
		return made, err
	}
	if t.Status == "capture" {
		if !refund.Full {
			// A transaction never returns to capture, so every earlier send stopped here too.
			return gateway.RefundReport{Status: gateway.RefundFailed, Reason: "card_not_settled_yet", NeverPossible: true}, nil
		}
		reply, err := g.act(ctx, t, "cancel", nil)
		if err != nil {
			return gateway.RefundReport{}, err
		}
		if reply.Status == "cancel" {
			return t.void(payment, refund.Amount), nil
		}
		// An earlier send may have voided it since the read, or it may have settled.
		if t, made, err = g.findRefund(ctx, payment, refund); err != nil || made.ID != "" {
			return made, err
		}
		if t.Status == "capture" {
			return refused(reply)
		}
	}

	reply, err := g.act(ctx, t, "refund", object{"refund_key": refund.Reference, "amount": rupiah(refund.Amount), "reason": refundReason})
	if err != nil {
		return gateway.RefundReport{}, err
	}
	// Only the status shows the bank's confirmation, or the refund behind a 406.
	switch _, made, err = g.findRefund(ctx, payment, refund); {
	case made.ID != "":
		return made, nil
	case reply.Code == codeOK && reply.RefundID != "":
		return gateway.RefundReport{Status: gateway.RefundPending, ID: t.outflowID(reply.RefundID), Reference: refund.Reference, ReceiptID: t.ID}, nil
	case err != nil:
		return gateway.RefundReport{}, err
	}
	return refused(reply)
}

// findRefund fetches the refund's transaction, and the refund if it has been made.
func (g *Gateway) findRefund(ctx context.Context, payment gateway.Payment, refund gateway.Refund) (t transaction, made gateway.RefundReport, err error) {
	t, err = g.status(ctx, payment, refund.ReceiptID)
	if err != nil {
		return t, made, err
	}
	if !owns(payment, t) {
		return t, made, errors.New("midtrans: the transaction to refund is not shown")
	}
	report, err := t.report(payment)
	for _, listed := range report.Refunds {
		if listed.Reference == refund.Reference {
			made = listed
		}
	}
	return t, made, err
}

func refused(reply transaction) (gateway.RefundReport, error) {
	reason, certain := refundRefusals[reply.Code]
	if !certain {
		return gateway.RefundReport{}, reply.unexpected("refund")
	}
	return gateway.RefundReport{Status: gateway.RefundFailed, Reason: reason}, nil
}

// refund reports a listed refund, which is pending until the bank confirms it.
func (t transaction) refund(o outflow) (gateway.RefundReport, error) {
	if o.ID == "" {
		return gateway.RefundReport{}, errors.New("midtrans: a listed refund has no id")
	}
	amount, err := parseAmount(o.Amount, t.Currency)
	report := gateway.RefundReport{Status: gateway.RefundPending, ID: t.outflowID(o.ID), Reference: o.Key, ReceiptID: t.ID, Amount: amount}
	if o.ConfirmedAt != "" {
		report.Status, report.At = gateway.RefundSucceeded, parseTime(o.ConfirmedAt)
	}
	return report, err
}

// void reports a cancelled capture. It is a refund whoever asked for it: only the
// merchant can cancel, and a Lookup that began before our own refund was sent
// would otherwise count the same money again as a reversal. A void carries no
// key, so it answers the full refund of this transaction, if one is waiting.
func (t transaction) void(payment gateway.Payment, amount money.Money) gateway.RefundReport {
	report := gateway.RefundReport{Status: gateway.RefundSucceeded, ID: t.ID + ":void", ReceiptID: t.ID, Amount: amount}
	for _, refund := range payment.Refunds {
		if refund.Full && refund.ReceiptID == t.ID {
			report.Reference = refund.Reference
		}
	}
	return report
}
