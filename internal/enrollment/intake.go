package enrollment

import (
	"context"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/outbox"
)

// intake is one transaction's new enrollments in one course, which it has locked.
type intake struct {
	courseID string
	// courses are that course and its parts, with the seats taken as the intake goes on.
	courses map[string]course.Course
	live    map[string]holdings

	// seats is what the stored counts still lack.
	seats    map[string]int
	admitted []Enrollment
	rows     []journal.Row
	messages []outbox.Message
}

// openIntake locks a course and its parts, or refuses an unknown one as NotFound. It takes
// the seats that it expects to need, since that costs no more than the lock.
func (s *Service) openIntake(ctx context.Context, courseID string, expected int) (*intake, error) {
	c, found, err := s.cfg.Courses.HoldSeats(ctx, courseID, expected)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, course.ErrNotFound()
	}
	courses, err := s.cfg.Courses.Lock(ctx, c.Includes)
	if err != nil {
		return nil, err
	}
	courses[c.ID] = c
	return &intake{courseID: c.ID, courses: courses, live: map[string]holdings{}, seats: map[string]int{c.ID: -expected}}, nil
}

func (in *intake) course() course.Course { return in.courses[in.courseID] }

func (in *intake) courseIDs() []string { return append([]string{in.courseID}, in.course().Includes...) }

// blank is an enrollment that has only what the course's terms decide.
func (in *intake) blank() Enrollment {
	e := Enrollment{CourseTitle: in.course().Title}
	e.entitle(Entitle(in.course(), in.courses))
	return e
}

// take adds an enrollment that has passed every rule, in place of any that it replaces.
func (s *Service) take(ctx context.Context, in *intake, e *Enrollment) error {
	if err := s.share(ctx, in.courses, e); err != nil {
		return err
	}
	before := in.live[e.LearnerID]
	others := before.without(e.Replaces)
	o := s.weigh(Enrollment{}, e, others)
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
	in.admitted, in.rows = append(in.admitted, *e), append(in.rows, rows...)
	in.messages = append(append(in.messages, o.messages...), s.announce(Enrollment{}, *e)...)
	return nil
}

// store ends an intake. An error about a key comes from the insert of those admitted.
func (s *Service) store(ctx context.Context, in *intake) error {
	if err := s.cfg.Courses.CountSeats(ctx, in.seats); err != nil || len(in.admitted) == 0 {
		return err
	}
	if _, err := s.enrollments.InsertMany(ctx, in.admitted); err != nil {
		return err
	}
	if err := s.cfg.Journal.Append(ctx, in.rows); err != nil {
		return err
	}
	return s.cfg.Outbox.Add(ctx, in.messages)
}

// enrollByHand makes the enrollment that staff ask for, once for each user and key. Fill
// completes a blank one that has its id, or refuses it by what the learner has.
func (s *Service) enrollByHand(ctx context.Context, caller idempotency.Caller, fingerprint string, pair Pair,
	fill func(ctx context.Context, e *Enrollment, c course.Course, live holdings) error,
) (Enrollment, bool, error) {
	id, replayed, err := idempotency.Once(ctx, s.cfg.DB, caller, fingerprint, func(ctx context.Context, id string) error {
		in, err := s.openIntake(ctx, pair.CourseID, 1)
		if err != nil {
			return err
		}
		if in.live, err = s.lockHoldings(ctx, in.courseIDs(), pair.LearnerID); err != nil {
			return err
		}
		e, live, now := in.blank(), in.live[pair.LearnerID], s.cfg.Now()
		// The staff's key is theirs, and the learner may have used the same one.
		e.ID, e.LearnerID, e.Key, e.Fingerprint = id, pair.LearnerID, idempotency.Key(id), fingerprint
		e.Amount.Currency, e.CreatedAt, e.ExpiresAt = in.course().Price.Currency, now, now
		if err := fill(ctx, &e, in.course(), live); err != nil {
			return err
		}
		e.Charge.KnownAs = append([]string{e.intent().reference()}, e.Charge.KnownAs...)
		if err := checkSeats(&e, in.courses, live, live.with(e)); err != nil {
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
