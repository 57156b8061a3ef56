package xenditsim

import (
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/money"
)

const (
	feePerMille = 29
	vatPercent  = 11
)

// transaction is what stands behind a row. Xendit shows no sample of a refund's or
// a chargeback's, so their ids and references are a reading of its field notes.
type transaction struct {
	productID, reference, channel string
	// requestID is empty for a row without product_data.
	requestID string
	// booked is when the row was really made, whatever its date.
	booked time.Time
	failed bool
	// A refund or a dispute goes on changing its row's status.
	refund  *refund
	dispute *dispute
}

type row = sim.Row[*transaction]

var transactionTypes = map[sim.Kind]string{
	sim.Charge: "PAYMENT", sim.Refund: "REFUND", sim.Return: "REFUND",
	sim.Reversal: "CHARGEBACK", sim.Reinstatement: "CHARGEBACK", sim.Withdrawal: "WITHDRAWAL",
}

func (s *Simulator) book(kind sim.Kind, reference string, amount money.Money, t *transaction) row {
	t.booked = s.Now()
	r := row{Entry: sim.Entry{Kind: kind, Reference: reference, Amount: amount, At: t.booked}, ID: "txn_" + uuid.NewString(), Source: t}
	s.statement.Add(r)
	return r
}

func (s *Simulator) bookPayment(p *payment) {
	t := &transaction{productID: p.id, reference: p.reference, channel: p.channel, requestID: p.requestID, failed: p.failureCode != ""}
	s.attempts[p.reference] = append(s.attempts[p.reference], s.book(sim.Charge, p.order.reference, p.amount, t))
}

// bookAgainst books a refund or a chargeback. Xendit promises product_data only for
// payments, so here only a card's other rows have it.
func (s *Simulator) bookAgainst(p *payment, kind sim.Kind, amount money.Money, t *transaction) {
	if t.channel = p.channel; p.channel == cards {
		t.requestID = p.requestID
	}
	s.book(kind, p.order.reference, amount, t)
}

// Withdraw has the merchant move money to its bank.
func (s *Simulator) Withdraw(amount money.Money) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := uuid.NewString()
	s.book(sim.Withdrawal, "", amount, &transaction{productID: id, reference: id, channel: bank})
}

// invent names the payment in every way that a row can, since no read by id will.
func (s *Simulator) invent(made sim.Invention) row {
	prefix := map[string]string{"PAYMENT": "py-", "REFUND": "rfd-", "CHARGEBACK": "mi-dspt-"}[transactionTypes[made.Kind]]
	t := &transaction{productID: prefix + made.UUID, reference: made.Reference, channel: cards, requestID: "pr-" + made.UUID, booked: made.At}
	if orders := s.byReference[made.Reference]; len(orders) > 0 {
		switch o := orders[len(orders)-1]; {
		case made.Kind != sim.Charge && len(o.collected) > 0:
			p := o.collected[0]
			t.reference, t.channel, t.requestID = p.reference, p.channel, p.requestID
		case o.isSession():
			t.reference += "_" + made.UUID[:8]
		default:
			t.channel, t.requestID = o.channel, o.id
		}
	}
	return row{Entry: made.Entry, ID: "txn_" + made.UUID, Source: t}
}

// FeeCents implements sim.Provider. It is the fee and its tax together.
func (*Simulator) FeeCents(kind sim.Kind, cents int64) int64 {
	fee, tax := fees(kind, cents)
	return fee + tax
}

// fees are in whole rupiah.
func fees(kind sim.Kind, cents int64) (feeCents, taxCents int64) {
	if kind != sim.Charge {
		return 0, 0
	}
	rupiah := cents / money.CentsPerRupiah * feePerMille / 1000
	return money.Rupiah(rupiah).Cents, money.Rupiah(rupiah * vatPercent / 100).Cents
}

// state is the row's status and when that last changed. A row that does not exist
// in this account's way of listing has no status.
func (s *Simulator) state(r row) (status string, updated time.Time) {
	switch t := r.Source; {
	case t.failed:
		return "FAILED", t.booked
	case t.refund != nil && t.refund.status == "SUCCEEDED":
		return "SUCCESS", t.refund.updated
	case t.refund != nil:
		return t.refund.status, t.refund.updated
	case t.dispute == nil || t.dispute.status != "WON" || !s.ReverseWonChargebacks.Load():
		return "SUCCESS", t.booked
	case r.Kind == sim.Reversal:
		return "REVERSED", t.dispute.updated
	}
	return "", time.Time{}
}

func created(r row) time.Time { return r.At.UTC().Truncate(time.Millisecond) }

// rowView names whatever was paid by QRIS by a bare UUID, as Xendit's reports do.
func (s *Simulator) rowView(r row) object {
	t := r.Source
	status, updated := s.state(r)
	product := t.productID
	if t.channel == qris {
		product = strings.NewReplacer("py-", "", "rfd-", "", "mi-dspt-", "").Replace(product)
	}
	fee, tax, feeStatus := int64(0), int64(0), "NOT_APPLICABLE"
	if status == "SUCCESS" && r.Kind == sim.Charge {
		fee, tax = fees(r.Kind, r.Amount.Cents)
		feeStatus = "COMPLETED"
	}
	number := func(cents int64) any { return major(money.Money{Cents: cents, Currency: r.Amount.Currency}) }
	category, code := listedChannel(t.channel)
	view := object{
		"id": r.ID, "product_id": product, "reference_id": t.reference, "business_id": "simulator",
		"type": transactionTypes[r.Kind], "status": status, "cashflow": "MONEY_IN", "settlement_status": nil,
		"channel_category": category, "channel_code": code, "account_identifier": nil,
		"currency": r.Amount.Currency, "amount": major(r.Amount),
		"net_amount_currency": r.Amount.Currency, "net_amount": number(r.Amount.Cents - fee - tax),
		"created": created(r), "updated": created(r).Add(updated.Sub(t.booked)).Truncate(time.Millisecond),
		"fee": object{
			"xendit_fee": number(fee), "value_added_tax": number(tax),
			"xendit_withholding_tax": 0, "third_party_withholding_tax": 0, "status": feeStatus,
		},
	}
	switch {
	case r.Signed() < 0:
		view["cashflow"] = "MONEY_OUT"
	case status == "SUCCESS":
		view["settlement_status"] = "PENDING"
	}
	if t.requestID != "" {
		view["product_data"] = object{"payment_request_id": t.requestID}
	}
	return view
}
