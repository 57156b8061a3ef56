package chaos

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/whatsappsim"
	"github.com/sekali-dev/sekali/internal/money"
)

// sound is a run of one purchase, one credit and one message, with nothing wrong.
func sound() *evidence {
	e := enrollmentDoc{
		ID: "e1", Learner: "learner-1", Key: "k1", Course: "c1", Voucher: "V1", Cents: 500,
		Status: "paid", Access: true, PaidAt: time.Unix(1, 0), Movements: []movementDoc{{sim.Charge, 500}},
	}
	e.Payment.Gateway = "stripe"
	began := event{Type: "access.began"}
	began.Data.EnrollmentID = e.ID
	wallet := walletDoc{Owner: "learner-1", Account: "a1"}
	wallet.Balance.Cents = 300
	return &evidence{
		intents: []*intent{
			{kind: byCard, owner: "learner-1", key: "k1", purchase: &purchase{}, cents: 500, body: object{"course_id": "c1"}, answers: []answer{{HTTP: 201, ID: "e1"}}},
			{kind: credit, owner: "finance-1", key: "k2", cents: 300, to: "a1", answers: []answer{{}, {HTTP: 201, ID: "p1"}}},
			{kind: message, key: "k3", answers: []answer{{HTTP: 201, ID: "m1"}}},
		},
		journals:    map[string][]sim.Entry{"stripe": {{Kind: sim.Charge, Reference: reference("learner-1", "k1"), Amount: money.Rupiah(5)}}},
		billed:      []whatsappsim.Message{{Parameters: []string{"k3"}}},
		events:      map[string]event{"n1": began},
		enrollments: []enrollmentDoc{e},
		courses:     []courseDoc{{"c1", new(int64(1)), 1, "once"}},
		vouchers:    []voucherDoc{{"V1", new(int64(1)), 1}},
		wallets:     []walletDoc{wallet},
		postings:    []postingDoc{{ID: "p1", Owner: "finance-1", Key: "k2", Kind: credit, To: "a1", Cents: 300}},
		entries:     []entryDoc{{"a1-1", "a1", "p1", 300}, {"p1", "business:credits", "p1", -300}},
		outbox:      []messageDoc{{ID: "m1", Channel: "whatsapp", Status: "sent", Parameters: []string{"k3"}}},
	}
}

func TestTheCheckerNamesEachKindOfDamage(t *testing.T) {
	require.Empty(t, check(sound()))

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
		for _, v := range check(ev) {
			broken = append(broken, v.rule)
		}
		assert.Contains(t, broken, damage.rule)
	}
}

func TestARunThatTriedNothingDoesNotPass(t *testing.T) {
	violations := newReport("").vacuous(&world{run: &run{}})
	assert.Contains(t, violations, violation{vacuousRun, `Faults has no "kill primary"`})
	assert.Contains(t, violations, violation{vacuousRun, `Intents has no "refund"`})
}
