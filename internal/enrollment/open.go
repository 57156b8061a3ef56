package enrollment

import (
	"context"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/payment"
)

// isOpen reports whether an order holds its seat until the payer chooses to act. A card
// does so only once its bank asks for the payer, or it is being replaced.
func (e Enrollment) isOpen() bool {
	method := e.Charge.Method.Type
	return !e.HandoverUntil.IsZero() || e.AwaitsMoney() && (e.NextAction != nil || method != gateway.Card && method != gateway.Balance)
}

// scarce is which of the things that an order holds can run out.
type scarce struct{ seat, voucher bool }

// checkOpenOrders refuses an order that could be one too many of the learner's unpaid
// ones. The others have all of those for its course or with its voucher, but for any that e
// replaces. The caller's transaction writes the limited course and the voucher, or those orders.
func (s *Service) checkOpenOrders(e Enrollment, limited scarce, others holdings) (err error) {
	if s.cfg.MaxOpenOrders == 0 || e.Status != payment.Pending || e.Charge.Method.Type == gateway.Balance && !e.isOpen() {
		return nil
	}
	if limited.seat {
		err = s.refuseBeyondLimit(e, others.where(func(other Enrollment) bool { return other.CourseID == e.CourseID }), "for this course")
	}
	if limited.voucher && err == nil {
		err = s.refuseBeyondLimit(e, others.where(func(other Enrollment) bool { return other.VoucherCode == e.VoucherCode }), "with this voucher")
	}
	return err
}

// refuseBeyondLimit lets a card try, since it may pay at once, unless another of the
// learner's cards has already asked for the payer.
func (s *Service) refuseBeyondLimit(e Enrollment, orders []Enrollment, which string) error {
	open := slices.DeleteFunc(slices.Clone(orders), func(e Enrollment) bool { return !e.isOpen() })
	cardWaits := slices.ContainsFunc(open, func(e Enrollment) bool { return e.Charge.Method.Type == gateway.Card })
	if len(open) < s.cfg.MaxOpenOrders || !e.isOpen() && !cardWaits {
		return nil
	}
	return fault.New(fault.TooManyOpenOrders, "You have as many unpaid orders %s as are allowed, which is %d. Pay, cancel or replace one first.",
		which, s.cfg.MaxOpenOrders).About(open[0].ID)
}

// mayPassOpenLimit reports whether a change opens an order that was admitted uncounted.
func (s *Service) mayPassOpenLimit(before, next Enrollment) bool {
	return s.cfg.MaxOpenOrders > 0 && next.isOpen() && !before.isOpen()
}

// cancelIfOverOpenLimit stops a card that asks for the payer beyond the limit, as when
// many are sent at once. The payer is never given the bank's page.
func (s *Service) cancelIfOverOpenLimit(ctx context.Context, before Enrollment, next *Enrollment) error {
	if !s.mayPassOpenLimit(before, *next) {
		return nil
	}
	limited, err := s.scarcity(ctx, *next)
	if err != nil || limited == (scarce{}) {
		return err
	}
	pending := bson.M{"learner_id": next.LearnerID, "payment_status": payment.Pending, "_id": bson.M{"$ne": next.ID}}
	if err := s.lock(ctx, pending, nil); err != nil {
		return err
	}
	open, err := s.readHoldings(ctx, reserving(), nil, next.LearnerID)
	if err == nil {
		err = s.checkOpenOrders(*next, limited, open[next.LearnerID].without(next.ID))
	}
	if fault.CodeOf(err) != fault.TooManyOpenOrders {
		return err
	}
	at := s.stamp(history.System)
	next.History.Note(at, string(fault.TooManyOpenOrders), "")
	next.RequestCancel(at)
	next.NextAction, next.HandoverUntil = nil, time.Time{}
	next.Wake(at.Time)
	return nil
}

func (s *Service) scarcity(ctx context.Context, e Enrollment) (scarce, error) {
	c, err := s.cfg.Courses.Get(ctx, e.CourseID)
	if err != nil || e.VoucherCode == "" {
		return scarce{seat: c.Seats != nil}, err
	}
	v, err := s.cfg.Vouchers.Get(ctx, e.VoucherCode)
	return scarce{seat: c.Seats != nil, voucher: v.MaxUses != nil}, err
}
