package midtranssim

import (
	"cmp"
	"crypto/rand"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/money"
)

const (
	typeCard     = "credit_card"
	typeTransfer = "bank_transfer"
	// settlementDelay is how long a captured card payment takes to settle.
	settlementDelay = 24 * time.Hour
)

var wib = time.FixedZone("WIB", 7*60*60)

// order is everything that has happened under one order id.
type order struct {
	id string
	// latest is nil until a Snap page's payer picks a method.
	latest *transaction
	// listed is the newest transaction that the order id finds.
	listed *transaction
	// firstPaid is the first that collected money.
	firstPaid *transaction
	page      *page
	shown     Shown
	// spentTokens is kept by order, so that tests can share the well-known tokens.
	spentTokens []string
}

type transaction struct {
	channel
	id, status, fraud, bankCode     string
	order                           *order
	amount                          money.Money
	createdAt, expiresAt, settledAt time.Time
	// feeCents is the part of the amount that the order did not ask for.
	feeCents int64
	// account is the fields of a virtual account or a shop's bill, which every reply repeats.
	account object
	refunds []*refund
	// collected stays true when the money has gone back.
	collected bool
}

func (t *transaction) challenged() bool { return t.status == "capture" && t.fraud == "challenge" }

// unpaid reports whether the transaction has ended without the merchant's money.
func (t *transaction) unpaid() bool {
	return t.status == "deny" || t.status == "cancel" || t.status == "expire"
}

// taken reports whether the order id is refused to a new charge.
func (o *order) taken() bool { return o.latest != nil && !o.latest.unpaid() }

func (o *order) open(now time.Time) bool {
	if o.taken() {
		return o.latest.status == "pending" || o.latest.challenged()
	}
	return o.page != nil && o.page.live(now)
}

// isAt reports whether a payer's URL leads to the order's newest page or transaction.
func (o *order) isAt(url string) bool {
	if o.page != nil {
		return strings.Contains(url, o.page.token)
	}
	return strings.Contains(url, o.latest.id)
}

// order returns the order as it stands now, or a blank one that is not stored.
func (s *Simulator) order(id string) (o *order, known bool) {
	if o, known = s.orders[id]; !known {
		return &order{id: id}, false
	}
	if o.latest != nil {
		s.age(o.latest)
	}
	return o, true
}

func (s *Simulator) store(o *order) { s.orders[o.id], s.maybeOpen[o.id] = o, o }

// due is the status that the passing of time has earned the transaction, if any.
func (t *transaction) due(now time.Time) string {
	switch {
	case t.status == "pending" && !now.Before(t.expiresAt):
		return "expire"
	case t.voidable() && !now.Before(t.createdAt.Add(settlementDelay)):
		return "settlement"
	}
	return ""
}

// age does to a transaction what the passing of time would have.
func (s *Simulator) age(t *transaction) {
	status := t.due(s.Now())
	if status == "settlement" {
		t.settledAt = t.createdAt.Add(settlementDelay)
	}
	if status != "" {
		s.become(t, status)
	}
}

// begin adds a transaction, which has no status yet.
func (s *Simulator) begin(o *order, c channel, amount money.Money, expiresAt time.Time) *transaction {
	t := &transaction{id: uuid.NewString(), channel: c, fraud: "accept", order: o, amount: amount, createdAt: s.Now(), expiresAt: expiresAt}
	if c.byID {
		t.id = "A1" + s.Now().Format("20060102150405") + rand.Text()[:10] + "ID"
	} else {
		o.listed = t
	}
	t.account = s.openAccount(c)
	o.latest, s.transactions[t.id], s.opened = t, t, append(s.opened, t)
	s.store(o)
	return t
}

// become changes the status and queues the notification.
func (s *Simulator) become(t *transaction, status string) {
	t.status = status
	body, _ := json.Marshal(t.under(t.order.id))
	s.Webhooks.Add(sim.Webhook{Body: body})
}

func (s *Simulator) collect(t *transaction) {
	s.record(sim.Charge, t, t.amount.Cents)
	t.collected, t.fraud, t.order.firstPaid = true, "accept", cmp.Or(t.order.firstPaid, t)
	if t.kind == typeCard {
		s.become(t, "capture")
		return
	}
	t.settledAt = s.Now()
	s.become(t, "settlement")
}

func (s *Simulator) record(kind sim.Kind, t *transaction, cents int64) {
	s.Journal.Add(t.entry(kind, cents, s.Now()))
}

func (t *transaction) entry(kind sim.Kind, cents int64, at time.Time) sim.Entry {
	return sim.Entry{Kind: kind, Reference: t.order.id, Amount: money.Money{Cents: cents, Currency: t.amount.Currency}, At: at}
}

// view is the transaction as a reply shows it.
func (t *transaction) view() object {
	if t.hidesOrder {
		return t.under(t.id)
	}
	return t.under(t.order.id)
}

// under is the transaction's fields, signed, with the given order id.
func (t *transaction) under(orderID string) object {
	code, status := "200", t.spell(t.status)
	switch {
	case status == "pending", t.challenged():
		code = "201"
	case t.status == "deny":
		code = "202"
	case t.status == "expire":
		code = "407"
	}
	gross := decimal(t.amount.Cents)
	signature := sha512.Sum512([]byte(orderID + code + gross + ServerKey))
	view := object{
		"status_code": code, "signature_key": hex.EncodeToString(signature[:]), "merchant_id": "G000000000",
		"transaction_id": t.id, "order_id": orderID, "payment_type": t.kind,
		"transaction_status": status, "fraud_status": t.fraud, "gross_amount": gross, "currency": t.amount.Currency,
		"transaction_time": local(t.createdAt), "expiry_time": local(t.expiresAt),
	}
	maps.Copy(view, t.account)
	if t.bankCode != "" {
		view["channel_response_code"] = t.bankCode
	}
	if !t.settledAt.IsZero() {
		view["settlement_time"] = local(t.settledAt)
	}
	if t.feeCents != 0 {
		view["metadata"] = object{"extra_info": object{"gross_amount_info": object{
			"original_amount": fmt.Sprint((t.amount.Cents - t.feeCents) / 100), "gross_amount": t.amount.Cents / 100,
		}}}
	}
	if len(t.refunds) > 0 {
		view["refund_amount"] = decimal(t.amount.Cents - t.left())
	}
	if t.status == "refund" || t.status == "partial_refund" {
		var refunds []object
		for _, r := range t.refunds {
			refunds = append(refunds, r.view())
		}
		view["refunds"] = refunds
	}
	return view
}

func decimal(cents int64) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

func local(at time.Time) string { return at.In(wib).Format(time.DateTime) }
