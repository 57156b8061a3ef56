package chaos

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sekali-dev/sekali/internal/dev/sim"
)

// The rules that a run can break.
const (
	doubleCharge       = "double charge"
	paidTwice          = "purchase paid twice with no flag"
	twoPayable         = "replaced order still payable"
	flagUnfounded      = "refund due with no second payment"
	boughtTwice        = "course sold twice that is sold once"
	doubleRefund       = "double refund"
	doubleRecord       = "two records for one intent"
	chargeUnrecorded   = "charge without a record"
	refundUnrecorded   = "refund or chargeback without a record"
	recordUnwitnessed  = "record without a charge or refund"
	recordUnasked      = "record that nobody asked for"
	writeLost          = "acknowledged write lost"
	refusalUntrue      = "refusal that had an effect"
	wrongAnswer        = "answer outside the contract"
	accessWrong        = "access and money disagree"
	bundleSplit        = "bundle given in part"
	expiryWrong        = "timed access not ended once, at its time"
	daysWrong          = "end of access and days bought disagree"
	oversold           = "oversold seat or voucher"
	leaked             = "leaked seat or voucher"
	ledgerUnbalanced   = "ledger out of balance"
	doubleMessage      = "message billed twice"
	messageUnwitnessed = "message and bill disagree"
	eventLost          = "event lost"
	eventUnfounded     = "event without a cause"
	eventsDisagree     = "events and access disagree"
	unflagged          = "pending and not flagged"
	leftUnresolved     = "unresolved though the provider could answer"
	limitWrong         = "seat limit not as it was answered"
	hoarded            = "too many unpaid orders"
	booksDiffer        = "statement and records disagree"
	auditFailed        = "sekali audit failed"
	vacuousRun         = "vacuous run"
)

// The cases that the evidence cannot decide, and that a rule therefore lets off.
const (
	excusedRepeat       = "repeated plain purchases whose events are only bounded"
	excusedLateSeat     = "seats of late payments, counted only at the end"
	excusedUnheardLimit = "seat limits set with no answer, counted only at the end"
	excusedPastEnd      = "refusals of an end that had passed on the way"
	excusedNeverOpen    = "grants that ran out while they were being stored, and so have no events"
)

type violation struct{ Rule, Detail string }

// checker holds the witnesses against one another.
type checker struct {
	*evidence
	violations []violation
	excused    map[string]int
	// unanswerable counts the flags that rightly stay, by reason.
	unanswerable map[string]int
	held         map[pair][]holding
	// fees are what payers gave beyond the price, or were let off, by key.
	fees map[string]int64
}

// due is what the payer had to give for the enrollment.
func (c *checker) due(e enrollmentDoc) int64 { return e.Cents + c.fees[e.Key] }

func check(ev *evidence) *checker {
	c := &checker{evidence: ev, excused: map[string]int{}, unanswerable: map[string]int{}, held: ev.holdings(), fees: map[string]int64{}}
	for _, it := range ev.intents {
		c.fees[it.key] = it.feeCents
	}
	c.money()
	c.ledger()
	c.answers()
	c.messages()
	for _, e := range c.enrollments {
		c.standing(e)
		c.unresolved(e)
	}
	if !c.naive {
		c.access()
		c.holds()
		c.openOrders()
		c.purchases()
		c.announcements()
	}
	slices.SortFunc(c.violations, func(a, b violation) int { return strings.Compare(a.Rule+a.Detail, b.Rule+b.Detail) })
	return c
}

func (c *checker) unless(ok bool, rule, format string, args ...any) {
	if !ok {
		c.violations = append(c.violations, violation{rule, fmt.Sprintf(format, args...)})
	}
}

// sum is one movement of money, as a journal and a record both show it.
type sum struct {
	provider, reference string
	movementDoc
}

// moved is what the providers' journals and the ledger say of enrollments.
func (ev *evidence) moved() (sums []sum) {
	for provider, journal := range ev.journals {
		for _, entry := range journal {
			sums = append(sums, sum{provider, entry.Reference, movementDoc{entry.Kind, entry.Signed()}})
		}
	}
	for _, p := range ev.postings {
		switch {
		case p.Refused != "":
		case p.Kind == "purchase":
			sums = append(sums, sum{byBalance, reference(p.Owner, p.Key), movementDoc{sim.Charge, p.Cents}})
		case p.Kind == refund:
			sums = append(sums, sum{byBalance, reference(p.Owner, p.Key), movementDoc{sim.Refund, -p.Cents}})
		}
	}
	return sums
}

// money requires that the records show exactly what moved, and that nothing moved twice.
func (c *checker) money() {
	surplus, charges, refunded := map[sum]int{}, map[string]int{}, map[string]int64{}
	for _, s := range c.moved() {
		surplus[s]++
		switch s.Kind {
		case sim.Charge:
			charges[s.reference]++
		case sim.Refund:
			refunded[s.reference] -= s.Cents
		}
	}
	asked := map[string]int64{}
	for _, it := range c.intents {
		if it.kind == refund && !it.told(answer.spendsKey) {
			asked[it.about] += it.cents
		}
	}
	records := map[string]string{}
	for _, e := range c.enrollments {
		ref := reference(e.Learner, e.Key)
		records[ref] = e.String()
		for _, m := range e.Movements {
			surplus[sum{e.Payment.Gateway, ref, m}]--
		}
		c.unless(refunded[ref] <= min(asked[e.ID], c.due(e)), doubleRefund,
			"%v paid %d cents; %d were asked back and %d went back", e, c.due(e), asked[e.ID], refunded[ref])
	}
	for ref, n := range charges {
		c.unless(n == 1, doubleCharge, "%s was charged %d times %s", ref, n, records[ref])
	}
	for s, n := range surplus {
		rule := chargeUnrecorded
		if s.Kind != sim.Charge {
			rule = refundUnrecorded
		}
		c.unless(n <= 0, rule, "%s moved %d cents for %s %s", s.provider, s.Cents, s.reference, records[s.reference])
		c.unless(n >= 0, recordUnwitnessed, "%s shows a %s of %d cents that its provider never made", records[s.reference], s.Kind, s.Cents)
	}
}

// standing requires that access follows the money, and that staff see whatever is unfinished.
func (c *checker) standing(e enrollmentDoc) {
	var paidBack, succeeded int64
	for _, m := range e.Movements {
		if m.Kind == sim.Refund {
			paidBack -= m.Cents
		}
	}
	for _, r := range e.Refunds {
		if r.Status == "succeeded" {
			succeeded += r.Cents
		}
		c.unless(r.Status != "pending" || e.flagged("refund_unresolved"), unflagged, "refund %s of %v", r.ID, e)
	}
	c.unless(succeeded == paidBack, recordUnwitnessed, "%v has refunds of %d cents, and movements for %d", e, succeeded, paidBack)
	c.unless(e.Status != "pending" || e.flagged("unresolved"), unflagged, "%v", e)
	kept, ranOut := e.kept(), len(e.expiries(e.Course)) > 0
	c.unless(!e.Access || e.granted() || kept > 0 && kept+paidBack == c.due(e), accessWrong, "%v gives access for %d cents", e, kept)
	c.unless(e.Access || ranOut || kept == 0 || e.flagged("refund_due"), accessWrong, "%v keeps %d cents for nothing, unflagged", e, kept)
}

func (e enrollmentDoc) flagged(reason string) bool { return slices.Contains(e.Flags, flagDoc{reason}) }

// ledger requires two matching entries for each posting, and balances that are
// the sum of their entries and were never negative.
func (c *checker) ledger() {
	// The business's side has no account in a posting.
	type side struct {
		posting, account string
		cents            int64
	}
	missing, balances := map[side]int{}, map[string]int64{}
	for _, p := range c.postings {
		if p.Refused == "" {
			missing[side{p.ID, p.From, -p.Cents}]++
			missing[side{p.ID, p.To, p.Cents}]++
		}
	}
	slices.SortFunc(c.entries, func(a, b entryDoc) int { return strings.Compare(a.ID, b.ID) })
	for _, e := range c.entries {
		if strings.HasPrefix(e.Account, "business:") {
			missing[side{e.Posting, "", e.Cents}]--
			continue
		}
		missing[side{e.Posting, e.Account, e.Cents}]--
		balances[e.Account] += e.Cents
		c.unless(balances[e.Account] >= 0, ledgerUnbalanced, "entry %s overdraws its wallet", e.ID)
	}
	for s, n := range missing {
		c.unless(n == 0, ledgerUnbalanced, "posting %s is %d entries short for %d cents in account %q", s.posting, n, s.cents, s.account)
	}
	for _, w := range c.wallets {
		c.unless(w.Balance.Cents == balances[w.Account], ledgerUnbalanced,
			"%s has %d cents, and entries for %d", w.Owner, w.Balance.Cents, balances[w.Account])
	}
}
