package chaos

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// order adds an unpaid order that was open between two seconds.
func order(ev *evidence, course string, from, until int64) {
	id := fmt.Sprint("e", len(ev.enrollments))
	ev.enrollments = append(ev.enrollments, enrollmentDoc{
		ID: id, Learner: "learner-1", Key: id, Course: course, Status: "expired",
		History: []lineDoc{{What: "created", At: second(from)}, {What: "expired", At: second(until)}},
	})
	ev.intents = append(ev.intents, &intent{kind: byQRIS, owner: "learner-1", key: id, body: object{"course_id": course}})
}

// soundLimits is a course that had three orders, refused one seat, and took two once it had
// only one order left; and a learner with as many unpaid orders as are allowed.
func soundLimits() *evidence {
	ev := &evidence{healed: second(100), courses: []courseDoc{{ID: "later", Seats: new(int64(2))}}, intents: []*intent{
		{kind: setLimit, about: "later", seats: 1, answers: []answer{{HTTP: 422, Code: "validation_failed", at: second(4)}}},
		{kind: setLimit, about: "later", seats: 2, answers: []answer{{HTTP: 200, at: second(10)}}},
	}}
	order(ev, "later", 1, 5)
	order(ev, "later", 2, 5)
	order(ev, "later", 3, 20)
	order(ev, "later", 11, 20)
	for range maxOpenOrders {
		order(ev, roomyCourse, 1, 5)
	}
	order(ev, roomyCourse, 5, 9)
	return ev
}

func TestTheCheckerNamesDamageToLimits(t *testing.T) {
	require.Empty(t, check(soundLimits()).violations)

	for name, damage := range map[string]struct {
		rule  string
		plant func(*evidence)
	}{
		"a sale passes the limit":      {oversold, func(ev *evidence) { order(ev, "later", 12, 13) }},
		"the limit is under the sales": {oversold, func(ev *evidence) { order(ev, "later", 6, 11); order(ev, "later", 7, 11) }},
		"the limit is lost":            {limitWrong, func(ev *evidence) { ev.courses[0].Seats = nil }},
		"a refused limit is stored":    {limitWrong, func(ev *evidence) { ev.intents[1].answers = ev.intents[0].answers }},
		"a limit is refused in vain":   {limitWrong, func(ev *evidence) { ev.intents[0].answers[0].at = second(2) }},
		"a tally escapes the limit":    {leaked, func(ev *evidence) { ev.courses[0].Taken, ev.tallies = -1, []tallyDoc{{map[string]int64{"later": 1}}} }},
		"one unpaid order too many":    {hoarded, func(ev *evidence) { order(ev, roomyCourse, 4, 5) }},
	} {
		ev := soundLimits()
		damage.plant(ev)
		assert.NotEmpty(t, check(ev).broke(damage.rule), name)
	}
}

func TestUnfoldedTalliesCountAsSeats(t *testing.T) {
	ev := sound()
	ev.courses[0].Seats, ev.courses[0].Taken = nil, 0
	ev.tallies = []tallyDoc{{map[string]int64{"c1": 2}}, {map[string]int64{"c1": -1}}}
	assert.Empty(t, check(ev).violations)
}
