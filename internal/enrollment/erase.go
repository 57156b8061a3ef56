package enrollment

import (
	"context"
	"slices"

	"github.com/sekali-dev/sekali/internal/history"
)

// linesWithReasons are the lines of a history, other than the payment's own, whose
// detail a person typed.
var linesWithReasons = []string{"access_granted", accessEnded, accessMoved, "link_confirmed"}

// Erase removes an enrollment's personal data. From then on no change to it copies
// any into the journal or the outbox, and the journal has a row for each movement.
func (s *Service) Erase(ctx context.Context, e Enrollment, by string) (Enrollment, error) {
	e, err := s.update(ctx, e, func(e *Enrollment) error {
		if at := s.stamp(by); e.Erase(at) {
			e.Wake(at.Time)
		}
		e.Phone = ""
		for i, event := range e.History {
			if slices.Contains(linesWithReasons, event.What) {
				history.Erase(&e.History[i].Detail)
			}
		}
		return nil
	})
	if err != nil {
		return e, err
	}
	// The worker may have read a reason for a row that it has yet to store. This row wins.
	return e, catchUp{s.enrollments, s.cfg.Journal, s.cfg.Now}.store(ctx, []Enrollment{e.clone()})
}
