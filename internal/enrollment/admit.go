package enrollment

import (
	"context"
	"slices"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/voucher"
)

// admit decides one request, takes its voucher use, and says what it inherited from an
// order that it replaces. A refusal has written nothing. It runs in a transaction.
func (s *Service) admit(ctx context.Context, r Request, c course.Course, live []Enrollment) (e Enrollment, inherited holds, err error) {
	var old Enrollment
	if r.Replaces != "" {
		if old, err = s.findReplaced(ctx, r); err != nil {
			return e, inherited, err
		}
	}
	if e, err = s.draft(ctx, r, c, live, old); err == nil {
		err = old.checkClosed()
	}
	if inherited = old.passesOn(r.VoucherCode); err == nil && r.VoucherCode != "" && !inherited.voucher {
		err = s.cfg.Vouchers.Hold(ctx, r.VoucherCode, r.LearnerID)
	}
	if err == nil && r.Replaces != "" {
		if err = s.handOver(ctx, old, e); mongodb.IsWriteConflict(err) {
			// Retrying together would make the whole batch wait for this one order.
			err = mongodb.ErrSplit
		}
	}
	return e, inherited, err
}

// draft applies the business rules to a request, and writes nothing. Live are the
// learner's enrollments in the course, and old is the order to replace, or else zero.
func (s *Service) draft(ctx context.Context, r Request, c course.Course, live []Enrollment, old Enrollment) (Enrollment, error) {
	inherited := old.passesOn(r.VoucherCode)
	if r.Replaces != "" {
		live = slices.DeleteFunc(slices.Clone(live), func(e Enrollment) bool { return e.ID == old.ID })
		if err := old.checkPurchaseUnpaid(live); err != nil {
			return Enrollment{}, err
		}
	}
	if err := checkSeat(c, live, inherited.seat); err != nil {
		return Enrollment{}, err
	}
	q, err := s.quote(ctx, c, voucher.Use{Code: r.VoucherCode, LearnerID: r.LearnerID, CourseID: c.ID, Held: inherited.voucher})
	if err != nil {
		return Enrollment{}, err
	}
	if r.AmountCents != q.Total.Cents {
		return Enrollment{}, fault.New(fault.PriceMismatch, "The total is %s, which is %d in amount_cents.", q.Total, q.Total.Cents).At("amount_cents")
	}
	e, err := s.newEnrollment(r, c, q)
	if err != nil {
		return Enrollment{}, err
	}
	e.Replaces, e.FirstOrder, e.FirstOpenedAt = old.ID, old.firstOrder(), old.Began()
	limited := scarce{seat: c.Seats != nil, voucher: q.limitedVoucher}
	if old.isOpen() {
		// What the old order is counted for, its successor adds nothing to.
		limited = scarce{seat: false, voucher: limited.voucher && !inherited.voucher}
	}
	return e, s.checkOpenOrders(ctx, e, limited, live)
}

func (s *Service) newEnrollment(r Request, c course.Course, q Quote) (Enrollment, error) {
	at := s.stamp(r.LearnerID)
	reference := r.intent().reference()
	e := Enrollment{
		Fingerprint: r.fingerprint(), Phone: r.Phone, depth: mongodb.TopLevel,
		CourseID: c.ID, CourseTitle: c.Title, VoucherCode: q.VoucherCode, DiscountCents: q.DiscountCents,
	}
	e.Payment = payment.Payment{
		ID: mongodb.NewID(), LearnerID: r.LearnerID, Key: r.Key, Email: normalizeEmail(r.Email), Amount: q.Total,
		Status: payment.Pending, Charge: payment.Charge{Method: r.Method, KnownAs: []string{reference}},
		CreatedAt: at.Time, ExpiresAt: at.Time.Add(s.cfg.PaymentWindow),
	}
	e.History.Note(at, "created", "")
	if q.Total.Cents == 0 {
		e.admitFree(at)
		return e, nil
	}
	if err := s.Payments.Prepare(&e.Record, reference); err != nil {
		return Enrollment{}, err
	}
	return e, nil
}
