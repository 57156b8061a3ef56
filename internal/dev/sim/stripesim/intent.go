package stripesim

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/sekali-dev/sekali/internal/dev/sim"
)

// Card tokens that Stripe refuses to attach to an intent.
const (
	TokenUnknown = "pm_unknown"
	// TokenSpent has paid before. Its refusal has neither a code nor a parameter.
	TokenSpent = "pm_spent"
	// TokenOtherMode was made with the account's publishable key of the other mode.
	TokenOtherMode = "pm_other_mode"
)

// TokenRealCard is no test card, so a test key has it declined.
const TokenRealCard = "pm_real_card"

const (
	needsCard    = "requires_payment_method"
	needsConfirm = "requires_confirmation"
	needsAction  = "requires_action"
	succeeded    = "succeeded"
	canceled     = "canceled"
)

type intent struct {
	id, reference, status, currency string
	card, cancellationReason        string
	amount, received                int64
	lastError, charge               object
	refunds                         []*refund
	disputes                        []*dispute
}

func (in *intent) render(withCharge bool) object {
	o := object{
		"id": in.id, "object": "payment_intent", "status": in.status, "amount": in.amount,
		"amount_received": in.received, "currency": in.currency, "metadata": metadata(in.reference),
		"last_payment_error": in.lastError, "latest_charge": in.charge["id"], "cancellation_reason": in.cancellationReason,
	}
	if withCharge {
		o["latest_charge"] = in.charge
	}
	if in.status == needsAction {
		o["next_action"] = object{"type": "redirect_to_url", "redirect_to_url": object{"url": pagesURL + "3ds/" + in.id}}
	}
	return o
}

func (s *Simulator) newIntent(reference string, amount int64, currency string) *intent {
	in := &intent{id: s.newID("pi"), reference: reference, status: needsCard, amount: amount, currency: currency}
	s.intents[in.id] = in
	return in
}

func number(r *http.Request, field string) int64 {
	n, _ := strconv.ParseInt(r.Form.Get(field), 10, 64)
	return n
}

// tooSmall knows half a dollar in dollars and, at one fixed rate, in rupiah.
func tooSmall(amount int64, currency string) bool {
	return amount < 1 || currency == "usd" && amount < 50 || currency == "idr" && amount < 800_000
}

func (s *Simulator) createIntent(r *http.Request) reply {
	amount, currency, card := number(r, "amount"), r.Form.Get("currency"), r.Form.Get("payment_method")
	if refusal, refused := s.refuseOrder(r); refused {
		return refusal
	}
	switch {
	case currency == "":
		return invalid("parameter_missing", "A currency is required.")
	case tooSmall(amount, currency):
		return invalidParam("amount", "amount_too_small", "The amount must be worth at least 50 US cents.")
	case card == TokenUnknown:
		return invalidParam("payment_method", "resource_missing", "No such payment method: "+card)
	case card == TokenOtherMode:
		return invalidParam("payment_method", "resource_missing", "No such payment method: "+card+"; a similar object exists in live mode, but a test mode key was used to make this request.")
	case card == TokenSpent:
		return invalid("", "This payment method was used before, and cannot be used again.")
	}
	in := s.newIntent(r.Form.Get("metadata["+referenceField+"]"), amount, currency)
	if in.card = card; card != "" {
		in.status = needsConfirm
	}
	s.orders[in.reference] = &order{intent: in}
	if r.Form.Get("confirm") == "true" {
		return s.confirmIntent(in, r)
	}
	return s.readIntent(in, r)
}

func (s *Simulator) readIntent(in *intent, r *http.Request) reply {
	return success(in.render(expands(r.Form, "latest_charge")))
}

func (s *Simulator) confirmIntent(in *intent, r *http.Request) reply {
	card := cmp.Or(r.Form.Get("payment_method"), in.card)
	if in.status == succeeded || in.status == canceled || card == "" {
		return invalid("payment_intent_unexpected_state", "This intent cannot be confirmed: its status is "+in.status)
	}
	if refusal, refused := s.refuseOrder(r); refused {
		return refusal
	}
	s.orders[in.reference] = &order{intent: in}
	switch {
	case card == sim.TokenDeclined:
		s.decline(in, "generic_decline")
	case card == TokenRealCard && keyOf(r) != LiveKey:
		s.decline(in, "test_mode_live_card")
	case card == sim.TokenInsufficientFunds:
		s.decline(in, "insufficient_funds")
	case card == sim.TokenChallenge && r.Form.Get("error_on_requires_action") == "true":
		s.decline(in, "authentication_required")
	case card == sim.TokenChallenge:
		in.status, s.waiting[in.reference] = needsAction, true
	default:
		s.collect(in, in.amount, "card")
	}
	if in.status == needsCard {
		return reply{http.StatusPaymentRequired, encode(object{"error": in.lastError})}
	}
	return s.readIntent(in, r)
}

func (s *Simulator) cancelIntent(in *intent, r *http.Request) reply {
	if in.status == succeeded || in.status == canceled {
		return invalid("payment_intent_unexpected_state", "This intent cannot be cancelled: its status is "+in.status)
	}
	in.status, in.cancellationReason, in.lastError = canceled, r.Form.Get("cancellation_reason"), nil
	s.emit("payment_intent.canceled", in.render(false))
	return s.readIntent(in, r)
}

func (s *Simulator) newCharge(status string) object {
	return object{"id": s.newID("ch"), "object": "charge", "status": status, "created": s.Now().Unix()}
}

func (s *Simulator) collect(in *intent, amount int64, method string) {
	in.status, in.received, in.lastError, in.charge = succeeded, amount, nil, s.newCharge(succeeded)
	in.charge["payment_method_details"] = object{"type": method}
	s.journal(sim.Charge, in, amount)
	s.book(sim.Charge, amount, source{id: in.charge["id"].(string), intent: in})
	s.emit("payment_intent.succeeded", in.render(false))
}

func (s *Simulator) decline(in *intent, code string) {
	in.charge = s.newCharge("failed")
	in.charge["failure_code"], in.charge["outcome"] = "card_declined", object{"type": "issuer_declined", "reason": code}
	s.fail(in, object{"type": "card_error", "code": "card_declined", "decline_code": code})
}

// fail detaches the card, and leaves the intent payable with another.
func (s *Simulator) fail(in *intent, cause object) {
	cause["payment_method"] = object{"id": in.card, "object": "payment_method"}
	in.status, in.card, in.lastError = needsCard, "", cause
	s.emit("payment_intent.payment_failed", in.render(false))
}
