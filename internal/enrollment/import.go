package enrollment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

// Past is a purchase that a former system sold.
type Past struct {
	LearnerID, OrderID, Email, CourseTitle string
	Amount                                 money.Money
	PaidAt                                 time.Time
	// Gives is from Backdate.
	Gives []Entitlement
}

// Backdate returns what Entitle listed as it stands now, for a purchase that was paid
// earlier. Timed access runs from that day, or to until if that is not zero.
func (s *Service) Backdate(offered []Entitlement, paidAt, until, now time.Time) []Entitlement {
	all := slices.Clone(offered)
	for i := range all {
		t := &all[i]
		switch t.Access = true; {
		case !until.IsZero():
			t.runBetween(paidAt, until, s.cfg.Zone)
			// The rest of a renewal's time was bought earlier, and its refund must not take that.
			t.Days = min(t.Days, cmp.Or(offered[i].Days, t.Days))
		case t.Timed():
			t.runBetween(paidAt, calendar.EndOfDay(paidAt, t.Days, s.cfg.Zone), s.cfg.Zone)
		}
		if t.overdue(now) {
			t.Access, t.Lapsed = false, true
		}
	}
	return all
}

// Import stores past purchases, and announces none. It runs in the transaction of a caller
// that keeps an order from coming twice, has marked the courses that they share, and has
// taken a seat for each access that they give. It returns the seats that they use, by course.
func (s *Service) Import(ctx context.Context, purchases []Past, by, importID string) (seats map[string]int, err error) {
	enrollments := make([]Enrollment, len(purchases))
	var courseIDs []string
	for i, past := range purchases {
		id, e := mongodb.NewID(), &enrollments[i]
		*e = Enrollment{Fingerprint: payment.Imported, CourseTitle: past.CourseTitle}
		e.entitle(past.Gives)
		e.scheduleEnds()
		e.Payment = payment.Payment{ID: id, LearnerID: past.LearnerID, Key: idempotency.Key(id), Email: normalizeEmail(past.Email), Amount: past.Amount}
		e.Charge.KnownAs = []string{e.intent().reference()}
		e.Import(past.OrderID, past.PaidAt)
		e.markBackdated()
		e.History.Note(s.stamp(by), "imported", importID)
		// This gives no row, only the mark that none is missing.
		e.journalRows(0, past.PaidAt)
		courseIDs = append(courseIDs, e.courseIDs()...)
	}
	if seats, err = s.fitAmongOthers(ctx, enrollments, slices.Compact(slices.Sorted(slices.Values(courseIDs)))); err != nil {
		return nil, err
	}
	if _, err := s.enrollments.InsertMany(ctx, enrollments); err != nil {
		return nil, fmt.Errorf("insert imported enrollments: %w", err)
	}
	return seats, nil
}

// fitAmongOthers is the part of weigh that an import needs, since its dates are given.
func (s *Service) fitAmongOthers(ctx context.Context, imported []Enrollment, courseIDs []string) (map[string]int, error) {
	courses, err := s.cfg.Courses.Find(ctx, courseIDs)
	if err != nil {
		return nil, err
	}
	if err := s.cfg.Courses.KeepSharing(ctx); err != nil {
		return nil, err
	}
	added, seats := map[string]holdings{}, map[string]int{}
	var locked []string
	for _, e := range imported {
		added[e.LearnerID] = append(added[e.LearnerID], e)
		if slices.ContainsFunc(e.courseIDs(), func(id string) bool { return courses[id].Sharing != course.NotShared }) {
			locked = append(locked, e.LearnerID)
		}
	}
	live, err := s.lockHoldings(ctx, courseIDs, locked...)
	if err != nil {
		return nil, err
	}
	for learnerID, theirs := range added {
		before := live[learnerID]
		after := slices.Clone(before)
		for i := range theirs {
			theirs[i].contest(after)
		}
		if err := s.saveOthers(ctx, before, after); err != nil {
			return nil, err
		}
		for id, n := range append(after, theirs...).seatsSince(before) {
			if n != 0 {
				seats[id] += n
			}
		}
	}
	return seats, nil
}

// FindLive returns the id of an enrollment for each of the pairs that has access, or an
// order that may yet be paid.
func (s *Service) FindLive(ctx context.Context, pairs []Pair) (map[Pair]string, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	var learners, courses []string
	for _, pair := range pairs {
		learners, courses = append(learners, pair.LearnerID), append(courses, pair.CourseID)
	}
	live, err := s.readHoldings(ctx, liveStates(), courses, learners...)
	ids := map[Pair]string{}
	for _, pair := range pairs {
		if latest, _ := live[pair.LearnerID].latest(pair.CourseID, s.cfg.Now()); latest != nil {
			ids[pair] = latest.ID
		} else if order, waiting := live[pair.LearnerID].pendingFor(pair.CourseID); waiting {
			ids[pair] = order.ID
		}
	}
	return ids, err
}
