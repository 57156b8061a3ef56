package offers

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

const modelSeeds, modelSteps = 3, 150

var modelLearners = []string{ana, budi, "citra"}

// play does the same to a school and to the model.
type play struct {
	*school
	*model
	random *rand.Rand
	// seen counts the outcomes, so that a run which met few of them fails.
	seen map[string]int
}

func TestAccessSeatsAndEventsFollowAPlainModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(modelSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			p := newPlay(t, seed)
			acts := []func() string{p.purchase, p.purchase, p.purchase, p.purchase, p.purchase, p.settle, p.switchMethod, p.takeBack, p.takeBack, p.grant, p.extend, p.rebundle, p.pass, p.pass}
			for step := range modelSteps {
				what := pick(p, acts)()
				t.Log(step, "day", p.today, what)
				p.compare()
			}
			for _, outcome := range []string{"course_full", "already_enrolled", "renewal", "refund", "grant", "expiry", "access.expiring"} {
				require.NotZero(t, p.seen[outcome], "the run met no %s", outcome)
			}
			p.RequireCleanAudit()
		})
	}
}

func newPlay(t *testing.T, seed uint64) *play {
	p := &play{school: open(t, testkit.Setting("SEKALI_MAX_OPEN_ORDERS", "0")), random: rand.New(rand.NewPCG(seed, 0)), seen: map[string]int{}}
	p.model = &model{pairs: map[pair]*standing{}, courses: map[string]*modelCourse{
		"a": {seats: 4}, "b": {seats: 2, once: true}, "c": {seats: 2, days: 3, once: true}, "d": {days: 5},
		"x": {seats: 3, includes: []string{"a", "b", "c"}}, "y": {days: 4, includes: []string{"a", "c", "d"}}, "z": {days: 2, once: true, includes: []string{"b", "d"}},
	}}
	for _, id := range slices.Sorted(maps.Keys(p.courses)) {
		c, terms := p.courses[id], testkit.Terms()
		if terms.Includes = &c.includes; c.seats > 0 {
			terms.Seats = new(int64(c.seats))
		}
		if c.days > 0 {
			terms.AccessDays = new(int64(c.days))
		}
		if c.once {
			terms.Repurchase = new(sekali.CourseRequestRepurchaseOnce)
		}
		p.API.Sell(id, terms)
	}
	return p
}

func pick[T any](p *play, from []T) T { return from[p.random.IntN(len(from))] }

func (p *play) somePair() (learner, course string) {
	return pick(p, modelLearners), pick(p, slices.Sorted(maps.Keys(p.courses)))
}

// answered holds a reply to the model's refusal, and returns the enrollment if there is none.
func (p *play) answered(reply testkit.Reply, refusal string) (e sekali.Enrollment) {
	if p.seen[refusal]++; refusal != "" {
		reply.Refused(p.T, http.StatusConflict, refusal)
		return e
	}
	require.Less(p.T, reply.Status, 300, reply)
	require.NoError(p.T, json.Unmarshal(reply.Body, &e))
	return e
}

func (p *play) purchase() string {
	learner, course := p.somePair()
	o, request := p.draft(learner, course), pick(p, []func(string) sekali.EnrollmentRequest{card, card, qris})(course)
	if latest := p.access(learner, course).EnrollmentID; p.random.IntN(4) > 0 {
		request.Renews = latest
	}
	e := p.answered(p.order(learner, request), p.refusal(o, request.Renews != nil))
	switch o.id = e.ID; e.PaymentStatus {
	case shop.Pending:
		p.pending = append(p.pending, o)
	case shop.Paid:
		if p.pay(o); request.Renews != nil {
			p.seen["renewal"]++
		}
	}
	return fmt.Sprint("order ", o, " ", e.PaymentStatus)
}

func (p *play) settle() string {
	waiting := p.pending
	for _, o := range waiting {
		p.payAll(sekali.Enrollment{ID: o.id})
		p.pending = p.pending[1:]
		p.pay(o)
		p.API.Work()
	}
	return fmt.Sprint("pay ", waiting)
}

// switchMethod replaces the latest unpaid order by a card, on today's terms.
func (p *play) switchMethod() string {
	if len(p.pending) == 0 {
		return p.purchase()
	}
	old := p.pending[len(p.pending)-1]
	o, renews := p.draft(old.learner, old.course), p.Read(sekali.Enrollment{ID: old.id}).Renews
	if latest := p.access(old.learner, old.course); latest.Access && (renews != nil || p.courses[o.course].once) &&
		(renews == nil || latest.EnrollmentID == nil || *latest.EnrollmentID != *renews) {
		p.answered(p.order(old.learner, replacing(card(old.course), old.id)), "already_enrolled")
		return fmt.Sprint("replace in vain ", old)
	}
	p.pending = p.pending[:len(p.pending)-1]
	e := p.answered(p.order(old.learner, replacing(card(old.course), old.id)), p.refusal(o, renews != nil))
	if o.id = e.ID; o.id == "" {
		p.pending = append(p.pending, old)
	} else {
		p.pay(o)
	}
	return fmt.Sprint("replace ", old, " by ", o)
}

func (p *play) takeBack() string {
	bought := slices.DeleteFunc(slices.Clone(p.paid), func(o modelOrder) bool { return o.free })
	if len(bought) == 0 {
		return p.purchase()
	}
	// The latest are the likeliest to have days left.
	o := pick(p, bought[max(0, len(bought)-6):])
	p.Refund(sekali.Enrollment{ID: o.id}, shop.Everything)
	p.refund(o)
	p.seen["refund"]++
	return fmt.Sprint("refund ", o)
}

func (p *play) grant() string {
	learner, course := p.somePair()
	o, refusal := p.draft(learner, course), "already_enrolled"
	if p.model.until(learner, course) == "no" {
		refusal = p.refusal(o, false)
	}
	o.id, o.free = p.answered(p.post("/api/courses/"+course+"/grants", `{"learner_id": %q, "reason": "Prize"}`, learner), refusal).ID, true
	if o.id != "" {
		p.pay(o)
		p.seen["grant"]++
	}
	return fmt.Sprint("grant ", o)
}

// extend has support add a day to any of the orders that give a part for a time.
func (p *play) extend() string {
	learner, course := pick(p, modelLearners), pick(p, []string{"c", "d"})
	st := p.of(learner, course)
	for _, o := range p.paid {
		if _, counts := st.paidDays[o.id]; !counts {
			continue
		}
		e := p.Read(sekali.Enrollment{ID: o.id})
		gives := sekali.Part{Access: e.Access, AccessUntil: e.AccessUntil}
		if e.CourseID != course {
			gives = (*e.Includes)[slices.IndexFunc(*e.Includes, func(part sekali.Part) bool { return part.CourseID == course })]
		}
		if gives.Access {
			p.post("/api/enrollments/"+o.id+"/move-access", `{"course_id": %q, "access_until": %q, "reason": "Ill"}`, course, gives.AccessUntil.Add(day).Format(time.RFC3339)).Paid(p.T)
			p.change(func() { st.paidDays[o.id], st.lastDay = st.paidDays[o.id]+1, st.lastDay+1 })
			return fmt.Sprint("extend ", course, " in ", o)
		}
	}
	return p.purchase()
}

func (p *play) rebundle() string {
	bundle, parts := pick(p, []string{"x", "y", "z"}), []string{"a", "b", "c", "d"}
	p.random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	p.courses[bundle].includes = parts[:2+p.random.IntN(2)]
	p.edit(bundle, `{"includes": ["`+strings.Join(p.courses[bundle].includes, `", "`)+`"]}`)
	return fmt.Sprint("bundle ", bundle, p.courses[bundle].includes)
}

func (p *play) pass() string {
	days := 1 + p.random.IntN(2)
	p.Clock.Advance(time.Duration(days) * day)
	p.change(func() { p.today, p.pending = p.today+days, nil })
	p.seen["expiry"] += strings.Count(strings.Join(p.model.events, " "), "ended")
	return "wait"
}

// compare reads access before any worker has run, and seats and events after.
func (p *play) compare() {
	var rows []string
	p.each(func(at pair) {
		if until := p.model.until(at.learner, at.course); until != "no" {
			rows = append(rows, at.course+" "+at.learner+" "+until)
		}
	})
	require.Equal(p.T, rows, p.listed(""))
	learner, course := p.somePair()
	require.Equal(p.T, p.model.until(learner, course), p.school.until(learner, course), "%s in %s", learner, course)

	p.API.Work()
	for _, stored := range p.Documents("courses") {
		id := stored.Lookup("_id").StringValue()
		require.EqualValues(p.T, p.taken(id), stored.Lookup("seats_taken").AsInt64(), "seats taken in %s", id)
	}
	var events []string
	for _, e := range p.school.events() {
		events = append(events, e.Type+" "+e.Data.LearnerID+" "+e.Data.CourseID)
		p.seen[e.Type]++
	}
	require.ElementsMatch(p.T, p.model.events, events)
	p.model.events = nil
}
