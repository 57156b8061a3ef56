package stripesim

import (
	"math"
	"strings"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/money"
)

const (
	feePerMille     = 29
	disputeFeeCents = 1500
)

// source is the object behind a balance transaction. A payout's has no intent.
type source struct {
	id      string
	intent  *intent
	refund  *refund
	dispute *dispute
}

type row = sim.Row[source]

// categories holds each kind's reporting category and type.
var categories = map[sim.Kind]struct{ name, kind string }{
	sim.Charge: {"charge", "charge"}, sim.Refund: {"refund", "refund"}, sim.Return: {"refund_failure", "refund_failure"},
	sim.Reversal: {"dispute", "adjustment"}, sim.Reinstatement: {"dispute_reversal", "adjustment"}, sim.Withdrawal: {"payout", "payout"},
}

func (s *Simulator) book(kind sim.Kind, units int64, from source) (id string) {
	id = s.newID("txn")
	s.statement.Add(row{Entry: s.entry(kind, from.intent, units), ID: id, Source: from})
	return id
}

// Withdraw has Stripe pay the merchant out.
func (s *Simulator) Withdraw(amount money.Money) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.statement.Add(row{Entry: sim.Entry{Kind: sim.Withdrawal, Amount: amount, At: s.Now()}, ID: s.newID("txn"), Source: source{id: s.newID("po")}})
}

// SettleIn has the whole statement converted into a currency. As with Stripe's
// exchange_rate, an amount in minor units times the rate is the settled amount in
// minor units. An empty currency leaves each sum in its own.
func (s *Simulator) SettleIn(currency string, rate float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settlementCurrency, s.exchangeRate = strings.ToLower(currency), rate
}

// FeeCents implements sim.Provider. The sum and the fee are in the settlement
// currency. A dispute that is won gives its fee back.
func (*Simulator) FeeCents(kind sim.Kind, cents int64) int64 {
	switch kind {
	case sim.Charge:
		return cents * feePerMille / 1000
	case sim.Reversal:
		return disputeFeeCents
	case sim.Reinstatement:
		return -disputeFeeCents
	}
	return 0
}

// invent gives a payment an intent of its own, since an intent collects only once.
func (s *Simulator) invent(made sim.Invention) row {
	suffix := "_sim" + strings.ReplaceAll(made.UUID, "-", "")
	units := toUnits(made.Amount.Cents, made.Amount.Currency)
	from := source{id: "ch" + suffix}
	from.intent = &intent{
		id: "pi" + suffix, reference: made.Reference, status: succeeded, currency: strings.ToLower(made.Amount.Currency),
		amount: units, received: units, charge: object{"id": from.id, "object": "charge", "status": succeeded},
	}
	if o := s.orders[made.Reference]; made.Kind != sim.Charge && o != nil && o.intent != nil {
		from.intent = o.intent
	}
	switch made.Kind {
	case sim.Refund, sim.Return:
		from.id = "re" + suffix
		from.refund = &refund{id: from.id, status: succeeded, created: made.At.Unix()}
		if made.Kind == sim.Return {
			from.refund.status = "failed"
		}
	case sim.Reversal, sim.Reinstatement:
		from.id = "dp" + suffix
		from.dispute = &dispute{id: from.id, status: "needs_response", transactions: []object{}}
		if made.Kind == sim.Reinstatement {
			from.dispute.status = "won"
		}
	case sim.Withdrawal:
		from = source{id: "po" + suffix}
	}
	return row{Entry: made.Entry, ID: "txn" + suffix, Source: from}
}

func (s *Simulator) renderRow(r row) object {
	currency, amount := strings.ToLower(r.Amount.Currency), toUnits(r.Signed(), r.Amount.Currency)
	var rate any
	if s.settlementCurrency != "" && s.settlementCurrency != currency {
		currency, amount, rate = s.settlementCurrency, int64(math.Round(float64(amount)*s.exchangeRate)), s.exchangeRate
	}
	fee, details := toUnits(s.FeeCents(r.Kind, toCents(amount, currency)), currency), []object{}
	if fee != 0 {
		details = append(details, object{"type": "stripe_fee", "amount": fee, "currency": currency})
	}
	return object{
		"id": r.ID, "object": "balance_transaction", "source": r.Source.id, "created": r.At.Unix(),
		"reporting_category": categories[r.Kind].name, "type": categories[r.Kind].kind,
		"amount": amount, "currency": currency, "exchange_rate": rate, "fee": fee, "fee_details": details, "net": amount - fee,
		"status": "available", "available_on": r.At.Unix(),
	}
}

// renderSource repeats the row's amount, so that a misstated sum is wrong in the
// payer's currency too.
func renderSource(r row, withIntent bool) (o object) {
	in := r.Source.intent
	switch from := r.Source; {
	case in == nil:
		o = object{"id": from.id, "object": "payout", "status": "paid", "created": r.At.Unix()}
	case from.refund != nil:
		o = from.refund.render(in)
		o["charge"] = in.charge["id"]
	case from.dispute != nil:
		o = from.dispute.render(in)
		o["charge"] = in.charge["id"]
	default:
		o = object{
			"id": from.id, "object": "charge", "status": succeeded, "paid": true, "captured": true, "created": r.At.Unix(),
			"amount_captured": toUnits(r.Amount.Cents, r.Amount.Currency), "payment_intent": in.id, "metadata": metadata(in.reference),
		}
	}
	o["amount"], o["currency"] = toUnits(r.Amount.Cents, r.Amount.Currency), strings.ToLower(r.Amount.Currency)
	if in != nil && withIntent {
		o["payment_intent"] = in.render(false)
	}
	return o
}
