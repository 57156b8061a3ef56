package enrollment

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

// admission is a new enrollment, or why there is none.
type admission struct {
	enrollment Enrollment
	err        error
}

// errTwin is the error that the index would give, without the abort.
var errTwin = mongo.WriteError{Code: 11000, Message: "duplicate key"}

// insert stores a new enrollment with its seats and its voucher. Buyers of one course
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
		var in *intake
		err := s.cfg.DB.Transact(ctx, func(ctx context.Context) (err error) {
			if in, err = s.openIntake(ctx, requests[0].CourseID, len(requests)); err != nil {
				return err
			}
			if results, err = s.admitAll(ctx, in, requests, duplicates); err != nil {
				return err
			}
			return splitOnConflict(s.store(ctx, in))
		})
		if fault.CodeOf(err) == fault.NotFound {
			return nil, fault.Invalid("course_id", "There is no such course.")
		}
		if err == nil {
			return results, nil
		}
		bulk, ok := errors.AsType[mongo.BulkWriteException](err)
		if !ok || len(bulk.WriteErrors) == 0 || !mongo.IsDuplicateKeyError(err) {
			return nil, fmt.Errorf("insert enrollments: %w", err)
		}
		duplicates[in.admitted[bulk.WriteErrors[0].Index].intent()] = err
	}
}

// splitOnConflict is for a write that only some of a batch need. If another transaction has
// one of their keys, orders or learners open, retrying together would make all wait for it.
func splitOnConflict(err error) error {
	if mongodb.IsWriteConflict(err) {
		return mongodb.ErrSplit
	}
	return err
}

// admitAll decides requests for one course in order.
func (s *Service) admitAll(ctx context.Context, in *intake, requests []Request, duplicates map[intent]error) (results []admission, err error) {
	if in.live, err = s.liveForBatch(ctx, in, requests); err != nil {
		return nil, splitOnConflict(err)
	}
	results = make([]admission, len(requests))
	inBatch := make(map[intent]bool, len(requests))
	for i, r := range requests {
		switch {
		case duplicates[r.intent()] != nil:
			results[i].err = duplicates[r.intent()]
		case inBatch[r.intent()]:
			results[i].err = errTwin
		default:
			e, err := s.admit(ctx, in, r)
			if err != nil && fault.CodeOf(err) == "" {
				return nil, err
			}
			results[i], inBatch[r.intent()] = admission{e, err}, err == nil
		}
	}
	if len(in.admitted) < len(requests) {
		err = s.markDuplicates(ctx, requests, results)
	}
	return results, err
}

// liveForBatch reads no more of the learners' other enrollments than the rules will ask
// about. In a course that nobody shares, its lock is enough to keep that true.
func (s *Service) liveForBatch(ctx context.Context, in *intake, requests []Request) (map[string]holdings, error) {
	c, courseIDs := in.course(), in.courseIDs()
	shares := c.Sharing != course.NotShared || c.AccessDays > 0 || len(c.Includes) > 0
	once := c.Repurchase == course.RepurchaseOnce
	var learners []string
	lock := shares
	for _, r := range requests {
		follows := r.Replaces != "" || r.Renews != ""
		counted := s.cfg.MaxOpenOrders > 0 && (c.Seats != nil || r.VoucherCode != "")
		if shares || once || follows || counted {
			learners, lock = append(learners, r.LearnerID), lock || follows
		}
		if r.Replaces != "" {
			// The old order may have parts that the bundle has since lost.
			courseIDs = nil
		}
	}
	switch {
	case learners == nil:
		return map[string]holdings{}, nil
	case lock:
		return s.lockHoldings(ctx, courseIDs, learners...)
	case once:
		return s.readHoldings(ctx, liveStates(), courseIDs, learners...)
	}
	return s.readHoldings(ctx, reserving(), courseIDs, learners...)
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
