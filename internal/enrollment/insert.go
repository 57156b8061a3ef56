package enrollment

import (
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment/processor"
	"github.com/sekali-dev/sekali/internal/voucher"
)

// applicant is a request that waits for a batch.
type applicant struct {
	*Request
	slot *processor.Slot
}

// admission is a new enrollment, or why there is none.
type admission struct {
	enrollment *Enrollment
	err        error
}

// errTwin is the error that the index would give, without the abort.
var errTwin = mongo.WriteError{Code: 11000, Message: "duplicate key"}

// insert stores a new enrollment with its seats and its voucher, in a transaction that it
// shares with the other buyers of the moment. Unless it fails, the slot is acquired.
func (s *Service) insert(ctx context.Context, r *Request, slot *processor.Slot) (*Enrollment, error) {
	if err := s.screen(ctx, r.LearnerID, r.VoucherCode); err != nil {
		return nil, err
	}
	if r.Replaces != "" {
		if err := slot.Acquire(); err != nil {
			return nil, err
		}
		if err := s.closeReplaced(ctx, *r); err != nil {
			return nil, err
		}
	}
	result, err := s.inserts.Do(ctx, applicant{r, slot}, course.Need(r.CourseID), voucher.Need(r.VoucherCode), learnerNeed(r.LearnerID, r.CourseID))
	if err != nil {
		return nil, err
	}
	return result.enrollment, result.err
}

func (s *Service) insertBatch(ctx context.Context, batch []applicant) ([]admission, error) {
	results := make([]admission, len(batch))
	var requests []Request
	for i, a := range batch {
		if results[i].err = a.slot.Acquire(); results[i].err == nil {
			requests = append(requests, *a.Request)
		}
	}
	if requests == nil {
		return results, nil
	}
	decided, err := s.insertAll(ctx, requests)
	for i, a := range batch {
		if err != nil {
			a.slot.Release()
		} else if results[i].err == nil {
			results[i], decided = decided[0], decided[1:]
		}
	}
	return results, err
}

// insertAll expects no twin to be stored, since each key has just been looked up. One
// that is aborts the transaction, which then runs again without any of them.
func (s *Service) insertAll(ctx context.Context, requests []Request) (results []admission, err error) {
	for _, expectTwins := range []bool{false, true} {
		err = s.cfg.DB.Transact(ctx, func(ctx context.Context) (err error) {
			results = make([]admission, len(requests))
			if expectTwins {
				if err := s.markTwins(ctx, requests, results, func(admission) bool { return true }); err != nil {
					return err
				}
			}
			return s.admitAll(ctx, requests, results)
		})
		if !mongo.IsDuplicateKeyError(err) || len(requests) == 1 {
			break
		}
	}
	switch {
	case err == nil:
		return results, nil
	case len(requests) > 1 && !mongodb.IsUnavailable(err):
		// One damaged record must not fail those who came with it.
		return nil, mongodb.ErrSplit
	}
	return nil, fmt.Errorf("insert enrollments: %w", err)
}

// admitAll decides, in order, the requests that have no result yet, and stores what it admits.
func (s *Service) admitAll(ctx context.Context, requests []Request, results []admission) error {
	in, err := s.openIntake(ctx, requests...)
	if err != nil {
		return err
	}
	if in.live, err = s.liveForBatch(ctx, in, requests); err != nil {
		return err
	}
	inBatch, refused := make(map[intent]bool, len(requests)), false
	for i, r := range requests {
		switch {
		case results[i].err != nil:
		case inBatch[r.intent()]:
			results[i].err = errTwin
		default:
			e, err := s.admit(ctx, in, r)
			if err != nil && fault.CodeOf(err) == "" {
				return err
			}
			results[i], inBatch[r.intent()], refused = admission{e, err}, err == nil, refused || err != nil
		}
	}
	// Across shards, a read outside the transaction can see a twin's seat taken a moment
	// before it sees the twin. The snapshot that caused a refusal has both.
	if refused {
		if err := s.markTwins(ctx, requests, results, func(a admission) bool { return a.err != nil }); err != nil {
			return err
		}
	}
	return s.store(ctx, in)
}

// markTwins makes a duplicate of each chosen result whose request's twin is stored.
func (s *Service) markTwins(ctx context.Context, requests []Request, results []admission, chosen func(admission) bool) error {
	intents := make([]intent, len(requests))
	for i, r := range requests {
		intents[i] = r.intent()
	}
	twins, err := s.findBatch(ctx, intents)
	for i, twin := range twins {
		if twin != nil && chosen(results[i]) {
			results[i].err = errTwin
		}
	}
	return err
}
