package midtranssim

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/dev/sim"
)

var (
	exportHeader = []string{
		"Date & time", "Order ID", "Channel", "Transaction type", "Amount", "Transaction status",
		"Transaction ID", "Transaction time", "Customer e-mail", "Note",
	}
	transactionTypes = map[sim.Kind]string{sim.Charge: "Payment", sim.Refund: "Refund", sim.Reversal: "Chargeback"}
)

// line is a row of the export.
type line struct {
	sim.Entry
	status string
	of     *transaction
}

// FeeCents implements sim.Provider. The export shows no fees.
func (*Simulator) FeeCents(sim.Kind, int64) int64 { return 0 }

// Export is the dashboard's CSV of the rows dated from from and before until, newest
// first. A payment is dated when it was opened, and a refund when it was asked for.
func (s *Simulator) Export(from, until time.Time) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	lines := slices.DeleteFunc(s.allLines(), func(l line) bool { return l.At.Before(from) || !l.At.Before(until) })
	slices.SortStableFunc(lines, func(a, b line) int { return a.At.Compare(b.At) })
	var file bytes.Buffer
	// A buffer takes every write.
	w := csv.NewWriter(&file)
	_ = w.Write(exportHeader)
	for _, l := range slices.Backward(lines) {
		at := local(l.At)
		_ = w.Write([]string{at, l.Reference, l.of.kind, transactionTypes[l.Kind], decimal(l.Amount.Cents), l.status, l.of.id, at, l.of.order.shown.Email, ""})
	}
	w.Flush()
	return file.Bytes()
}

// allLines leaves out an invented return or reinstatement: Midtrans has neither.
func (s *Simulator) allLines() []line {
	var strays []line
	invented := map[*transaction][]sim.Entry{}
	for _, made := range s.Books.Inventions() {
		switch o := s.orders[made.Reference]; {
		case transactionTypes[made.Kind] == "":
		case made.Kind != sim.Charge && o != nil && o.latest != nil:
			t := cmp.Or(o.firstPaid, o.latest)
			invented[t] = append(invented[t], made.Entry)
		default:
			strays = append(strays, s.strayLine(made, o))
		}
	}
	lines := make([]line, 0, len(s.opened))
	for _, t := range s.opened {
		lines = s.appendLines(lines, t, append(s.outflows(t), invented[t]...))
	}
	return append(lines, strays...)
}

// strayLine is an invention with a transaction of its own.
func (s *Simulator) strayLine(made sim.Invention, o *order) line {
	l := line{made.Entry, "settlement", &transaction{id: made.UUID, channel: channels["card"], order: cmp.Or(o, &order{})}}
	if made.Kind != sim.Charge {
		l.status = outflowStatus(made.Kind, 0)
	}
	if s.OneRowPerTransaction.Load() {
		l.Kind = sim.Charge
	}
	return l
}

// outflows are the transaction's refunds and chargebacks, as the books have them.
func (s *Simulator) outflows(t *transaction) (outflows []sim.Entry) {
	for _, r := range t.refunds {
		kind := sim.Refund
		if r.key == "" {
			kind = sim.Reversal
		}
		if entry, listed := s.Books.Restate(t.entry(kind, r.cents, r.createdAt)); listed {
			outflows = append(outflows, entry)
		}
	}
	return outflows
}

func (s *Simulator) appendLines(lines []line, t *transaction, outflows []sim.Entry) []line {
	payment, listed := s.Books.Restate(t.entry(sim.Charge, t.amount.Cents, t.createdAt))
	status, left, oneRow := s.paymentStatus(t), t.amount.Cents, s.OneRowPerTransaction.Load()
	var own []line
	for _, outflow := range outflows {
		left -= outflow.Amount.Cents
		if !oneRow {
			own = append(own, line{outflow, outflowStatus(outflow.Kind, left), t})
		} else if status != "deny" {
			status = outflowStatus(outflow.Kind, left)
		}
	}
	if listed {
		lines = append(lines, line{payment, status, t})
	}
	return append(lines, own...)
}

// paymentStatus is the status that the transaction would have without its outflows.
// It does not age the transaction, which would queue a notification.
func (s *Simulator) paymentStatus(t *transaction) string {
	status := cmp.Or(t.due(s.Now()), t.status)
	if t.collected && t.unpaid() {
		undoneBy := sim.Reversal
		if status == "cancel" {
			undoneBy = sim.Refund
		}
		if _, listed := s.Books.Restate(sim.Entry{Kind: undoneBy, Reference: t.order.id}); !listed {
			return "settlement"
		}
	} else if len(t.refunds) > 0 {
		return "settlement"
	}
	return t.spell(status)
}

func outflowStatus(kind sim.Kind, leftCents int64) string {
	status := "refund"
	if kind == sim.Reversal {
		status = "chargeback"
	}
	if leftCents > 0 {
		return "partial_" + status
	}
	return status
}
