package chaos

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/launch"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/dev/sim/xenditsim"
	"github.com/sekali-dev/sekali/internal/money"
)

// sound is a run of one purchase, one credit and one message, with nothing wrong.
func sound() *evidence {
	e := enrollmentDoc{
		ID: "e1", Learner: "learner-1", Key: "k1", Course: "c1", Voucher: "V1", Cents: 500,
		Status: "paid", Access: true, PaidAt: time.Unix(1, 0), Movements: []movementDoc{{sim.Charge, 500}},
	}
	e.Payment.Gateway = "stripe"
	wallet := walletDoc{Owner: "learner-1", Account: "a1"}
	wallet.Balance.Cents = 300
	return &evidence{
		intents: []*intent{
			{kind: byCard, owner: "learner-1", key: "k1", purchase: &purchase{}, cents: 500, body: object{"course_id": "c1"}, answers: []answer{{HTTP: 201, ID: "e1"}}},
			{kind: credit, owner: "finance-1", key: "k2", cents: 300, to: "a1", answers: []answer{{}, {HTTP: 201, ID: "p1"}}},
			{kind: message, key: "k3", answers: []answer{{HTTP: 201, ID: "m1"}}},
		},
		journals:    map[string][]sim.Entry{"stripe": {{Kind: sim.Charge, Reference: reference("learner-1", "k1"), Amount: money.Rupiah(5)}}},
		atXendit:    func(string) xenditsim.Holding { return xenditsim.Holding{} },
		billed:      []whatsappsim.Message{{Parameters: []string{"k3"}}},
		events:      map[string]event{"n1": eventOf("access.began", e.ID, "c1")},
		enrollments: []enrollmentDoc{e},
		courses:     []courseDoc{{ID: "c1", Seats: new(int64(1)), Taken: 1, Repurchase: "once"}},
		vouchers:    []voucherDoc{{"V1", new(int64(1)), 1}},
		wallets:     []walletDoc{wallet},
		postings:    []postingDoc{{ID: "p1", Owner: "finance-1", Key: "k2", Kind: credit, To: "a1", Cents: 300}},
		entries:     []entryDoc{{"a1-1", "a1", "p1", 300}, {"p1", "business:credits", "p1", -300}},
		outbox:      []messageDoc{{ID: "m1", Channel: "whatsapp", Status: "sent", Parameters: []string{"k3"}}},
	}
}

func eventOf(kind, enrollment, course string) event {
	e := event{Type: kind}
	e.Data.EnrollmentID, e.Data.LearnerID, e.Data.CourseID = enrollment, "learner-1", course
	return e
}

func TestTheCheckerNamesEachKindOfDamage(t *testing.T) {
	require.Empty(t, check(sound()).violations)

	journal := func(kind sim.Kind) func(*evidence) {
		return func(ev *evidence) {
			entry := ev.journals["stripe"][0]
			entry.Kind = kind
			ev.journals["stripe"] = append(ev.journals["stripe"], entry)
		}
	}
	told := func(a answer) func(*evidence) { return func(ev *evidence) { ev.intents[0].answers = []answer{a} } }
	secondOrder := func(ev *evidence) {
		e, entry := ev.enrollments[0], ev.journals["stripe"][0]
		e.ID, e.Key, entry.Reference = "e2", "k4", reference(e.Learner, "k4")
		ev.enrollments, ev.journals["stripe"] = append(ev.enrollments, e), append(ev.journals["stripe"], entry)
		ev.intents = append(ev.intents, &intent{kind: byQRIS, owner: e.Learner, key: e.Key, purchase: ev.intents[0].purchase})
	}
	for _, damage := range []struct {
		rule  string
		plant func(*evidence)
	}{
		{doubleCharge, journal(sim.Charge)},
		{paidTwice, secondOrder},
		{boughtTwice, secondOrder},
		{twoPayable, func(ev *evidence) { ev.intents[0].outlivedItsSuccessor = true }},
		{flagUnfounded, func(ev *evidence) { ev.enrollments[0].Flags = []flagDoc{{"refund_due"}} }},
		{doubleRefund, journal(sim.Refund)},
		{refundUnrecorded, journal(sim.Refund)},
		{refundUnrecorded, journal(sim.Reversal)},
		{refundUnrecorded, func(ev *evidence) {
			journal(sim.Refund)(ev)
			e := &ev.enrollments[0]
			e.Payment.Gateway, e.Refunds, e.Flags = "xendit", []refundDoc{{Status: "pending", Cents: 500}}, []flagDoc{{"refund_unresolved"}}
			ev.journals = map[string][]sim.Entry{"xendit": ev.journals["stripe"]}
		}},
		{accessWrong, func(ev *evidence) { ev.intents[0].feeCents = 100 }},
		{doubleRecord, func(ev *evidence) { ev.postings = append(ev.postings, ev.postings[0]) }},
		{chargeUnrecorded, func(ev *evidence) { ev.enrollments = nil }},
		{recordUnwitnessed, func(ev *evidence) { ev.journals = nil }},
		{recordUnasked, func(ev *evidence) { ev.intents[1].cents++ }},
		{writeLost, func(ev *evidence) { ev.postings = nil }},
		{writeLost, func(ev *evidence) { ev.enrollments[0].PaidAt = time.Time{} }},
		{refusalUntrue, told(answer{HTTP: 402, Code: "payment_declined", Retry: "new_key"})},
		{refusalUntrue, told(answer{HTTP: 409, Code: "course_full"})},
		{wrongAnswer, told(answer{HTTP: 422, Code: "idempotency_key_reused"})},
		{accessWrong, func(ev *evidence) { ev.enrollments[0].Access = false }},
		{accessWrong, func(ev *evidence) { ev.enrollments[0].Movements = nil }},
		{oversold, func(ev *evidence) { *ev.courses[0].Seats = 0 }},
		{oversold, func(ev *evidence) { *ev.vouchers[0].MaxUses = 0 }},
		{leaked, func(ev *evidence) { ev.courses[0].Taken++ }},
		{leaked, func(ev *evidence) { ev.vouchers[0].Uses++ }},
		{ledgerUnbalanced, func(ev *evidence) { ev.entries = ev.entries[:1] }},
		{ledgerUnbalanced, func(ev *evidence) { ev.wallets[0].Balance.Cents++ }},
		{doubleMessage, func(ev *evidence) { ev.billed = append(ev.billed, ev.billed[0]) }},
		{messageUnwitnessed, func(ev *evidence) { ev.billed = nil }},
		{eventLost, func(ev *evidence) { ev.events = nil }},
		{eventUnfounded, func(ev *evidence) { ev.events["n2"] = ev.events["n1"] }},
		{unflagged, func(ev *evidence) { ev.enrollments[0].Status = "pending" }},
		{unflagged, func(ev *evidence) { ev.enrollments[0].Refunds = []refundDoc{{Status: "pending"}} }},
	} {
		ev := sound()
		damage.plant(ev)
		var broken []string
		for _, v := range check(ev).violations {
			broken = append(broken, v.Rule)
		}
		assert.Contains(t, broken, damage.rule)
	}
}

func TestARunThatTriedNothingDoesNotPass(t *testing.T) {
	violations := newReport("").vacuous(&world{run: &run{Options: Options{Topology: launch.ThreeMembers}}})
	assert.Contains(t, violations, violation{vacuousRun, `Faults has no "kill primary and fail over"`})
	assert.Contains(t, violations, violation{vacuousRun, `Intents has no "refund"`})
	assert.Contains(t, violations, violation{vacuousRun, `Offers has no "bundles sold"`})
	assert.Contains(t, violations, violation{vacuousRun, `Offers has no "expiries under faults"`})
}

func second(n int64) time.Time { return time.Unix(n, 0).UTC() }

// sell adds a card payment by learner-1, and returns its enrollment.
func sell(ev *evidence, id, course string, at int64) *enrollmentDoc {
	e := enrollmentDoc{
		ID: id, Learner: "learner-1", Key: id, Course: course, Cents: 500, Status: "paid", Access: true, PaidAt: second(at),
		Movements: []movementDoc{{sim.Charge, 500}}, History: []lineDoc{{What: "paid", At: second(at)}},
	}
	e.Payment.Gateway = "stripe"
	ev.intents = append(ev.intents, &intent{kind: byCard, owner: e.Learner, key: id, purchase: &purchase{}, cents: 500, body: object{"course_id": course}})
	ev.journals["stripe"] = append(ev.journals["stripe"], sim.Entry{Kind: sim.Charge, Reference: reference(e.Learner, id), Amount: money.Rupiah(5)})
	ev.enrollments = append(ev.enrollments, e)
	return &ev.enrollments[len(ev.enrollments)-1]
}

// The enrollments of soundOffers, in order.
const (
	lapsed = iota
	alone
	bundle
	reversed
	renewal
)

// soundOffers is a learner whose first month in a club was cut short and ran out. They then
// bought a book, a bundle of both, and two renewals, of which the first was reversed.
func soundOffers() *evidence {
	ev := &evidence{
		dayEnd: second(1000), healed: second(100), journals: map[string][]sim.Entry{},
		intents: []*intent{{kind: move, key: "m1", about: "lapsed", until: second(5), answers: []answer{{HTTP: 201, ID: "lapsed"}}}},
		courses: []courseDoc{
			{ID: "book", Seats: new(int64(1)), Taken: 1},
			{ID: "club", Seats: new(int64(1)), Taken: 1, Days: 30, Repurchase: "once"},
			{ID: "duo", Taken: 1, Includes: []string{"book", "club"}},
		},
		events: map[string]event{
			"n1": eventOf("access.began", "lapsed", "club"), "n2": eventOf("access.ended", "lapsed", "club"),
			"n3": eventOf("access.began", "alone", "book"),
			"n4": eventOf("access.began", "bundle", "duo"), "n5": eventOf("access.began", "bundle", "club"),
		},
	}
	e := sell(ev, "lapsed", "club", 1)
	e.Access, e.Until, e.History = false, second(5), append(e.History, lineDoc{lineMoved, second(2), "m1"}, lineDoc{lineExpired, second(6), "club"})
	sell(ev, "alone", "book", 10)
	sell(ev, "bundle", "duo", 11).Parts = []partDoc{{Course: "book", Access: true}, {"club", true, ev.dayEnd.AddDate(0, 0, 30)}}
	e = sell(ev, "reversed", "club", 12)
	e.Renews, e.Status, e.Access, e.Until = "bundle", "reversed", false, second(14)
	e.Movements, e.History = append(e.Movements, movementDoc{sim.Reversal, -500}), append(e.History, lineDoc{What: "reversed", At: second(14)})
	ev.journals["stripe"] = append(ev.journals["stripe"], sim.Entry{Kind: sim.Reversal, Reference: reference(e.Learner, e.Key), Amount: money.Rupiah(5)})
	e = sell(ev, "renewal", "club", 13)
	e.Renews, e.Until = "reversed", ev.dayEnd.AddDate(0, 0, 60)
	return ev
}

func TestTheCheckerNamesDamageToBundlesAndTimedAccess(t *testing.T) {
	checked := check(soundOffers())
	require.Empty(t, checked.violations)
	require.Empty(t, checked.excused)

	edit := func(i int, change func(*enrollmentDoc)) func(*evidence) {
		return func(ev *evidence) { change(&ev.enrollments[i]) }
	}
	hear := func(kind, enrollment, course string) func(*evidence) {
		return func(ev *evidence) { ev.events["more"] = eventOf(kind, enrollment, course) }
	}
	told := func(a answer) func(*evidence) { return func(ev *evidence) { ev.intents[0].answers = []answer{a} } }
	for name, damage := range map[string]struct {
		rule  string
		plant func(*evidence)
	}{
		"a part is closed":              {bundleSplit, edit(bundle, func(e *enrollmentDoc) { e.Parts[0].Access = false })},
		"an unpaid bundle lacks a part": {bundleSplit, edit(bundle, func(e *enrollmentDoc) { e.PaidAt, e.Parts = time.Time{}, nil })},
		"parts outlive the money":       {bundleSplit, edit(bundle, func(e *enrollmentDoc) { e.Access, e.Movements = false, nil })},

		"a part takes a second seat": {leaked, func(ev *evidence) { ev.courses[0].Taken++ }},
		"an expiry keeps its seat":   {leaked, func(ev *evidence) { ev.enrollments = ev.enrollments[:alone]; ev.courses = ev.courses[1:2] }},
		"a part has no seat left":    {oversold, edit(alone, func(e *enrollmentDoc) { e.Learner = "learner-2" })},
		"an unpaid order held a seat too many": {oversold, func(ev *evidence) {
			history := []lineDoc{{What: "created", At: second(20)}, {What: "cancelled", At: second(21)}}
			ev.enrollments = append(ev.enrollments, enrollmentDoc{Learner: "learner-2", Course: "duo", Status: "cancelled", History: history})
		}},
		"a seat too many has since run out": {oversold, func(ev *evidence) {
			ev.enrollments[lapsed].Learner, ev.enrollments[bundle].History[0].At = "learner-2", second(4)
		}},

		"access outlives its end":   {expiryWrong, edit(lapsed, func(e *enrollmentDoc) { e.Access = true })},
		"no expiry is recorded":     {expiryWrong, edit(lapsed, func(e *enrollmentDoc) { e.History = e.History[:2] })},
		"access expires twice":      {expiryWrong, edit(lapsed, func(e *enrollmentDoc) { e.History = append(e.History, e.History[2]) })},
		"access expires early":      {expiryWrong, edit(lapsed, func(e *enrollmentDoc) { e.History[2].At = second(4) })},
		"another end is stored":     {expiryWrong, edit(lapsed, func(e *enrollmentDoc) { e.Until = second(4) })},
		"the payment expires too":   {expiryWrong, edit(lapsed, func(e *enrollmentDoc) { e.Status = "expired" })},
		"a renewal expires as well": {expiryWrong, edit(renewal, func(e *enrollmentDoc) { e.History = append(e.History, lineDoc{lineExpired, second(20), "club"}) })},

		"reversed days are kept":   {daysWrong, edit(renewal, func(e *enrollmentDoc) { e.Until = e.Until.AddDate(0, 0, 30) })},
		"a renewal adds nothing":   {daysWrong, edit(renewal, func(e *enrollmentDoc) { e.Until = e.Until.AddDate(0, 0, -30) })},
		"a lasting part is timed":  {daysWrong, edit(bundle, func(e *enrollmentDoc) { e.Parts[0].Until = e.Parts[1].Until })},
		"one end is renewed twice": {boughtTwice, func(ev *evidence) { sell(ev, "again", "club", 15).Renews = "reversed" }},

		"an expiry is not announced":   {eventsDisagree, func(ev *evidence) { delete(ev.events, "n2") }},
		"a part is not announced":      {eventsDisagree, func(ev *evidence) { delete(ev.events, "n5") }},
		"a bundle is not announced":    {eventsDisagree, func(ev *evidence) { delete(ev.events, "n4") }},
		"a renewal is announced":       {eventsDisagree, hear("access.began", "renewal", "club")},
		"an owned part is announced":   {eventsDisagree, hear("access.began", "bundle", "book")},
		"a run that lasts is ended":    {eventsDisagree, hear("access.ended", "reversed", "club")},
		"an expiry is announced twice": {eventUnfounded, hear("access.ended", "lapsed", "club")},
		"an open part is ended":        {eventUnfounded, hear("access.ended", "bundle", "book")},
		"another course is announced":  {eventUnfounded, hear("access.began", "alone", "club")},

		"a move is lost":              {writeLost, edit(lapsed, func(e *enrollmentDoc) { e.History = e.History[:1] })},
		"a move is made twice":        {doubleRecord, edit(lapsed, func(e *enrollmentDoc) { e.History = append(e.History, e.History[1]) })},
		"another enrollment is moved": {recordUnasked, func(ev *evidence) { ev.intents[0].about = "alone" }},
		"a future end is refused":     {wrongAnswer, told(answer{HTTP: 422, Code: "validation_failed", at: second(4)})},
		"paid access cannot be moved": {wrongAnswer, told(answer{HTTP: 409, Code: "not_applicable"})},
	} {
		ev := soundOffers()
		damage.plant(ev)
		assert.NotEmpty(t, check(ev).broke(damage.rule), name)
	}
}

func TestTheCheckerCountsWhatItLetsOff(t *testing.T) {
	ev := soundOffers()
	ev.intents[0].answers = append(ev.intents[0].answers, answer{HTTP: 422, Code: "validation_failed", at: second(5)})
	late := sell(ev, "late", "book", 20)
	late.History = append([]lineDoc{{What: "cancelled", At: second(19)}}, late.History...)
	ev.courses[0].Taken, *ev.courses[0].Seats = 2, 2

	checked := check(ev)
	assert.Empty(t, checked.violations)
	assert.Equal(t, map[string]int{excusedPastEnd: 1, excusedLateSeat: 1, excusedRepeat: 1}, checked.excused)
}

func TestOnlyAGrantThatWasNeverStoredOpenMayHaveNoEvents(t *testing.T) {
	history := []lineDoc{{lineGranted, second(4), "g1"}, {lineExpired, second(5), "pass"}}
	announce := func(version int64, events map[string]event) *checker {
		e := enrollmentDoc{ID: "gift", Learner: "learner-1", Course: "pass", Status: "paid", PaidAt: second(4), Version: version, History: history}
		ev := soundOffers()
		ev.intents, ev.enrollments, ev.events = []*intent{{key: "g1", until: second(5)}}, []enrollmentDoc{e}, events
		return check(ev)
	}

	assert.Empty(t, announce(0, nil).broke(eventsDisagree))
	assert.Equal(t, 1, announce(0, nil).excused[excusedNeverOpen])
	assert.Len(t, announce(1, nil).broke(eventsDisagree), 1)
	assert.Len(t, announce(0, map[string]event{"n1": eventOf("access.began", "gift", "pass")}).broke(eventUnfounded), 1)
}

func TestTheReportCountsBundlesAndExpiries(t *testing.T) {
	counts := map[string]int{}
	countOffers(soundOffers(), counts)
	assert.Equal(t, map[string]int{
		bundlesSold: 1, bundlesReturned: 0, partFull: 0, ownedTwoWays: 2, renewalsSold: 2, runsShortened: 1, expiriesSeen: 1, expiriesInLoad: 1,
	}, counts)
}

func TestARunIsHoursFromMidnight(t *testing.T) {
	for hour := range 24 {
		now := time.Date(2040, 1, 31, hour, 30, 0, 0, time.UTC)
		name, dayEnd := noonZone(now)
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		assert.Equal(t, "2040-01-31 12:30:00", now.In(zone).Format(time.DateTime))
		assert.Equal(t, "2040-01-31 23:59:59", dayEnd.In(zone).Format(time.DateTime))
	}
}
