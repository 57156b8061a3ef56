package midtrans

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sekali-dev/sekali/internal/gateway"
)

const (
	typeCard = "credit_card"
	// insufficientFunds is the card networks' response code for it.
	insufficientFunds = "51"
)

// transaction is any reply of the Core API. The status_message is left unread,
// because it can quote the request.
type transaction struct {
	// Code describes the call and Status the payment. A refusal has only Code.
	Code      string `json:"status_code"`
	Status    string `json:"transaction_status"`
	Fraud     string `json:"fraud_status"`
	ID        string `json:"transaction_id"`
	OrderID   string `json:"order_id"`
	Type      string `json:"payment_type"`
	Amount    string `json:"gross_amount"`
	Currency  string `json:"currency"`
	CreatedAt string `json:"transaction_time"`
	SettledAt string `json:"settlement_time"`
	BankCode  string `json:"channel_response_code"`
	// RefundID is in the reply to a refund.
	RefundID json.Number `json:"refund_chargeback_id"`
	Refunds  []outflow   `json:"refunds"`
	instructions
}

// outflow is a refund or a chargeback. Midtrans lists them together.
type outflow struct {
	ID          json.Number `json:"refund_chargeback_id"`
	Key         string      `json:"refund_key"`
	Amount      string      `json:"refund_amount"`
	CreatedAt   string      `json:"created_at"`
	ConfirmedAt string      `json:"bank_confirmed_at"`
}

// exists reports whether the reply describes a transaction.
func (t transaction) exists() bool { return t.ID != "" && t.Status != "" }

func (t transaction) unexpected(call string) error {
	return fmt.Errorf("midtrans: %s answered with status_code %.3q", call, t.Code)
}

// held reports whether a card payment waits for the merchant's fraud review.
func (t transaction) held() bool {
	return (t.Status == "capture" || t.Status == "settlement") && t.Fraud != "" && t.Fraud != "accept"
}

// report says what this one transaction means for the payment.
func (t transaction) report(payment gateway.Payment) (gateway.Report, error) {
	received := slices.Contains(payment.ReceiptIDs, t.ID)
	switch t.Status {
	case "pending", "authorize":
		return gateway.Report{Status: gateway.Pending}, nil
	case "capture", "settlement", "refund", "partial_refund", "chargeback", "partial_chargeback":
		if t.held() {
			return gateway.Report{Status: gateway.Pending}, nil
		}
		return t.paid(payment)
	case "deny", "cancel", "failure", "expire":
		if received && (t.Status == "deny" || t.Status == "cancel") {
			return t.paid(payment)
		}
		if t.Status == "cancel" || t.Status == "expire" {
			return gateway.Report{Status: gateway.Closed}, nil
		}
		return gateway.Report{
			Status: gateway.Declined, Reason: cmp.Or(t.BankCode, t.Status),
			InsufficientFunds: t.Type == typeCard && t.BankCode == insufficientFunds,
		}, nil
	}
	return gateway.Report{}, fmt.Errorf("midtrans: unknown transaction_status %.32q", t.Status)
}

// paid reports a transaction that collected money, and whatever has left it since.
func (t transaction) paid(payment gateway.Payment) (gateway.Report, error) {
	amount, err := parseAmount(t.Amount, t.Currency)
	if err != nil {
		return gateway.Report{}, err
	}
	paidAt := t.SettledAt
	if t.Type == typeCard {
		// A card is paid at its capture, a day before it settles.
		paidAt = t.CreatedAt
	}
	report := gateway.Report{Status: gateway.Paid, Receipts: []gateway.Receipt{{ID: t.ID, Amount: amount, At: parseTime(paidAt)}}}

	refunds := t.Refunds
	switch {
	case t.Status == "cancel" && t.Type == typeCard:
		report.Refunds = []gateway.RefundReport{t.void(payment, amount)}
	case t.Status == "deny", t.Status == "cancel", t.Status == "chargeback":
		// With no amount it takes what is left, so it cannot overlap a refund.
		report.Reversals = []gateway.Receipt{{ID: t.ID + ":reversal", Of: t.ID}}
		refunds = slices.DeleteFunc(slices.Clone(refunds), func(o outflow) bool { return o.Key == "" })
	case t.Status == "partial_chargeback":
		// The newest outflow is the one that led to this status.
		last := len(refunds) - 1
		if last < 0 {
			return gateway.Report{}, errors.New("midtrans: a partial chargeback has no amount")
		}
		taken, err := parseAmount(refunds[last].Amount, t.Currency)
		if err != nil {
			return gateway.Report{}, err
		}
		report.Reversals = []gateway.Receipt{{ID: t.outflowID(refunds[last].ID), Of: t.ID, Amount: taken, At: parseTime(refunds[last].CreatedAt)}}
		refunds = slices.DeleteFunc(slices.Clone(refunds[:last]), func(o outflow) bool { return o.Key == "" })
	}
	for _, o := range refunds {
		refund, err := t.refund(o)
		if err != nil {
			return gateway.Report{}, err
		}
		report.Refunds = append(report.Refunds, refund)
	}
	return report, nil
}

func (t transaction) outflowID(id json.Number) string { return t.ID + ":" + id.String() }
