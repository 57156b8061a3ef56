package enrollment

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
)

// admission is a new enrollment, or why there is none.
type admission struct {
	enrollment Enrollment
	err        error
}

// errTwin is the error that the index would give, without the abort.
var errTwin = mongo.WriteError{Code: 11000, Message: "duplicate key"}

// insert stores a new enrollment with its seat and its voucher. Buyers of one course
// share a transaction, so they queue here instead of conflicting on its seat count.
func (s *Service) insert(ctx context.Context, r Request) (Enrollment, error) {
	if err := s.screen(ctx, r.LearnerID, r.VoucherCode); err != nil {
		return Enrollment{}, err
	}
	if r.Replaces != "" {
		if err := s.closeReplaced(ctx, r); err != nil {
			return Enrollment{}, err
		}
	}
	result, err := s.inserts.Do(ctx, r.CourseID, r)
	if err != nil {
		return Enrollment{}, err
	}
	return result.enrollment, result.err
}

func (s *Service) insertBatch(ctx context.Context, requests []Request) ([]admission, error) {
	// One duplicate aborts the transaction, which then runs again without it.
	duplicates := map[intent]error{}
	for {
		var results []admission
		var admitted []Enrollment
		err := s.cfg.DB.Transact(ctx, func(ctx context.Context) (err error) {
			if results, admitted, err = s.admitAll(ctx, requests, duplicates); err != nil || len(admitted) == 0 {
				return err
			}
			return s.store(ctx, admitted)
		})
		if err == nil {
			return results, nil
		}
		bulk, ok := errors.AsType[mongo.BulkWriteException](err)
		if !ok || len(bulk.WriteErrors) == 0 || !mongo.IsDuplicateKeyError(err) {
			return nil, fmt.Errorf("insert enrollments: %w", err)
		}
		duplicates[admitted[bulk.WriteErrors[0].Index].intent()] = err
	}
}

func (s *Service) store(ctx context.Context, admitted []Enrollment) error {
	_, err := s.enrollments.InsertMany(ctx, admitted)
	if mongodb.IsWriteConflict(err) {
		// Another transaction has one of these keys open. Retrying together would
		// make everyone wait for it.
		return mongodb.ErrSplit
	}
	if err != nil {
		return err
	}
	var messages []outbox.Message
	for _, e := range admitted {
		messages = append(messages, s.announce(Enrollment{}, e)...)
	}
	return s.cfg.Outbox.Add(ctx, messages)
}

// admitAll decides requests for one course in order, and takes a seat for each
// enrollment that it returns. It runs in a transaction.
func (s *Service) admitAll(ctx context.Context, requests []Request, duplicates map[intent]error) ([]admission, []Enrollment, error) {
	results := make([]admission, len(requests))
	c, found, err := s.cfg.Courses.HoldSeats(ctx, requests[0].CourseID, len(requests))
	if err != nil {
		return nil, nil, err
	}
	if !found {
		for i := range results {
			results[i].err = fault.Invalid("course_id", "There is no such course.")
		}
		return results, nil, nil
	}
	live, err := s.liveForBatch(ctx, c, requests)
	if err != nil {
		return nil, nil, err
	}
	unusedSeats := len(requests)

	admitted := make([]Enrollment, 0, len(requests))
	inBatch := make(map[intent]bool, len(requests))
	for i, r := range requests {
		switch {
		case duplicates[r.intent()] != nil:
			results[i].err = duplicates[r.intent()]
		case inBatch[r.intent()]:
			results[i].err = errTwin
		default:
			e, inherited, err := s.admit(ctx, r, c, live[r.LearnerID])
			if results[i] = (admission{e, err}); fault.CodeOf(err) != "" {
				continue
			} else if err != nil {
				return nil, nil, err
			}
			admitted, inBatch[r.intent()] = append(admitted, e), true
			live[r.LearnerID] = append(live[r.LearnerID], e)
			if !inherited.seat {
				c.SeatsTaken++
				unusedSeats--
			}
		}
	}
	if len(admitted) < len(requests) {
		if err := s.markDuplicates(ctx, requests, results); err != nil {
			return nil, nil, err
		}
	}
	return results, admitted, s.cfg.Courses.ReleaseSeats(ctx, c.ID, unusedSeats)
}

// liveForBatch reads no more of the learners' other enrollments than the rules will ask about.
func (s *Service) liveForBatch(ctx context.Context, c course.Course, requests []Request) (map[string][]Enrollment, error) {
	var learners []string
	withAccess := c.Repurchase == course.RepurchaseOnce
	for _, r := range requests {
		counted := s.cfg.MaxOpenOrders > 0 && (c.Seats != nil || r.VoucherCode != "")
		if c.Repurchase == course.RepurchaseOnce || r.Replaces != "" || counted {
			learners, withAccess = append(learners, r.LearnerID), withAccess || r.Replaces != ""
		}
	}
	if learners == nil {
		return map[string][]Enrollment{}, nil
	}
	return s.liveEnrollments(ctx, c.ID, withAccess, learners...)
}

// markDuplicates turns a refusal into a duplicate where the snapshot that caused it
// also holds the request's twin. Across shards, a read outside the transaction can
// see the twin's seat taken a moment before it sees the twin.
func (s *Service) markDuplicates(ctx context.Context, requests []Request, results []admission) error {
	intents := make([]intent, len(requests))
	for i, r := range requests {
		intents[i] = r.intent()
	}
	twins, err := s.findBatch(ctx, intents)
	for i, twin := range twins {
		if twin != nil && results[i].err != nil {
			results[i].err = errTwin
		}
	}
	return err
}
