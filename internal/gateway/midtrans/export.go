package midtrans

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/sheet"
)

// The columns of an export, in the order of exportColumns.
const (
	columnOrder = iota
	columnAmount
	columnStatus
	columnType
	columnTransaction
	columnTime
	columnOpened
	columnFee
)

// maxOrderIDBytes is five times what Midtrans allows.
const maxOrderIDBytes = 255

var _ gateway.Exporter = (*Gateway)(nil)

// exportColumns makes a column that the caller names a required one.
func exportColumns(named gateway.Headers) []sheet.Column {
	column := func(given, usual string, optional bool) sheet.Column {
		return sheet.Column{Name: cmp.Or(given, usual), Optional: optional && given == ""}
	}
	columns := []sheet.Column{
		column(named.OrderID, "Order ID", false), column(named.Amount, "Amount", false), column(named.Status, "Transaction status", false),
		column(named.Type, "Transaction type", true), column(named.TransactionID, "Transaction ID", true),
		column(named.Time, "Date & time", true), column("", "Transaction time", true), column(named.Fee, "Fee", true),
	}
	// A usual header that the caller has given another meaning keeps only that one.
	for i, c := range columns {
		if c.Optional && slices.ContainsFunc(columns, func(other sheet.Column) bool { return !other.Optional && strings.EqualFold(other.Name, c.Name) }) {
			columns[i].Name += " (unused)"
		}
	}
	return columns
}

// meaning is what a status says of a row's sum.
type meaning struct {
	moved bool
	// outflow is the kind of sum that the status says has left the payment.
	outflow gateway.LineKind
	fate    gateway.Fate
}

// statuses are the API's, and "success". No real export has been seen, so any other is
// refused: skipping it could hide money.
var statuses = map[string]meaning{
	"settlement": {moved: true}, "capture": {moved: true}, "success": {moved: true},

	"refund": {true, gateway.LineRefund, gateway.AllGone}, "partial_refund": {true, gateway.LineRefund, gateway.PartlyGone},
	"chargeback": {true, gateway.LineReversal, gateway.AllGone}, "partial_chargeback": {true, gateway.LineReversal, gateway.PartlyGone},

	// A bank's reversal is a denial, and a card's void a cancellation.
	"deny": {moved: true, fate: gateway.Undone}, "cancel": {moved: true, fate: gateway.Undone},

	"pending": {}, "authorize": {}, "challenge": {}, "expire": {}, "failure": {},
}

// spellings are how a dashboard may put the statuses for people.
var spellings = map[string]string{
	"settled": "settlement", "captured": "capture", "refunded": "refund", "partially_refunded": "partial_refund",
	"denied": "deny", "canceled": "cancel", "cancelled": "cancel", "expired": "expire", "failed": "failure",
}

var underscores = strings.NewReplacer(" ", "_", "-", "_")

// ReadExport implements gateway.Exporter. It takes a refund or a chargeback as a row of
// its own, or as the status of its payment's row.
func (*Gateway) ReadExport(file io.Reader, headers gateway.Headers, period calendar.Period, visit func(gateway.Line) error) error {
	return sheet.Read(file, exportColumns(headers), func(row sheet.Row) error {
		word := underscores.Replace(strings.ToLower(row.Text(columnStatus)))
		status, known := statuses[cmp.Or(spellings[word], word)]
		switch order, id := row.Text(columnOrder), row.Text(columnTransaction); {
		case word+id == "" && uuid.Validate(order) != nil:
			// A total or a remark that somebody added, and no order of ours.
			return nil
		case !known:
			return row.Refuse(columnStatus, "This is no status of a Midtrans transaction, such as settlement or expire.")
		case !status.moved:
			return nil
		case order+id == "" || len(order) > maxOrderIDBytes:
			return row.Refuse(columnOrder, "A transaction needs an order id, of at most %d bytes.", maxOrderIDBytes)
		}
		line, err := exportLine(row, status, period)
		if err != nil || line.Amount.Cents == 0 {
			return err
		}
		return visit(line)
	})
}

// exportLine has no amount if the row moved nothing after all.
func exportLine(row sheet.Row, status meaning, period calendar.Period) (line gateway.Line, err error) {
	cents, err := row.Cents(columnAmount)
	if err != nil {
		return line, err
	}
	line = gateway.Line{Reference: row.Text(columnOrder), Amount: money.Money{Cents: max(cents, -cents), Currency: money.IDR}}
	if id := row.Text(columnTransaction); plainID.MatchString(id) {
		line.PaymentID = id
	}
	switch kind := strings.ToLower(row.Text(columnType)); {
	case strings.Contains(kind, "chargeback"):
		line.Kind = gateway.LineReversal
	case strings.Contains(kind, "refund"), cents < 0:
		line.Kind = cmp.Or(status.outflow, gateway.LineRefund)
	default:
		line.Kind, line.Fate, line.ID, line.SumID = gateway.LinePayment, status.fate, line.PaymentID, line.PaymentID
	}
	if line.Kind != gateway.LinePayment && status.fate == gateway.Undone {
		return gateway.Line{}, nil
	}
	if line.At, err = exportTime(row, period); err != nil || row.Text(columnFee) == "" {
		return line, err
	}
	fee, err := row.Cents(columnFee)
	gross, fee := line.Signed(), max(fee, -fee)
	line.Settlement = &gateway.Settlement{Gross: gross, Fee: money.Money{Cents: fee, Currency: money.IDR}, Net: money.Money{Cents: gross.Cents - fee, Currency: money.IDR}}
	return line, err
}

// exportTime is zero if the period does not settle a date such as 03/04/2027. No
// match depends on it.
func exportTime(row sheet.Row, period calendar.Period) (time.Time, error) {
	column := columnTime
	if row.Text(column) == "" {
		column = columnOpened
	}
	readings, err := row.Times(column, wib)
	if len(readings) > 1 {
		readings = slices.DeleteFunc(readings, func(at time.Time) bool { return !period.Holds(at) })
	}
	if len(readings) != 1 {
		return time.Time{}, err
	}
	return readings[0].UTC(), err
}
