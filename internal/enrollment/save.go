package enrollment

import (
	"cmp"
	"context"
	"errors"

	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
)

// errStale means that an enrollment may have changed after it was read.
var errStale = errors.New("the enrollment has a newer version")

// change is an enrollment's next version, and the records that commit with it.
type change struct {
	next     *Enrollment
	fields   mongodb.Changes
	rows     []journal.Row
	messages []outbox.Message
	// current says that the transaction has read the version that next follows.
	current bool
}

// newChange journals only the movements that this change adds. Earlier ones without
// the mark may have their rows already, and a duplicate would abort the transaction.
// The events are those of access, from weigh.
func (s *Service) newChange(before, next *Enrollment, events []outbox.Message) (c change, err error) {
	c.rows, _ = next.journalRows(len(before.Movements), s.cfg.Now())
	c.next, c.messages, next.inserted = next, append(events, s.announce(*before, *next)...), nil
	if before.inserted != nil {
		c.fields, err = mongodb.ChangedFrom(before.inserted, next, mongodb.TopLevel)
	} else {
		c.fields, err = mongodb.Changed(before, next, mongodb.Nested)
	}
	return c, err
}

// save writes next over before, together with all that follows from the change, and
// leaves next as it is stored. Copies of both would double the stack of a waiting request.
func (s *Service) save(ctx context.Context, before, next *Enrollment) error {
	if mongodb.InTransaction(ctx) || s.touchesOthers(before, next) {
		return s.saveInTransaction(ctx, before, next)
	}
	c, err := s.newChange(before, next, s.weigh(before, next, nil).messages)
	if err != nil {
		return err
	}
	outcome, err := s.saves.Do(ctx, c)
	return cmp.Or(err, outcome)
}

// touchesOthers reports whether a change may reach a seat, a voucher or another order.
func (s *Service) touchesOthers(before, next *Enrollment) bool {
	return needsOthers(before, next) || mayFreeSeats(before, next) || before.holdsVoucher() != next.holdsVoucher() ||
		mayBePaidTwice(*before, *next) || wentBack(*before, *next) || s.mayPassOpenLimit(*before, *next)
}

func (s *Service) saveInTransaction(ctx context.Context, before, next *Enrollment) error {
	edited := *next
	return s.cfg.DB.Transact(ctx, func(ctx context.Context) (err error) {
		*next, err = s.saveWithOthers(ctx, *before, edited.clone())
		return err
	})
}

// saveWithOthers also changes the seats, the voucher and the learner's other orders.
// It runs in a transaction.
func (s *Service) saveWithOthers(ctx context.Context, before, next Enrollment) (Enrollment, error) {
	// Written last, a limited course that is selling would undo this transaction again and again.
	if mayFreeSeats(&before, &next) {
		if _, err := s.holdCourses(ctx, next.courseIDs()); err != nil {
			return next, err
		}
	}
	for _, step := range []func(context.Context, Enrollment, *Enrollment) error{s.judgeLateMoney, s.flagIfPaidTwice, s.cancelIfOverOpenLimit} {
		if err := step(ctx, before, &next); err != nil {
			return next, err
		}
	}
	next, err := s.writeWeighed(ctx, before, next)
	if err == nil && before.holdsVoucher() && !next.holdsVoucher() {
		err = s.cfg.Vouchers.Release(ctx, next.VoucherCode, next.LearnerID)
	}
	if err != nil {
		return next, err
	}
	return next, s.reviewDuplicates(ctx, before, next)
}

// writeWeighed writes a change with what it does to access, to seats, and to the
// learner's other enrollments.
func (s *Service) writeWeighed(ctx context.Context, before, next Enrollment) (Enrollment, error) {
	var others holdings
	if needsOthers(&before, &next) {
		live, err := s.lockHoldings(ctx, next.courseIDs(), next.LearnerID)
		if err != nil {
			return next, err
		}
		others = live[next.LearnerID].without(next.ID)
	}
	o := s.weigh(&before, &next, others)
	c, err := s.newChange(&before, &next, o.messages)
	if err != nil {
		return next, err
	}
	// The version is checked first: a stale change may have nothing to release.
	if err := s.write(ctx, c); err != nil {
		return next, err
	}
	if err := s.saveOthers(ctx, others, o.others); err != nil {
		return next, err
	}
	return next, s.cfg.Courses.CountSeats(ctx, nil, o.others.with(next).seatsSince(others.with(before)))
}
