package importer

import (
	"context"
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/enrollment"
)

// futureSlack allows for a time that was written in another zone.
const futureSlack = 24 * time.Hour

const inWords = "2 January 2006"

const soldOnceAdvice = `The course is sold once. Delete this row, or set the course's repurchase to "allowed" for the import.`

// check judges a batch against the rest of its file and against what is stored. After
// the last, it judges the seats.
func (s *Service) check(ctx context.Context, t *turn) error {
	b, err := s.nextBatch(ctx, t, 0)
	w := &t.Work
	if err != nil {
		return err
	}
	if len(b.groups) == 0 {
		w.Checked = true
		return s.checkSeats(ctx, w)
	}
	var soldOnce []enrollment.Pair
	for _, group := range b.groups {
		if first := group.Items[0]; b.isNew(first.OrderID) && w.course(first.Facts.CourseID).soldOnce(first) {
			soldOnce = append(soldOnce, first.Facts.Pair)
		}
	}
	live, err := s.cfg.Enrollments.FindLive(ctx, soldOnce)
	if err != nil {
		return err
	}
	for _, group := range b.groups {
		for _, r := range group.Items {
			s.judge(t, b, r, group.Items[0], live[r.Facts.Pair])
		}
	}
	w.After, w.Done = b.end, w.Done+b.rows
	return nil
}

// judge counts a row as an error, as unchanged, or as needing a seat. First is the first
// row with its order id, and liveID any enrollment that its learner has in its course.
func (s *Service) judge(t *turn, b batch, r, first row, liveID string) {
	w, paidAt := &t.Work, r.Facts.PaidAt.In(s.cfg.Zone)
	stored, imported := b.imported[r.OrderID]
	if !imported {
		stored = first.Facts
	}
	newRival := slices.IndexFunc(r.Rivals, func(o rival) bool { return b.isNew(o.OrderID) })
	switch column, theirs, differs := r.Facts.differsFrom(stored, s.cfg.Zone); {
	case !r.MonthFirst.IsZero():
		s.refuseAmbiguous(w, r, columnPaidAt, paidAt, r.MonthFirst)
	case !r.UntilMonthFirst.IsZero():
		s.refuseAmbiguous(w, r, columnAccessUntil, r.Facts.AccessUntil, r.UntilMonthFirst)
	case !r.Facts.AccessUntil.IsZero() && r.Facts.AccessUntil.Before(paidAt):
		w.refuse(r.Number, columnAccessUntil, "Access would end before it was paid for, on %s.", paidAt.Format(inWords))
	case paidAt.After(t.CreatedAt.Add(futureSlack)):
		w.refuse(r.Number, columnPaidAt, "%s is in the future.", paidAt.Format(inWords))
	case differs && imported:
		w.refuse(r.Number, column, "Order %q was already imported %s.", r.OrderID, theirs)
	case differs:
		w.refuse(r.Number, column, "Row %d has order %q %s. Each purchase of a course needs an order_id of its own.", first.Number, r.OrderID, theirs)
	case imported || r.Number != first.Number:
		w.Unchanged++
	case liveID != "" && w.course(r.Facts.CourseID).soldOnce(r):
		w.refuse(r.Number, columnLearner, "The learner already has enrollment %s in this course. %s", liveID, soldOnceAdvice)
	case newRival >= 0:
		w.refuse(r.Number, columnLearner, "Row %d gives the learner this course too. %s", r.Rivals[newRival].Number, soldOnceAdvice)
	default:
		w.need(r.Number, s.gives(t, r))
	}
}

func (s *Service) refuseAmbiguous(w *Work, r row, column int, dayFirst, monthFirst time.Time) {
	w.refuse(r.Number, column, "This date is ambiguous: it may be %s or %s, and the other rows do not settle it. Send date_order=dmy or date_order=mdy.",
		dayFirst.In(s.cfg.Zone).Format(inWords), monthFirst.In(s.cfg.Zone).Format(inWords))
}

// gives goes by the time of the upload, so that the check and the store agree on what is over.
func (s *Service) gives(t *turn, r row) []enrollment.Entitlement {
	offered := slices.Clone(t.Work.course(r.Facts.CourseID).Gives)
	for i := range offered {
		if r.Endless {
			offered[i].Days = 0
		}
	}
	return s.cfg.Enrollments.Backdate(offered, r.Facts.PaidAt, r.Facts.AccessUntil, t.CreatedAt)
}
