package xendit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
)

// statementPage is the largest page that Xendit documents, for another of its lists.
const statementPage = 50

var (
	_ gateway.Lister = (*Gateway)(nil)
	_ gateway.Tracer = (*Gateway)(nil)
)

// lineKinds are the types that belong to a sale, with the way that the money went.
var lineKinds = map[[2]string]gateway.LineKind{
	{"PAYMENT", moneyIn}: gateway.LinePayment,
	{"REFUND", moneyOut}: gateway.LineRefund, {"REFUND", moneyIn}: gateway.LineRefundReturned,
	{"CHARGEBACK", moneyOut}: gateway.LineReversal, {"CHARGEBACK", moneyIn}: gateway.LineReversalReturned,
}

const moneyIn, moneyOut = "MONEY_IN", "MONEY_OUT"

// statementRow is a transaction with its sums.
type statementRow struct {
	transaction
	ID          string      `json:"id"`
	Type        string      `json:"type"`
	Status      string      `json:"status"`
	Cashflow    string      `json:"cashflow"`
	Currency    string      `json:"currency"`
	Amount      json.Number `json:"amount"`
	Net         json.Number `json:"net_amount"`
	NetCurrency string      `json:"net_amount_currency"`
	Created     time.Time   `json:"created"`
	Fee         *struct {
		Fee    json.Number `json:"xendit_fee"`
		Tax    json.Number `json:"value_added_tax"`
		Status string      `json:"status"`
	} `json:"fee"`
}

// Statement implements gateway.Lister.
func (g *Gateway) Statement(ctx context.Context, period calendar.Period, cursor string) (lines []gateway.Line, next string, err error) {
	const layout = "2006-01-02T15:04:05.000Z"
	query := url.Values{
		"created[gte]": {period.From.UTC().Format(layout)}, "created[lte]": {period.Until.Add(-time.Millisecond).UTC().Format(layout)},
		"limit": {strconv.Itoa(statementPage)},
	}
	if cursor != "" {
		query.Set("after_id", cursor)
	}
	page, err := get[struct {
		Data    []statementRow `json:"data"`
		HasMore bool           `json:"has_more"`
	}](ctx, g, transactionsPath+"?"+query.Encode())
	if err == nil && (page.Data == nil || page.HasMore && len(page.Data) == 0) {
		err = errors.New("the reply is no page of them")
	}
	if err != nil {
		return nil, "", fmt.Errorf("list transactions: %w", err)
	}
	for _, row := range page.Data {
		line, err := row.line()
		if err != nil {
			return nil, "", fmt.Errorf("transaction %s: %w", row.ID, err)
		}
		if line.Kind != "" {
			lines = append(lines, line)
		}
		if page.HasMore {
			next = row.ID
		}
	}
	return lines, next, nil
}

// line has no Kind if the row is not a sale's, or has yet to move money.
func (r statementRow) line() (line gateway.Line, err error) {
	usual := moneyOut
	if r.Type == "PAYMENT" {
		usual = moneyIn
	}
	line = gateway.Line{ID: r.ID, Kind: lineKinds[[2]string{r.Type, cmp.Or(r.Cashflow, usual)}], Reference: ourReference(r.Reference), At: r.Created}
	if line.Kind == "" || r.Status == "PENDING" {
		return gateway.Line{}, nil
	}
	if r.Status != "SUCCESS" {
		line.Fate = gateway.Undone
	}
	line.PaymentID = r.Product.RequestID
	switch id := r.productID(); {
	case isPayment(id) && line.Kind == gateway.LinePayment:
		line.PaymentID, line.SumID = id, id
	case isPayment(id), strings.HasPrefix(id, "pr-"):
		line.PaymentID = id
	default:
		line.SumID = id
	}
	if line.Amount, err = parseSum(r.Amount, r.Currency); err != nil {
		return line, err
	}
	line.Settlement, err = r.settlement(line.Signed())
	return line, err
}

// productID gives a bare UUID the prefix that the row's product has in the API.
func (r statementRow) productID() string {
	switch {
	case uuid.Validate(r.ProductID) != nil:
		return r.ProductID
	case "pr-"+r.ProductID == r.Product.RequestID:
		return r.Product.RequestID
	}
	return map[string]string{"PAYMENT": "py-", "REFUND": "rfd-", "CHARGEBACK": "mi-dspt-"}[r.Type] + r.ProductID
}

func (r statementRow) settlement(gross money.Money) (*gateway.Settlement, error) {
	if r.Fee == nil || r.Net == "" {
		return nil, nil
	}
	fee, feeErr := parseSum(r.Fee.Fee, r.Currency)
	tax, taxErr := parseSum(r.Fee.Tax, r.Currency)
	net, netErr := parseSum(r.Net, cmp.Or(r.NetCurrency, r.Currency))
	if fee.Cents += tax.Cents; r.Fee.Status == "CANCELED" || r.Fee.Status == "REVERSED" {
		fee.Cents = 0
	}
	if gross.Cents < 0 {
		net = net.Negated()
	}
	return &gateway.Settlement{Gross: gross, Fee: fee, Net: net}, errors.Join(feeErr, taxErr, netErr)
}

// Trace implements gateway.Tracer. A refund's row has the refund's own reference.
func (g *Gateway) Trace(ctx context.Context, line gateway.Line) (gateway.Line, error) {
	traced := line
	var err error
	switch {
	case line.SumID == "":
	case line.Kind == gateway.LineRefund, line.Kind == gateway.LineRefundReturned:
		var r refund
		r, err = g.readRefund(ctx, line.SumID)
		traced.PaymentID = r.PaymentID
	default:
		var d dispute
		d, err = get[dispute](ctx, g, disputesPath+"/"+url.PathEscape(line.SumID))
		traced.PaymentID = d.PaymentID
	}
	if err == nil && isPayment(traced.PaymentID) {
		// The payment may be unrecorded too, and then only its reference finds the order.
		var attempt payment
		attempt, err = g.readPayment(ctx, traced.PaymentID)
		traced.Reference = ourReference(attempt.Reference)
	}
	// Xendit's older products have objects that these calls do not know, and an account
	// may be refused the disputes.
	_, forbidden := errors.AsType[*gateway.SetupFault](err)
	if _, refused := refusal(err); refused || forbidden {
		return line, nil
	}
	return traced, err
}
