package enrollment

import (
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/voucher"
)

// intake is one transaction's new enrollments.
type intake struct {
	// courses are those asked for and their parts, with the seats taken as the intake goes on.
	courses map[string]course.Course
	live    map[string]holdings
	till    *voucher.Till

	// The rest is what has yet to be stored.
	seats    map[string]int
	admitted []*Enrollment
	rows     []journal.Row
	messages []outbox.Message
}

// readIntake reads the courses and the vouchers that the requests name, and locks nothing.
func (s *Service) readIntake(ctx context.Context, requests ...Request) (in *intake, err error) {
	courseIDs, uses := make([]string, len(requests)), make([]voucher.Use, len(requests))
	for i, r := range requests {
		courseIDs[i], uses[i] = r.CourseID, r.use()
	}
	in = &intake{seats: map[string]int{}}
	if in.courses, err = s.cfg.Courses.FindWithParts(ctx, courseIDs...); err == nil {
		in.till, err = s.cfg.Vouchers.OpenTill(ctx, uses...)
	}
	return in, err
}

// openIntake is readIntake, and locks the limited courses.
func (s *Service) openIntake(ctx context.Context, requests ...Request) (*intake, error) {
	in, err := s.readIntake(ctx, requests...)
	if err != nil {
		return nil, err
	}
	return in, s.cfg.Courses.Hold(ctx, in.courses)
}

// blank is an enrollment that has only what the course's terms decide.
func (in *intake) blank(c course.Course) Enrollment {
	e := Enrollment{CourseTitle: c.Title}
	e.entitle(Entitle(c, in.courses))
	return e
}

func (in *intake) hasUnstoredElsewhere(r Request) bool {
	return slices.ContainsFunc(in.admitted, func(e *Enrollment) bool { return e.LearnerID == r.LearnerID && e.CourseID != r.CourseID })
}

// take adds an enrollment that has passed every rule, in place of any that it replaces.
func (s *Service) take(ctx context.Context, in *intake, e *Enrollment) error {
	if err := s.share(ctx, in.courses, e); err != nil {
		return err
	}
	before := in.live[e.LearnerID]
	others := before.without(e.Replaces)
	o := s.weigh(&Enrollment{}, e, others)
	if err := s.saveOthers(ctx, others, o.others); err != nil {
		return err
	}
	rows, _ := e.journalRows(0, s.cfg.Now())
	in.live[e.LearnerID] = o.others.with(*e)
	for id, n := range in.live[e.LearnerID].seatsSince(before) {
		in.seats[id] += n
		if c, offered := in.courses[id]; offered {
			c.SeatsTaken += int64(n)
			in.courses[id] = c
		}
	}
	in.admitted, in.rows = append(in.admitted, e), append(in.rows, rows...)
	in.messages = append(append(in.messages, o.messages...), s.announce(Enrollment{}, *e)...)
	return nil
}

// store ends an intake. An error about a key comes from the insert of those admitted.
func (s *Service) store(ctx context.Context, in *intake) error {
	if err := in.till.Store(ctx); err != nil {
		return err
	}
	if err := s.cfg.Courses.CountSeats(ctx, in.courses, in.seats); err != nil {
		return err
	}
	if err := s.flush(ctx, in); err != nil {
		return err
	}
	if err := s.cfg.Journal.Append(ctx, in.rows); err != nil {
		return err
	}
	return s.cfg.Outbox.Add(ctx, in.messages)
}

// flush inserts the enrollments that have been admitted so far.
func (s *Service) flush(ctx context.Context, in *intake) (err error) {
	documents := make([]bson.Raw, len(in.admitted))
	for i, e := range in.admitted {
		if e.inserted, err = bson.Marshal(e); err != nil {
			return fmt.Errorf("encode an enrollment: %w", err)
		}
		documents[i] = e.inserted
	}
	if in.admitted = nil; len(documents) > 0 {
		_, err = s.enrollments.InsertMany(ctx, documents)
	}
	return err
}

// enrollByHand makes the enrollment that staff ask for, once for each user and key. Fill
// completes a blank one that has its id, or refuses it by what the learner has.
func (s *Service) enrollByHand(ctx context.Context, caller idempotency.Caller, fingerprint string, pair Pair,
	fill func(ctx context.Context, e *Enrollment, c course.Course, live holdings) error,
) (Enrollment, bool, error) {
	id, replayed, err := idempotency.Once(ctx, s.cfg.DB, caller, fingerprint, func(ctx context.Context, id string) error {
		in, err := s.openIntake(ctx, Request{CourseID: pair.CourseID})
		if err != nil {
			return err
		}
		c, found := in.courses[pair.CourseID]
		if !found {
			return course.ErrNotFound()
		}
		e := in.blank(c)
		if in.live, err = s.lockHoldings(ctx, e.courseIDs(), pair.LearnerID); err != nil {
			return err
		}
		live, now := in.live[pair.LearnerID], s.cfg.Now()
		// The staff's key is theirs, and the learner may have used the same one.
		e.ID, e.LearnerID, e.Key, e.Fingerprint = id, pair.LearnerID, idempotency.Key(id), fingerprint
		e.Amount.Currency, e.CreatedAt, e.ExpiresAt = c.Price.Currency, now, now
		if err := fill(ctx, &e, c, live); err != nil {
			return err
		}
		e.Charge.KnownAs = append([]string{e.intent().reference()}, e.Charge.KnownAs...)
		if err := checkSeats(&e, in.courses, live, live); err != nil {
			return err
		}
		if err := s.take(ctx, in, &e); err != nil {
			return err
		}
		return s.store(ctx, in)
	})
	if err != nil {
		return Enrollment{}, false, err
	}
	e, err := s.Get(ctx, id)
	return e, replayed, err
}
