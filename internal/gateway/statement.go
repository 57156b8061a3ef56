package gateway

import (
	"context"
	"io"
	"time"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/money"
)

// Lister is a PaymentGateway whose provider lists the account's transactions.
type Lister interface {
	// Statement reads one page. The first page's cursor is empty, and
	// so is next after the last. Rows that moved no money for a sale are left out.
	Statement(ctx context.Context, period calendar.Period, cursor string) (lines []Line, next string, err error)
}

// Tracer is a Lister whose refunds and reversals may not name their payment. Any
// line's ID is a cursor, for the page that starts after it.
type Tracer interface {
	// Trace asks whose a line is, and fills in what it learns. One that the provider
	// cannot place comes back as it was.
	Trace(ctx context.Context, line Line) (Line, error)
}

// Exporter is a PaymentGateway whose statement is a file from the provider's dashboard.
type Exporter interface {
	// ReadExport makes no network call. It refuses, with a fault, a file that it cannot
	// read in full. The period only tells the day from the month in a date.
	ReadExport(file io.Reader, headers Headers, period calendar.Period, visit func(Line) error) error
}

// Headers name the columns of an export, where they are not the provider's usual ones.
type Headers struct{ OrderID, Amount, Status, Type, TransactionID, Time, Fee string }

// LineKind is spelt as the kind of the movement that records the line.
type LineKind string

// The kinds of line.
const (
	LinePayment          LineKind = "payment"
	LineRefund           LineKind = "refund"
	LineReversal         LineKind = "reversal"
	LineRefundReturned   LineKind = "refund_returned"
	LineReversalReturned LineKind = "reversal_returned"
)

// Fate is what a statement says has become of a sum since, with no line for that.
type Fate string

// The fates. Undone is a sum that never moved, or else moved and went back in full.
const (
	PartlyGone Fate = "partly_gone"
	AllGone    Fate = "all_gone"
	Undone     Fate = "undone"
)

// Line is one sum on a statement. Like a Notice it is a prompt to call Lookup, and
// nothing is settled on its word.
type Line struct {
	// ID is the same each time that the row is listed, or empty if rows have no identity.
	ID   string   `bson:"id,omitempty"`
	Kind LineKind `bson:"kind"`
	Fate Fate     `bson:"fate,omitempty"`
	// Reference is the order's, as the statement has it. It may be another shop's.
	Reference string `bson:"reference,omitempty"`
	// PaymentID is the Receipt.ID or the Report.ProviderID of the payment concerned.
	PaymentID string `bson:"payment_id,omitempty"`
	// SumID is the Receipt.ID or RefundReport.ID under which a Lookup would show the
	// sum, if the statement gives it.
	SumID string `bson:"sum_id,omitempty"`
	// Amount is positive, and in the currency that the payer paid in.
	Amount money.Money `bson:",inline"`
	// At is zero if the statement does not say.
	At time.Time `bson:"at,omitempty"`
	// Settlement is nil if the statement has no fees.
	Settlement *Settlement `bson:"settlement,omitempty"`
}

// Signed is the line's amount, negative for money going out.
func (l Line) Signed() money.Money {
	if l.Kind == LineRefund || l.Kind == LineReversal {
		return l.Amount.Negated()
	}
	return l.Amount
}

// Settlement is what a line did to the account's balance, whose currency need not be
// the payer's. Gross and Net are negative for money going out, and Fee for a fee given back.
type Settlement struct {
	Gross money.Money `bson:"gross"`
	Fee   money.Money `bson:"fee"`
	Net   money.Money `bson:"net"`
}
