package midtrans

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/sekali-dev/sekali/internal/gateway"
)

// Lookup implements gateway.PaymentGateway.
func (g *Gateway) Lookup(ctx context.Context, payment gateway.Payment) (gateway.Report, error) {
	found, err := g.transactions(ctx, payment)
	if err != nil {
		return gateway.Report{}, err
	}
	return g.report(payment, found)
}

// transactions fetches those of the order that can be named, the payment's own
// first. The order id alone gives only the newest, which could hide a paid one.
func (g *Gateway) transactions(ctx context.Context, payment gateway.Payment) (found []transaction, err error) {
	own := payment.ProviderID
	if payment.Method.Type == gateway.Hosted {
		own = ""
	}
	for _, id := range slices.Concat([]string{payment.Reference(), own, payment.Notice.ProviderID}, payment.ReceiptIDs) {
		if id == "" || slices.ContainsFunc(found, func(t transaction) bool { return t.ID == id }) {
			continue
		}
		t, ours, err := g.status(ctx, payment, id)
		switch {
		case err != nil:
			return nil, err
		case ours && t.ID == own:
			found = slices.Insert(found, 0, t)
		case ours:
			found = append(found, t)
		case id == own:
			// Reporting NotFound would give up the seat of a payment that may be open.
			return nil, errors.New("midtrans: a transaction that it acknowledged is not shown")
		}
	}
	return found, nil
}

// status fetches by order id or transaction id, and says whether that named a
// transaction of this payment.
func (g *Gateway) status(ctx context.Context, payment gateway.Payment, id string) (t transaction, ours bool, err error) {
	t, err = g.core(ctx, http.MethodGet, url.PathEscape(id)+"/status", nil)
	if err == nil && !t.exists() && t.Code != codeNotFound {
		err = t.unexpected("status")
	}
	return t, err == nil && t.exists() && t.OrderID == payment.Reference(), err
}

// report takes the state from the first transaction, and money from them all.
func (g *Gateway) report(payment gateway.Payment, found []transaction) (gateway.Report, error) {
	report := gateway.Report{Status: gateway.NotFound}
	for i, t := range found {
		one, err := t.report(payment)
		if err != nil {
			return gateway.Report{}, err
		}
		if i == 0 {
			report = one
			report.ProviderID, report.NextAction = t.ID, g.nextAction(t, payment)
		} else if one.Status == gateway.Paid {
			report.Status, report.NextAction = gateway.Paid, nil
			report.Receipts = append(report.Receipts, one.Receipts...)
			report.Reversals = append(report.Reversals, one.Reversals...)
			report.Refunds = append(report.Refunds, one.Refunds...)
		}
	}
	switch {
	case payment.Method.Type != gateway.Hosted:
	case report.Status == gateway.Paid:
		report.ProviderID = ""
	case len(found) > 0 || payment.ProviderID != "":
		// The page outlives a denied or expired attempt, and has no transaction at
		// all until the payer picks a method. Only Cancel can say that it is closed.
		report = gateway.Report{Status: gateway.Pending}
	}
	return report, nil
}
