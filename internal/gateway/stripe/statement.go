package stripe

import (
	"cmp"
	"context"
	"errors"

	sdk "github.com/stripe/stripe-go/v86"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
)

var _ gateway.Lister = (*Gateway)(nil)

// lineKinds are the reporting categories that belong to a sale.
var lineKinds = map[sdk.BalanceTransactionReportingCategory]gateway.LineKind{
	"charge": gateway.LinePayment, "refund": gateway.LineRefund, "refund_failure": gateway.LineRefundReturned,
	"dispute": gateway.LineReversal, "dispute_reversal": gateway.LineReversalReturned,
}

// Statement implements gateway.Lister.
func (g *Gateway) Statement(ctx context.Context, period calendar.Period, cursor string) (lines []gateway.Line, next string, err error) {
	params := &sdk.BalanceTransactionListParams{
		ListParams:   fullPage(),
		CreatedRange: &sdk.RangeQueryParams{GreaterThanOrEqual: period.From.Unix(), LesserThan: period.Until.Unix()},
		Expand:       []*string{new("data.source"), new("data.source.payment_intent")},
	}
	if cursor != "" {
		params.StartingAfter = &cursor
	}
	page := g.api.V1BalanceTransactions.List(ctx, params)
	// Any JSON passes for a page, and an empty one would say that nothing was sold.
	if page.Err() != nil || page.Data() == nil {
		return nil, "", unknown("list balance transactions", page.Err())
	}
	for _, transaction := range page.Data() {
		if kind := lineKinds[transaction.ReportingCategory]; kind != "" {
			lines = append(lines, lineOf(transaction, kind))
		}
		next = transaction.ID
	}
	switch {
	case !page.Meta().HasMore:
		return lines, "", nil
	case next == "":
		return nil, "", errors.New("list balance transactions: an empty page says that there are more")
	}
	return lines, next, nil
}

func lineOf(t *sdk.BalanceTransaction, kind gateway.LineKind) gateway.Line {
	line := gateway.Line{
		ID: t.ID, Kind: kind, At: timeOf(t.Created), Amount: fromUnits(max(t.Amount, -t.Amount), t.Currency),
		Settlement: &gateway.Settlement{Gross: fromUnits(t.Amount, t.Currency), Fee: fromUnits(t.Fee, t.Currency), Net: fromUnits(t.Net, t.Currency)},
	}
	var intent *sdk.PaymentIntent
	var paid money.Money
	switch source := cmp.Or(t.Source, &sdk.BalanceTransactionSource{}); {
	case source.Charge != nil:
		intent, paid = source.Charge.PaymentIntent, fromUnits(source.Charge.Amount, source.Charge.Currency)
		line.Reference = source.Charge.Metadata[referenceField]
	case source.Refund != nil:
		intent, paid, line.SumID = source.Refund.PaymentIntent, fromUnits(source.Refund.Amount, source.Refund.Currency), source.ID
	case source.Dispute != nil:
		intent, paid, line.SumID = source.Dispute.PaymentIntent, fromUnits(source.Dispute.Amount, source.Dispute.Currency), source.ID
	}
	// Where Stripe has converted the sum, only its source says what the payer paid.
	if paid.Currency != "" && paid.Currency != line.Amount.Currency {
		line.Amount = paid
	}
	if intent != nil {
		line.PaymentID, line.Reference = intent.ID, cmp.Or(intent.Metadata[referenceField], line.Reference)
	}
	if kind == gateway.LinePayment {
		line.SumID = line.PaymentID
	}
	return line
}
