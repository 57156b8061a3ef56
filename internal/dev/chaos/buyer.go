package chaos

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/midtranssim"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

// maxSwitches is how often one buyer changes their way to pay.
const maxSwitches = 3

// What payers did, as the report counts it.
const (
	paidInTime       = "payers who paid in time"
	paidAFee         = "payers with a fee or a promotion"
	paidUnlisted     = "payers whom no order id finds"
	switched         = "buyers who replaced an order"
	paidAfterSwitch  = "payers who paid late for an order that they had left"
	paidBesideAnOpen = "payers who paid with two orders open"
	boughtAgain      = "buyers who paid and then began a new purchase"
)

// purchase is shared by the orders that a buyer opens to get a course once.
type purchase struct{ paid bool }

func (e errand) buy(ctx context.Context, kind, owner string) {
	it := e.order(kind, owner)
	e.follow(ctx, it, e.do(ctx, it))
}

// follow is all that comes of an order's answer.
func (e errand) follow(ctx context.Context, it *intent, a answer) {
	if e.Naive {
		return
	}
	if a.NextAction != nil {
		e.decide(ctx, it, a)
	}
	switch roll := e.random.IntN(100); {
	case a.PaymentStatus != "paid":
	case roll < 5 && it.kind == byCard:
		e.chargeBack(it, a)
	case roll < 17:
		// Two halves can both succeed. Of two wholes, only one may.
		cents := it.cents / (1 + e.random.Int64N(2))
		for range 1 + e.random.IntN(2) {
			e.refund(ctx, a.ID, cents)
		}
	}
}

func (e errand) chargeBack(it *intent, a answer) {
	if e.providers[a.Provider].Reverse(reference(it.owner, it.key)) == nil {
		e.effects.add("chargebacks", 1)
	}
}

func (e errand) refund(ctx context.Context, id string, cents int64) {
	e.do(ctx, &intent{
		kind: refund, owner: "finance-1", role: "finance", cents: cents, about: id,
		path: "/api/enrollments/" + id + "/refunds", body: object{"amount_cents": cents},
	})
}

func newOrder(owner, course string) *intent {
	return &intent{owner: owner, cents: priceCents, path: "/api/enrollments", body: object{"course_id": course, "amount_cents": priceCents}, purchase: &purchase{}}
}

func (e errand) openCourse() string { return fmt.Sprint("open-", e.random.IntN(openCourses)) }

func (e errand) order(kind, owner string) *intent {
	it := newOrder(owner, e.openCourse())
	if offer := e.offer(); !e.Naive {
		switch roll := e.random.IntN(100); {
		case roll < 20:
			it.body["course_id"] = fmt.Sprint("limited-", offer)
		case roll < 35:
			it.body["course_id"] = lateLimited(offer)
		}
		if e.chance(20) {
			it.body["voucher_code"], it.cents = fmt.Sprint("HALFOFF", offer), priceCents/2
		}
		if e.chance(5) {
			it.body["phone"], it.body["whatsapp_opt_in"] = phone, true
		}
	}
	it.body["amount_cents"] = it.cents
	e.chooseMethod(it, kind)
	return it
}

// payBy gives an order its way to pay, and so its key.
func (it *intent) payBy(kind string) {
	it.kind, it.key = kind, uuid.NewString()
	it.body["idempotency_key"], it.body["payment_method"] = it.key, object{"type": kind}
	switch kind {
	case byPage:
		delete(it.body, "payment_method")
	case byCard:
		it.useCard("tok_" + it.key)
	}
}

func (it *intent) useCard(token string) {
	it.body["payment_method"] = object{"type": byCard, "token": token}
}

// chooseMethod is payBy, with some cards that do not go straight through.
func (e errand) chooseMethod(it *intent, kind string) {
	if it.payBy(kind); kind == byCard && !e.Naive && e.chance(15) {
		it.useCard([]string{sim.TokenDeclined, sim.TokenInsufficientFunds, sim.TokenChallenge}[e.random.IntN(3)])
	}
}

// anotherWay is the same purchase under a new key. Replaces is empty for an app that
// leaves the earlier order as it is. If the buyer has paid by then, that is buying again.
func (e errand) anotherWay(it *intent, replaces string) *intent {
	next := &intent{owner: it.owner, cents: it.cents, path: it.path, body: maps.Clone(it.body), purchase: it.purchase, switches: it.switches + 1}
	next.body["replaces"] = replaces
	if replaces == "" && it.purchase.paid {
		next.purchase = &purchase{}
		e.effects.add(boughtAgain, 1)
	}
	e.chooseMethod(next, []string{byCard, byQRIS, byPage}[e.random.IntN(3)])
	return next
}

// decide is a payer who faces a QR code, or a bank's or a provider's page.
func (e errand) decide(ctx context.Context, it *intent, a answer) {
	pay := e.payer(it, a)
	giveUp := func() {
		e.do(ctx, &intent{kind: cancel, owner: it.owner, about: a.ID, path: "/api/enrollments/" + a.ID + "/cancel"})
	}
	switch roll := e.random.IntN(100); {
	case roll < 35:
		pay(false, paidInTime)
	case roll < 43:
		giveUp()
	case roll < 50:
		var payer sync.WaitGroup
		payer.Go(func() { pay(false, "payers who paid while cancelling") })
		giveUp()
		payer.Wait()
	case roll < 54:
		giveUp()
		pay(true, "payers who paid after cancelling")
	case roll < 58, it.switches == maxSwitches:
	case roll < 74:
		e.replace(ctx, it, a, pay)
	default:
		cancelled, effect := e.chance(30), paidBesideAnOpen
		if cancelled {
			giveUp()
			effect = paidAfterSwitch
		}
		// Paying the first before the second exists would make the second a new purchase.
		next := e.anotherWay(it, "")
		if b := e.do(ctx, next); b.acknowledged() {
			e.inAnyOrder(func() { pay(cancelled, effect) }, func() { e.follow(ctx, next, b) })
		}
	}
}

// replace is a buyer who asks to pay another way, and may pay the old order all the same.
func (e errand) replace(ctx context.Context, it *intent, a answer, pay payment) {
	var racing sync.WaitGroup
	if e.chance(25) {
		racing.Go(func() { pay(false, "payers who paid while replacing") })
	}
	next := e.anotherWay(it, a.ID)
	b := e.do(ctx, next)
	racing.Wait()
	if !b.acknowledged() {
		return
	}
	e.effects.add(switched, 1)
	it.outlivedItsSuccessor = pay(false, "payers who paid a replaced order in time")
	if e.chance(60) {
		e.follow(ctx, next, b)
		return
	}
	e.inAnyOrder(func() { pay(true, paidAfterSwitch) }, func() { e.follow(ctx, next, b) })
}

func (e errand) inAnyOrder(first, second func()) {
	if e.chance(50) {
		first, second = second, first
	}
	first()
	second()
}

// payment tries to pay one order, even late, and reports whether the provider took the money.
type payment func(late bool, effect string) bool

func (e errand) payer(it *intent, a answer) payment {
	provider, how := e.providers[a.Provider], sim.Payment{URL: a.NextAction.URL}
	if channels := provider.Shared().Channels; it.kind == byPage {
		how.Channel = channels[e.random.IntN(len(channels))]
		// Midtrans's quirks come often enough for a short run to meet them.
		if a.Provider == "midtrans" && e.chance(50) {
			how.Channel = []string{"dana", "bsi_va"}[e.random.IntN(2)]
		}
		if a.Provider == "midtrans" && e.chance(60) {
			how.FeeCents = []int64{4_440_00, -10_000_00}[e.random.IntN(2)]
		}
	}
	return func(late bool, effect string) bool {
		how.Late = late
		// The order may have closed meanwhile, and then the payer is turned away.
		if err := provider.Pay(reference(it.owner, it.key), how); err != nil {
			if errors.Is(err, sim.ErrVoidURL) {
				e.effects.add("payers whose page or code a delayed charge had displaced", 1)
			}
			return false
		}
		it.purchase.paid = true
		e.effects.add(effect, 1)
		if it.feeCents = how.FeeCents; it.feeCents != 0 {
			e.effects.add(paidAFee, 1)
		}
		if a.Provider == "midtrans" && midtranssim.FoundOnlyByID(how.Channel) {
			e.effects.add(paidUnlisted, 1)
		}
		return true
	}
}

// reference is the name that a provider knows a purchase by.
func reference(owner, key string) string {
	return gateway.Payment{LearnerID: owner, Key: idempotency.Key(key)}.Reference()
}
