package enrollment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/outbox"
)

// changesHoldings reports whether a change concerns access or seats.
func changesHoldings(before, next *Enrollment) bool {
	return before.reserves() != next.reserves() || before.Entitlement != next.Entitlement || !slices.Equal(before.Parts, next.Parts)
}

// needsOthers reports whether a change has to be weighed beside the learner's other
// enrollments. Most do not: a plain order's seat is its own, whether it is paid or not.
func needsOthers(before, next *Enrollment) bool {
	return changesHoldings(before, next) && (!before.reserves() || !next.plain() || next.Contested)
}

// mayFreeSeats reports whether the enrollment stops holding any course.
func mayFreeSeats(before, next *Enrollment) bool {
	is := next.Entitlements()
	for i, was := range before.Entitlements() {
		if (was.Access || before.reserves()) && !is[i].Access && !next.reserves() {
			return true
		}
	}
	return false
}

// outcome is what follows from a change to one enrollment.
type outcome struct {
	// others are the learner's other enrollments, in their order, as the change leaves them.
	others   holdings
	messages []outbox.Message
}

// weigh is the one place that relates a learner's enrollments to one another. It dates
// next's timed access, moves the purchases that extend it, records what has run out in
// its courses, and announces each course whose access begins or ends. It writes nothing.
//
// Before is zero for a new enrollment.
func (s *Service) weigh(before, next *Enrollment, others holdings) (o outcome) {
	if !changesHoldings(before, next) {
		return outcome{others: others}
	}
	at, courseIDs := s.stamp(history.System), next.courseIDs()
	was, all := others.with(*before), make(holdings, 0, len(others)+1)
	for _, other := range others {
		other = other.clone()
		other.lapse(at, courseIDs)
		all = append(all, other)
	}
	o.others = all
	s.begin(before, next, o.others, at)
	s.shift(before, next, o.others, at)
	next.contest(o.others)
	all = append(all, *next)
	for i := range all {
		all[i].lapse(at, courseIDs)
	}
	for _, id := range courseIDs {
		o.messages = append(o.messages, s.announceAccess(id, was, all, at.Time)...)
	}
	for i := range all {
		all[i].scheduleEnds()
	}
	*next = all[len(others)]
	return o
}

// begin dates timed access that has just been paid for: from the end of what the learner
// has for a time, or else from today. Access that came with its date counts only the days
// that it adds, so that taking it away costs a later renewal no more.
func (s *Service) begin(before, e *Enrollment, others holdings, at history.Stamp) {
	for _, t := range e.entitlements() {
		if was := before.entitlementTo(t.CourseID); !t.Access || !t.Timed() || was != nil && was.Access && was.Run == t.Run {
			continue
		}
		switch owner, last := others.longest(t.CourseID, func(t Entitlement) bool { return t.Access && t.Timed() }); {
		case t.Until.IsZero() && last == nil:
			t.Until = calendar.EndOfDay(at.Time, t.Days, s.cfg.Zone)
		case t.Until.IsZero():
			t.Until, t.Run, t.Place = calendar.EndOfDay(last.Until, t.Days, s.cfg.Zone), cmp.Or(last.Run, owner.ID), last.Place+1
		case last != nil:
			t.Days = max(0, calendar.DaysBetween(last.Until, t.Until, s.cfg.Zone))
		}
	}
}

// shift passes the days that an enrollment has gained or lost on to those that extend it.
func (s *Service) shift(before, next *Enrollment, others holdings, at history.Stamp) {
	for i := range others {
		var moved []string
		for _, t := range others[i].entitlements() {
			was, is := before.entitlementTo(t.CourseID), next.entitlementTo(t.CourseID)
			if was == nil || is.Days == was.Days || is.Run != was.Run || !t.extends(*is, next.ID) {
				continue
			}
			t.Until = calendar.AddDays(t.Until, is.Days-was.Days, s.cfg.Zone)
			moved = append(moved, fmt.Sprintf("%s by %+d days", t.CourseID, is.Days-was.Days))
		}
		if moved != nil {
			others[i].History.Note(at, "access_shifted", fmt.Sprintf("With enrollment %s: %s.", next.ID, strings.Join(moved, ", ")))
		}
	}
}

// contest marks each plain order that shares a course with a bundle or with timed
// access, so that its payment will be weighed too.
func (e *Enrollment) contest(others holdings) {
	mark := func(order, other *Enrollment) {
		if order.plain() && order.reserves() && !other.plain() && other.entitlementTo(order.CourseID) != nil {
			order.Contested = true
		}
	}
	for i := range others {
		mark(e, &others[i])
		mark(&others[i], e)
	}
}

// saveOthers writes those of a learner's enrollments that weigh has changed, and gives
// them their new versions. It runs in the transaction that locked them.
func (s *Service) saveOthers(ctx context.Context, before, after holdings) error {
	var changes []change
	for i := range before {
		if !changesHoldings(&before[i], &after[i]) && before[i].Contested == after[i].Contested {
			continue
		}
		after[i].Version++
		c, err := s.newChange(&before[i], new(after[i]), nil)
		if err != nil {
			return err
		}
		changes = append(changes, c)
	}
	return s.write(ctx, changes...)
}
