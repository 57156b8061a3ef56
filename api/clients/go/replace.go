package sekali

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// maxSuccessors bounds the walk from a replaced order to the one that stands now.
const maxSuccessors = 20

// PayAnotherWay has Sekali close the unpaid order and open this one in its place.
// The order needs a new, saved key and a payment method. If it has no VoucherCode,
// it takes the old order's, and the total that went with it. With neither a
// voucher nor AmountCents, it takes the old total too. If the price has changed
// by date since, that gets price_mismatch: name the voucher and a new quote's total.
// With no Renews, it renews what the old order did.
//
// It returns the enrollment to show: the new one, the old one if that turns out
// to be paid, or the one that has already replaced it. After an error keep both
// the key and the old order, which may still be payable. The exception is a
// ProblemError with RetryNewKey: the old order is closed, and the new one declined.
func PayAnotherWay(ctx context.Context, client ClientInterface, old Enrollment, order EnrollmentRequest) (Enrollment, error) {
	// An empty Replaces would be a second purchase.
	if old.ID == "" {
		return Enrollment{}, errors.New("sekali: the order to replace has no ID")
	}
	order.CourseID, order.Replaces = old.CourseID, &old.ID
	if order.VoucherCode == nil && (old.VoucherCode != nil || order.AmountCents == 0) {
		order.VoucherCode, order.AmountCents = old.VoucherCode, old.AmountCents
	}
	order.Renews = cmp.Or(order.Renews, old.Renews)
	enrollment, err := enrollmentIn(client.EnrollLearner(ctx, nil, order)) //nolint:bodyclose // enrollmentIn closes it.
	if problem, refused := errors.AsType[*ProblemError](err); refused && problem.EnrollmentID != nil {
		switch problem.Code {
		case "already_enrolled", "already_replaced":
			enrollment, err = readEnrollment(ctx, client, *problem.EnrollmentID)
		}
		// A bundle or an earlier term can stand in the way, and is not this purchase paid.
		if err == nil && problem.Code == "already_enrolled" && !samePurchase(enrollment, old) {
			return Enrollment{}, problem
		}
	}
	for range maxSuccessors {
		if err != nil || enrollment.ReplacedBy == nil || enrollment.Access {
			return enrollment, err
		}
		enrollment, err = readEnrollment(ctx, client, *enrollment.ReplacedBy)
	}
	return Enrollment{}, fmt.Errorf("sekali: order %s has over %d successors", old.ID, maxSuccessors)
}

func samePurchase(e, old Enrollment) bool {
	return e.CourseID == old.CourseID && (old.Renews == nil || e.Renews != nil && *e.Renews == *old.Renews)
}
