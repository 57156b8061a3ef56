package enrollment

import (
	"cmp"
	"context"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/voucher"
)

// admit decides one request and, unless it is refused, takes its seats and its voucher use,
// or those of an order that it replaces. A refusal has written nothing.
func (s *Service) admit(ctx context.Context, in *intake, r Request) (_ *Enrollment, err error) {
	// Weighing may change the learner's other enrollments, so they have to be stored.
	if s.relianceOf(r, in.courses[r.CourseID]) == onHoldings && in.hasUnstoredElsewhere(r) {
		if err := s.flush(ctx, in); err != nil {
			return nil, err
		}
	}
	var old Enrollment
	if r.Replaces != "" {
		if old, err = s.findReplaced(ctx, r); err != nil {
			return nil, err
		}
	}
	e, err := s.draft(ctx, in, r, old)
	if err == nil {
		err = old.checkClosed()
	}
	if err == nil && r.VoucherCode != "" && !old.passesOn(r.VoucherCode) {
		err = in.till.Hold(r.use())
	}
	if err == nil && r.Replaces != "" {
		err = s.handOver(ctx, old, e)
	}
	if err != nil {
		return nil, err
	}
	return &e, s.take(ctx, in, &e)
}

// draft applies the business rules to a request, and writes nothing. Old is the order to
// replace, or else zero.
func (s *Service) draft(ctx context.Context, in *intake, r Request, old Enrollment) (Enrollment, error) {
	c, found := in.courses[r.CourseID]
	if !found {
		return Enrollment{}, fault.Invalid("course_id", "There is no such course.")
	}
	live, e := in.live[r.LearnerID], in.blank(c)
	others := live.without(old.ID)
	e.Renews, e.Status = cmp.Or(r.Renews, old.Renews), payment.Pending
	err := cmp.Or(s.checkRenews(ctx, r.LearnerID, c.ID, r.Renews), old.checkPurchaseUnpaid(others),
		s.checkRepeat(c, others, e.Renews), checkSeats(&e, in.courses, live, others))
	if err != nil {
		return Enrollment{}, err
	}
	use := r.use()
	use.Held = old.passesOn(r.VoucherCode)
	q, err := s.quote(in.till, c, use)
	if err != nil {
		return Enrollment{}, err
	}
	if r.AmountCents != q.Total.Cents {
		return Enrollment{}, fault.New(fault.PriceMismatch, "The total is %s, which is %d in amount_cents.", q.Total, q.Total.Cents).At("amount_cents")
	}
	if err := s.openOrder(&e, r, q); err != nil {
		return Enrollment{}, err
	}
	e.Replaces, e.FirstOrder, e.FirstOpenedAt = old.ID, old.firstOrder(), old.Began()
	limited := scarce{seat: c.Seats != nil, voucher: q.limitedVoucher}
	if old.isOpen() {
		// What the old order is counted for, its successor adds nothing to.
		limited = scarce{seat: false, voucher: limited.voucher && !use.Held}
	}
	return e, s.checkOpenOrders(e, limited, others)
}

func (r Request) use() voucher.Use {
	return voucher.Use{Code: r.VoucherCode, LearnerID: r.LearnerID, CourseID: r.CourseID}
}

// openOrder gives a blank enrollment its payment.
func (s *Service) openOrder(e *Enrollment, r Request, q Quote) error {
	at := s.stamp(r.LearnerID)
	reference := r.intent().reference()
	e.Fingerprint, e.Phone = r.fingerprint(), r.Phone
	e.VoucherCode, e.DiscountCents = q.VoucherCode, q.DiscountCents
	e.Payment = payment.Payment{
		ID: mongodb.NewID(), LearnerID: r.LearnerID, Key: r.Key, Email: normalizeEmail(r.Email), Amount: q.Total,
		Status: payment.Pending, Charge: payment.Charge{Method: r.Method, KnownAs: []string{reference}},
		CreatedAt: at.Time, ExpiresAt: at.Time.Add(s.cfg.PaymentWindow),
	}
	e.History.Note(at, "created", "")
	if q.Total.Cents == 0 {
		e.admitFree(at)
		return nil
	}
	return s.Payments.Prepare(&e.Record, reference)
}
