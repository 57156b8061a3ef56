package offers

import (
	"fmt"
	"maps"
	"slices"
)

// The model keeps one running end for each learner and course, in whole days. It shares
// no idea with the product, which dates each enrollment.

type modelCourse struct {
	seats, days int
	once        bool
	includes    []string
}

type modelOrder struct {
	id, learner, course string
	// days has each course that the order gives. Zero is for ever.
	days map[string]int
	free bool
}

func (o modelOrder) plain() bool { return len(o.days) == 1 && o.days[o.course] == 0 }

type pair struct{ learner, course string }

type standing struct {
	forEver map[string]modelOrder
	// paidDays are what each order has added to lastDay.
	paidDays map[string]int
	lastDay  int
	// announced is the end that was last warned of, if it has not moved since.
	announced string
}

type model struct {
	today   int
	courses map[string]*modelCourse
	pairs   map[pair]*standing
	pending []modelOrder
	paid    []modelOrder
	// events are those expected since the last comparison.
	events []string
}

func (m *model) of(learner, course string) *standing {
	at := pair{learner, course}
	if m.pairs[at] == nil {
		m.pairs[at] = &standing{forEver: map[string]modelOrder{}}
	}
	return m.pairs[at]
}

func (m *model) running(st *standing) bool { return len(st.paidDays) > 0 && m.today <= st.lastDay }

func (m *model) until(learner, course string) string {
	switch st := m.of(learner, course); {
	case len(st.forEver) > 0:
		return "ever"
	case m.running(st):
		return fmt.Sprint(st.lastDay)
	}
	return "no"
}

func (m *model) draft(learner, course string) modelOrder {
	c := m.courses[course]
	o := modelOrder{learner: learner, course: course, days: map[string]int{course: c.days}}
	for _, part := range c.includes {
		if o.days[part] = c.days; c.days == 0 {
			o.days[part] = m.courses[part].days
		}
	}
	return o
}

func (m *model) waits(learner, course string) bool {
	return slices.ContainsFunc(m.pending, func(o modelOrder) bool {
		_, gives := o.days[course]
		return gives && o.learner == learner
	})
}

// taken counts a course's seats, with any further orders as if they were pending.
func (m *model) taken(course string, further ...modelOrder) (seats int) {
	for _, learner := range modelLearners {
		own, has := 0, m.until(learner, course) != "no"
		for _, o := range slices.Concat(slices.Collect(maps.Values(m.of(learner, course).forEver)), m.pending, further) {
			if days, gives := o.days[course]; gives && o.learner == learner {
				if has = true; o.course == course && days == 0 {
					own++
				}
			}
		}
		if has {
			seats += max(own, 1)
		}
	}
	return seats
}

func (m *model) full(o modelOrder) bool {
	for course := range o.days {
		if limit := m.courses[course].seats; limit > 0 && m.taken(course, o) > limit {
			return true
		}
	}
	return false
}

// refusal is the code that an order gets, or "".
func (m *model) refusal(o modelOrder, renews bool) string {
	until := m.until(o.learner, o.course)
	switch {
	case (m.courses[o.course].once || renews) && (m.waits(o.learner, o.course) || until != "no" && !renews):
		return "already_enrolled"
	case m.full(o):
		return "course_full"
	}
	return ""
}

// change makes a change, and expects an event for each access that it begins or ends.
func (m *model) change(act func()) {
	before := map[pair]string{}
	m.each(func(at pair) { before[at] = m.until(at.learner, at.course) })
	act()
	m.each(func(at pair) {
		st, until := m.of(at.learner, at.course), m.until(at.learner, at.course)
		if until != before[at] {
			st.announced = ""
		}
		switch {
		case before[at] == "no" && until != "no":
			m.expect("began", at)
		case before[at] != "no" && until == "no":
			m.expect("ended", at)
		}
		if until != "no" && until != "ever" && st.announced == "" && st.lastDay < m.today+warningDays {
			st.announced = until
			m.expect("expiring", at)
		}
	})
}

func (m *model) expect(kind string, at pair) {
	m.events = append(m.events, "access."+kind+" "+at.learner+" "+at.course)
}

func (m *model) each(visit func(pair)) {
	for _, course := range slices.Sorted(maps.Keys(m.courses)) {
		for _, learner := range modelLearners {
			visit(pair{learner, course})
		}
	}
}

func (m *model) pay(o modelOrder) {
	// A second plain purchase is announced too, as format 1 does.
	st := m.of(o.learner, o.course)
	others := slices.Collect(maps.Values(st.forEver))
	if o.plain() && len(others) > 0 && !m.running(st) && !slices.ContainsFunc(others, func(o modelOrder) bool { return !o.plain() }) {
		m.expect("began", pair{o.learner, o.course})
	}
	m.change(func() {
		m.paid = append(m.paid, o)
		for course, days := range o.days {
			st := m.of(o.learner, course)
			if days == 0 {
				st.forEver[o.id] = o
				continue
			}
			if !m.running(st) {
				st.paidDays, st.lastDay = map[string]int{}, m.today
			}
			st.paidDays[o.id], st.lastDay = days, st.lastDay+days
		}
	})
}

func (m *model) refund(o modelOrder) {
	m.change(func() {
		m.paid = slices.DeleteFunc(m.paid, func(other modelOrder) bool { return other.id == o.id })
		for course := range o.days {
			st := m.of(o.learner, course)
			st.lastDay -= st.paidDays[o.id]
			delete(st.paidDays, o.id)
			delete(st.forEver, o.id)
		}
	})
}
