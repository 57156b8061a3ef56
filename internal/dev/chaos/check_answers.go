package chaos

import (
	"net/http"
	"slices"
)

// expectedRefusals are all that these clients can earn. Any other 4xx means that
// the product or the run is broken, and that the intent tested nothing.
var expectedRefusals = []string{
	"payment_declined", "insufficient_funds", "payment_method_unavailable", "course_full", "voucher_refused", "not_cancellable",
	"already_enrolled", "too_many_open_orders",
	"refund_declined", "refund_exceeds_payment", "refund_not_supported",
}

// effect is what the database and the journals show for one intent.
type effect struct {
	id string
	// done means that what was asked for happened, and spent that money moved.
	done, spent bool
	// faithful means that the record is of what was asked.
	faithful bool
}

func (a answer) spendsKey() bool { return a.Retry == "new_key" }

func (it *intent) told(is func(answer) bool) bool { return slices.ContainsFunc(it.answers, is) }

// answers holds all that clients were told against what is stored.
func (c *checker) answers() {
	effects, enrollments := c.effects(), map[string]enrollmentDoc{}
	for _, e := range c.enrollments {
		enrollments[e.ID] = e
	}
	for _, it := range c.intents {
		if it.kind == setLimit {
			continue
		}
		for _, a := range it.answers {
			expected := a.acknowledged() || a.unknown() || slices.Contains(expectedRefusals, a.Code) || c.tooLate(it, a, enrollments[it.about])
			c.unless(expected && (it.path != "/api/enrollments" || a.Code != "request_in_progress"), wrongAnswer, "%v", it)
		}
		if it.kind == cancel {
			e := enrollments[it.about]
			c.unless(!it.told(answer.acknowledged) || e.Status != "pending" || e.Payment.CancelledBy != "", writeLost, "%v: %v", it, e)
			continue
		}
		found := effects[it.key]
		c.unless(len(found) <= 1, doubleRecord, "%v: %d records", it, len(found))
		var stored effect
		if len(found) > 0 {
			stored = found[0]
			c.unless(stored.faithful, recordUnasked, "%v: %s differs in its owner, amount or subject", it, stored.id)
		}
		c.judge(it, stored)
	}
}

// tooLate reports whether a grant or a move was refused because its end had passed, or
// because a refund had left nothing to move.
func (c *checker) tooLate(it *intent, a answer, about enrollmentDoc) bool {
	if a.Code == "validation_failed" && !it.until.IsZero() && !a.at.Before(it.until) {
		c.excused[excusedPastEnd]++
		return true
	}
	return a.Code == "not_applicable" && it.kind == move && !about.stands()
}

func (c *checker) judge(it *intent, stored effect) {
	for _, a := range it.answers {
		switch {
		case a.acknowledged():
			// A replay of an enrollment that ended unpaid is a 201 too.
			promised := a.HTTP == http.StatusCreated && a.PaymentStatus != "expired" && a.PaymentStatus != "cancelled"
			c.unless(stored.id == a.ID && (stored.done || !promised), writeLost, "%v: told of %s, stored %+v", it, a.ID, stored)
		case a.spendsKey():
			c.unless(stored.id != "", writeLost, "%v: the spent key is not stored", it)
			c.unless(!stored.spent, refusalUntrue, "%v: money moved for %s", it, stored.id)
		case !a.unknown() && len(it.answers) == 1:
			// With more attempts than one, another may have succeeded after this refusal.
			c.unless(stored.id == "", refusalUntrue, "%v: %s is stored", it, stored.id)
		}
	}
}

// effects lists the records by key. Keys are random, so one names one intent.
func (c *checker) effects() map[string][]effect {
	intents, effects := map[string]*intent{}, map[string][]effect{}
	for _, it := range c.intents {
		intents[it.key] = it
	}
	note := func(key, id string, done, spent bool, faithful func(*intent) bool) {
		it := intents[key]
		c.unless(it != nil, recordUnasked, "%s under key %q", id, key)
		effects[key] = append(effects[key], effect{id, done, spent, it != nil && faithful(it)})
	}
	charged := map[string]bool{}
	for _, s := range c.moved() {
		charged[s.reference] = true
	}
	for _, e := range c.enrollments {
		for _, line := range e.lines(lineGranted, lineMoved) {
			note(line.Detail, e.ID, true, false, func(it *intent) bool {
				return it.about == e.ID || it.body["learner_id"] == e.Learner && it.path == "/api/courses/"+e.Course+"/grants"
			})
		}
		if e.granted() {
			continue
		}
		note(e.Key, e.ID, !e.PaidAt.IsZero(), charged[reference(e.Learner, e.Key)], func(it *intent) bool {
			return it.owner == e.Learner && it.cents == e.Cents && it.body["course_id"] == e.Course
		})
		for _, r := range e.Refunds {
			note(r.Key, r.ID, r.Status == "succeeded", r.Status != "failed", func(it *intent) bool { return it.about == e.ID && it.cents == r.Cents })
		}
	}
	for _, p := range c.postings {
		if p.Kind == credit || p.Kind == transfer {
			note(p.Key, p.ID, p.Refused == "", p.Refused == "", func(it *intent) bool { return it.owner == p.Owner && it.to == p.To && it.cents == p.Cents })
		}
	}
	for _, m := range c.outbox {
		// A receipt has three parameters, and no intent of its own.
		if len(m.Parameters) == 1 {
			note(m.Parameters[0], m.ID, m.went(), m.went(), func(it *intent) bool { return it.kind == message })
		}
	}
	return effects
}
