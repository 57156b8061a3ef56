package importer

import (
	"context"
	"fmt"

	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/job"
)

// maxHalvings leave about 60 rows to a step.
const maxHalvings = 4

// store commits a batch's new orders and their enrollments with the job's progress, so
// the counts and the seats are exact whenever it is killed.
func (s *Service) store(ctx context.Context, t *turn) (job.Outcome, error) {
	// A batch that a slow database cannot commit in time would fail at every attempt.
	halvings := min(max(t.Work.Halvings, t.Attempts-1), maxHalvings)
	b, err := s.nextBatch(ctx, t, halvings)
	if err != nil {
		return job.Finished, err
	}
	if len(b.groups) == 0 {
		return job.Finished, s.freeSeats(ctx, t, false)
	}
	courses, err := s.coursesOf(ctx, t.Work.Courses)
	if err != nil {
		return job.More, err
	}
	var orders []order
	var purchases []enrollment.Past
	for _, group := range b.groups {
		if r := group.Items[0]; b.isNew(r.OrderID) {
			orders = append(orders, order{r.OrderID, r.Facts})
			purchases = append(purchases, enrollment.Past{
				LearnerID: r.Facts.LearnerID, OrderID: r.OrderID, Email: r.Email, CourseTitle: courses[r.Facts.CourseID].Title,
				Amount: r.Facts.Amount, PaidAt: r.Facts.PaidAt, Gives: s.gives(t, r),
			})
		}
	}
	return job.More, t.Commit(ctx, func(ctx context.Context, w *Work) error {
		w.After, w.Done, w.Created = b.end, w.Done+b.rows, w.Created+int64(len(orders))
		w.Halvings = halvings
		if len(orders) == 0 {
			return nil
		}
		if _, err := s.orders.InsertMany(ctx, orders); err != nil {
			return fmt.Errorf("insert imported orders: %w", err)
		}
		seats, err := s.cfg.Enrollments.Import(ctx, purchases, t.By, t.ID)
		for id, n := range seats {
			c := w.course(id)
			if c.SetAside -= int64(n); c.SetAside < 0 {
				return fmt.Errorf("too few seats were set aside in course %q", id)
			}
		}
		return err
	})
}
