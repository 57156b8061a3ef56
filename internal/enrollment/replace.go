package enrollment

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
)

// handoverLeases is how long an order that is being replaced keeps its seat and its
// voucher once it has closed. It outlasts the calls that close it, and a client's retry.
const handoverLeases = 3

// Replacement is an order's place among those that replaced each other.
type Replacement struct {
	Replaces   string `bson:"replaces,omitempty"`
	ReplacedBy string `bson:"replaced_by,omitempty"`
	// FirstOrder began the purchase. It is empty on that order itself.
	FirstOrder string `bson:"first_order,omitempty"`
	// HandoverUntil is set while a successor is expected.
	HandoverUntil time.Time `bson:"handover_until,omitempty"`
	// Kept marks an order that has closed, and still holds its seat and its voucher.
	Kept bool `bson:"kept,omitempty"`
}

func (e Enrollment) firstOrder() string { return cmp.Or(e.FirstOrder, e.ID) }

// keepForSuccessor lets nobody else buy the seat between an order's closing and its
// successor's opening, whichever of the request, a webhook or the worker learns that it
// has closed. If no successor comes, the worker's next look gives the seat up.
func (e *Enrollment) keepForSuccessor(before Enrollment, now time.Time) {
	if e.Status == payment.Pending {
		return
	}
	held := before.Status == payment.Pending || before.Kept
	e.Kept = held && now.Before(e.HandoverUntil) && e.ReplacedBy == "" && len(e.Movements) == 0
	if e.Kept {
		e.Wake(e.HandoverUntil)
	} else {
		e.HandoverUntil = time.Time{}
	}
}

// closeReplaced has the provider close the order that a request replaces. It first tries
// the request against every rule, so that a refusal leaves the learner an order to pay.
// Whether the order did close is for the transaction that opens the successor to see.
func (s *Service) closeReplaced(ctx context.Context, r Request) error {
	var old Enrollment
	err := s.cfg.DB.Transact(ctx, func(ctx context.Context) (err error) {
		if old, err = s.findReplaced(ctx, r); err != nil || old.Status != payment.Pending {
			return err
		}
		in, err := s.readIntake(ctx, r)
		if err == nil {
			in.live, err = s.readHoldings(ctx, liveStates(), nil, r.LearnerID)
		}
		if err != nil {
			return err
		}
		if _, err := s.draft(ctx, in, r, old); err != nil {
			return err
		}
		old, err = s.update(ctx, old, func(e *Enrollment) error {
			e.HandoverUntil = s.cfg.Now().Add(handoverLeases * s.cfg.Term)
			return nil
		})
		return err
	})
	if old.ReplacedBy != "" {
		// The successor may be this request's twin, which the insert will find.
		return nil
	}
	if err != nil || old.Status != payment.Pending {
		return err
	}
	if _, err = s.Payments.Cancel(ctx, old, r.LearnerID); fault.CodeOf(err) == fault.NotCancellable {
		return nil
	}
	return err
}

// findReplaced returns the order that a request names, unless it can never be replaced.
func (s *Service) findReplaced(ctx context.Context, r Request) (Enrollment, error) {
	old, found, err := mongodb.FindOne[Enrollment](ctx, s.enrollments, bson.M{"_id": r.Replaces, "learner_id": r.LearnerID})
	switch {
	case err != nil:
		return old, err
	case !found:
		return old, fault.Invalid("replaces", "You have no order of that id.")
	case old.CourseID != r.CourseID:
		return old, fault.Invalid("replaces", "That order is for another course.")
	case len(old.Movements) > 0 || !old.PaidAt.IsZero():
		return old, alreadyPaid(old)
	case old.ReplacedBy != "":
		return old, fault.New(fault.AlreadyReplaced, "That order has already been replaced by another.").About(old.ReplacedBy)
	}
	return old, nil
}

func alreadyPaid(e Enrollment) error {
	return fault.New(fault.AlreadyEnrolled, "This purchase has been paid for, so no new order was opened.").About(e.ID)
}

// checkPurchaseUnpaid refuses a successor to an order whose own forerunner was paid late.
func (e Enrollment) checkPurchaseUnpaid(live holdings) error {
	if i := slices.IndexFunc(live, func(other Enrollment) bool { return other.Access && other.firstOrder() == e.firstOrder() }); i >= 0 {
		return alreadyPaid(live[i])
	}
	return nil
}

// checkClosed refuses a successor to an order that could yet be paid.
func (e Enrollment) checkClosed() error {
	if e.Status == payment.Pending || e.LeftOpen || e.InDoubt() {
		return fault.New(fault.Unavailable,
			"The provider has yet to confirm that the earlier order is closed, so no new one was opened. Try again with the same key.").About(e.ID)
	}
	return nil
}

// handOver links a closed order to its successor, and gives up a voucher use that the
// successor does not take. It runs in the intake of the successor, which counts their seats.
func (s *Service) handOver(ctx context.Context, old, successor Enrollment) error {
	next := old.clone()
	next.ReplacedBy, next.HandoverUntil, next.Kept = successor.ID, time.Time{}, false
	next.History.Note(s.stamp(old.LearnerID), "replaced", successor.ID)
	next.Version++
	c, err := s.newChange(&old, &next, nil)
	if err == nil {
		err = s.write(ctx, c)
	}
	if err != nil || !old.holdsVoucher() || old.passesOn(successor.VoucherCode) {
		return err
	}
	return s.cfg.Vouchers.Release(ctx, old.VoucherCode, old.LearnerID)
}

// passesOn reports whether a successor with the given voucher takes over e's use of it.
func (e Enrollment) passesOn(voucherCode string) bool {
	return e.holdsVoucher() && e.VoucherCode == voucherCode
}
