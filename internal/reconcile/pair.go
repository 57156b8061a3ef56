package reconcile

import (
	"cmp"
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/payment"
)

const (
	// slack is how far the provider's time for a sum may be from ours.
	slack = time.Minute
	// voidWindow is how long a card payment can be voided.
	voidWindow = 24 * time.Hour
	// maxParts bounds the lines of one order that are searched for the parts of a sum.
	maxParts = 100
)

// listingWindow is the time in which a provider may list a movement: from when it was
// set going, such as by opening the order, to when we have it as done.
func listingWindow(p payment.Payment, m payment.Movement, exported, byOrderDay bool) calendar.Period {
	// A sum that came back may show only as a change to the row of its going.
	began := p.Movements[slices.IndexFunc(p.Movements, func(first payment.Movement) bool { return first.ID == m.ID })].At
	switch refund := p.RefundOf(m); {
	case m.Kind == payment.KindPayment, byOrderDay:
		began = p.CreatedAt
	case exported && m.OfRefund() && refund.CreatedAt.Sub(p.CreatedAt) < voidWindow,
		exported && !m.OfRefund() && p.Detail(m.ReceiptID).Channel != string(gateway.Card):
		// A void, and a bank's reversal of anything but a card, have no row of their own.
		began = p.CreatedAt
	case m.OfRefund() && refund.CreatedAt.Before(began):
		began = cmp.Or(refund.CreatedAt, began)
	}
	if m.At.Before(began) {
		began = m.At
	}
	return calendar.Period{From: began.Add(-slack), Until: m.At.Add(slack)}
}

// verdict is what a payment's record says of one line.
type verdict int

const (
	// lacking is a line that the record does not account for.
	lacking verdict = iota
	// idle is a line that moved no money.
	idle
	agreed
	differs
)

// pair is one line and the movements that it stands for.
type pair struct {
	line    gateway.Line
	verdict verdict
	// movements are positions in the payment's list. The first is the line's own.
	movements []int
	// missing is what a lacking line shows and the record does not: the line itself,
	// or the money that it says has left since.
	missing gateway.Line
}

func (pr pair) lacks() bool { return pr.verdict == lacking }

// pairing holds one payment against the lines that are about it. It calls nothing.
type pairing struct {
	payment.Payment
	period calendar.Period
	window func(payment.Movement) calendar.Period
	// asked says that the provider has been asked, so the record is as whole as it
	// will get. Only then is a line taken for a sum that it does not quite fit.
	asked bool

	pairs []pair
	// taken are the movements that have a line, and takenRefunds the refunds that
	// have one but no movement.
	taken        map[int]bool
	takenRefunds map[string]bool
}

// pairUp makes the surest pairs first, so that no line takes another's sum.
func (p pairing) pairUp(lines []gateway.Line) []pair {
	p.taken, p.takenRefunds = map[int]bool{}, map[string]bool{}
	for _, line := range lines {
		line = p.asRecorded(line)
		p.pairs = append(p.pairs, pair{line: line, missing: line})
	}
	// A row that only tells a sum's fate yields to one that lists the sum.
	slices.SortStableFunc(p.pairs, func(a, b pair) int { return cmp.Compare(a.line.Fate, b.line.Fate) })
	for _, pass := range []func(*pair){p.byName, p.byAmount, p.byUnfinishedRefund, p.byParts, p.byElimination} {
		for i := range p.pairs {
			if p.pairs[i].verdict == lacking {
				pass(&p.pairs[i])
			}
		}
	}
	for i := range p.pairs {
		if pr := &p.pairs[i]; pr.line.Fate != "" && pr.verdict != differs {
			p.checkFate(pr)
		}
	}
	return p.pairs
}

// asRecorded takes a partly refunded payment's row for the refund's, if its amount
// can only be the part that went.
func (p pairing) asRecorded(line gateway.Line) gateway.Line {
	if at := p.named(line); at >= 0 && line.Fate == gateway.PartlyGone && line.Amount.Cents < p.Movements[at].Amount.Cents && !p.sameAmount(line, at) {
		line.Kind, line.Fate, line.SumID = gateway.LineRefund, "", ""
	}
	return line
}

func goesAs(line gateway.Line, m payment.Movement) bool {
	return payment.MovementKind(line.Kind).Direction() == m.Kind.Direction()
}

// named is the position of the movement that a line names, or -1.
func (p pairing) named(line gateway.Line) int {
	return slices.IndexFunc(p.Movements, func(m payment.Movement) bool { return m.ID == line.SumID && goesAs(line, m) })
}

// sameAmount also accepts the order's amount for a payment to which a fee was added.
func (p pairing) sameAmount(line gateway.Line, at int) bool {
	m := p.Movements[at]
	return line.Signed() == m.Amount ||
		m.Kind == payment.KindPayment && line.Amount == money.Money{Cents: p.Detail(m.ID).OrderedCents, Currency: m.Amount.Currency}
}

func (p pairing) take(pr *pair, at int) {
	switch {
	case at < 0:
		return
	case pr.line.Fate == gateway.Undone, p.sameAmount(pr.line, at):
		pr.verdict = agreed
	default:
		pr.verdict = differs
	}
	pr.movements, p.taken[at] = []int{at}, true
}

func (p pairing) byName(pr *pair) {
	at := p.named(pr.line)
	// A second row for one sum is more money, unless it only tells the sum's fate.
	if !p.taken[at] || pr.line.Fate != "" || pr.line.SumID == pr.line.ID {
		p.take(pr, at)
	}
}

// free is the position of the first movement that a line could stand for and that
// meets the condition, or -1.
func (p pairing) free(line gateway.Line, condition func(at int) bool) int {
	for at, m := range p.Movements {
		ofAnother := line.Kind != gateway.LinePayment && p.HasReceipt(line.PaymentID) && m.ReceiptID != line.PaymentID
		if !p.taken[at] && goesAs(line, m) && !ofAnother && !p.RefundOf(m).Manual && condition(at) {
			return at
		}
	}
	return -1
}

// due reports whether this statement is the only one that could list a movement.
func (p pairing) due(at int) bool { return p.period.Covers(p.window(p.Movements[at])) }

// byAmount is for a line with no id: a like sum of another month is not that one. A
// line with an id that we do not know can only be a sum that is due and has no other.
func (p pairing) byAmount(pr *pair) {
	line := pr.line
	p.take(pr, p.free(line, func(at int) bool {
		if line.SumID != "" {
			return p.sameAmount(line, at) && p.asked && line.Fate != gateway.Undone && p.due(at)
		}
		window := p.window(p.Movements[at])
		return p.sameAmount(line, at) && (window.Overlaps(p.period) || window.Holds(line.At))
	}))
}

// byParts finds the one reversal that was recorded for several chargebacks, by a
// lookup that could see only their total.
func (p pairing) byParts(pr *pair) {
	if !p.asked || pr.line.Kind != gateway.LineReversal || len(p.pairs) > maxParts {
		return
	}
	var parts []*pair
	var cents int64
	for i := range p.pairs {
		if part := &p.pairs[i]; part.lacks() && part.line.Kind == pr.line.Kind && part.line.SumID == "" && part.line.PaymentID == pr.line.PaymentID {
			parts, cents = append(parts, part), cents+part.line.Amount.Cents
		}
	}
	at := p.free(pr.line, func(at int) bool { return p.Movements[at].Amount.Cents == -cents })
	for _, part := range parts {
		if at >= 0 && len(parts) > 1 {
			part.verdict, part.movements, p.taken[at] = agreed, []int{at}, true
		}
	}
}

// byUnfinishedRefund finds a refund that has left the provider's balance and has no
// movement: it has yet to reach the learner, or came back before it did.
func (p pairing) byUnfinishedRefund(pr *pair) {
	line := pr.line
	for _, r := range p.Refunds {
		name := string(line.Kind) + r.ID
		leaves := line.Kind == gateway.LineRefund && (r.Status == gateway.RefundFailed && line.SumID != "" || r.Status == gateway.RefundPending && p.asked)
		returns := line.Kind == gateway.LineRefundReturned && r.Status == gateway.RefundFailed
		if (leaves || returns) && r.ProviderID != "" && cmp.Or(line.SumID, r.ProviderID) == r.ProviderID && r.Amount == line.Amount && !p.takenRefunds[name] {
			pr.verdict, p.takenRefunds[name] = agreed, true
			return
		}
	}
}

// byElimination takes a line for a sum that is due and left over on our side.
func (p pairing) byElimination(pr *pair) {
	if p.asked && pr.line.Fate != gateway.Undone {
		p.take(pr, p.free(pr.line, p.due))
	}
}

// checkFate holds what a line says has become of its sum against the later movements,
// which then need no line of their own.
func (p pairing) checkFate(pr *pair) {
	undone := pr.line.Fate == gateway.Undone
	if len(pr.movements) == 0 {
		if undone {
			pr.verdict = idle
		}
		return
	}
	own := p.Movements[pr.movements[0]]
	left := own.Amount
	for at, m := range p.Movements {
		follows := m.ID == own.ID || own.Kind == payment.KindPayment && m.ReceiptID == own.ID
		if follows && at != pr.movements[0] && !p.RefundOf(m).Manual {
			pr.movements, left.Cents = append(pr.movements, at), left.Cents+m.Amount.Cents
		}
	}
	for _, r := range p.Refunds {
		if p.asked && r.ReceiptID == own.ID && r.ProviderID != "" && r.Status == gateway.RefundPending {
			left.Cents -= r.Amount.Cents
		}
	}
	switch gone := left.Cents == 0 || own.Amount.Cents > 0 && left.Cents < 0; {
	case gone:
	case pr.line.Fate == gateway.PartlyGone && left != own.Amount && p.asked:
		// The line does not say how much went, so only the provider can confirm that.
	case undone && p.asked:
		// The sum is recorded and the statement does not have it, which Checking will say.
		pr.verdict, pr.movements = idle, nil
	case undone:
		pr.verdict, pr.movements = lacking, nil
	default:
		pr.verdict = lacking
		pr.missing.Kind, pr.missing.SumID, pr.missing.Amount = gateway.LineRefund, "", left
	}
}
