// Package enrollment is the sale: it turns one intent to buy into seats, one
// payment and, once that is paid, access.
//
// Invariants:
//   - One learner and key have one enrollment, by a unique index, for ever.
//   - The enrollment is committed before its payment is charged.
//   - Every change is a function of the stored document, saved on the condition
//     that the document's version is unchanged.
//   - An order is opened in place of another only once that one cannot be paid.
//   - Of two orders that paid for one purchase, the one paid later has a refund due.
//   - A change commits together with its seats, its voucher, its journal rows, its
//     messages, and what it does to the learner's other enrollments.
//   - What an enrollment includes, and for how many days, is fixed when it is opened.
package enrollment

import (
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/history"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/payment/processor"
)

// Enrollment is one learner's purchase of one course. It and its payment are one
// stored document, so that they change together.
type Enrollment struct {
	processor.Record `bson:",inline"`

	Fingerprint string `bson:"fingerprint"`
	// Phone is set only if the learner asked for a WhatsApp receipt.
	Phone string `bson:"phone,omitempty"`
	// Entitlement is to the course that was bought. Parts are what else a bundle gives.
	Entitlement   `bson:",inline"`
	Parts         []Entitlement `bson:"parts,omitempty"`
	CourseTitle   string        `bson:"course_title"`
	VoucherCode   string        `bson:"voucher_code,omitempty"`
	DiscountCents int64         `bson:"discount_cents,omitempty"`
	// Renews is the enrollment that the request said it extends.
	Renews  string `bson:"renews,omitempty"`
	Version int64  `bson:"version"`

	// EndsAt is the next end of timed access, and WarnsOf the next that is yet to be announced.
	EndsAt  time.Time `bson:"ends_at,omitempty"`
	WarnsOf time.Time `bson:"warns_of,omitempty"`

	Replacement `bson:",inline"`
	// Contested says that this order's payment has to be weighed against the learner's
	// other enrollments: one was paid meanwhile, or shares its seat.
	Contested bool `bson:"contested,omitempty"`
	// Backdated says that it may have been paid long before its id was made.
	Backdated bool `bson:"backdated,omitempty"`

	// inserted is the stored encoding, in the request that made it and until the first save.
	// It has no field that this release does not know.
	inserted bson.Raw
}

// Description is what the payer sees at the provider.
func (e Enrollment) Description() string { return e.CourseTitle }

// Refusal is the answer that a declined enrollment gives, now and on every
// replay. It is nil for any other.
func (e Enrollment) Refusal() error {
	switch {
	// Money that arrived after a decline makes "try a new key" unsafe advice.
	case e.Status != payment.Failed || len(e.Movements) > 0:
		return nil
	case e.InDoubt():
		return fault.New(fault.Unavailable, "The provider has announced a payment that it has yet to confirm. Do not pay again.").About(e.ID)
	case e.FailureCode == fault.InsufficientFunds:
		return fault.New(e.FailureCode, "There is not enough money to pay for this course. Nothing was charged.").About(e.ID)
	case e.FailureCode == fault.MethodUnavailable:
		return fault.New(e.FailureCode, "This way to pay is not available at the moment. Nothing was charged.").About(e.ID)
	default:
		return fault.New(fault.PaymentDeclined, "The payment was declined. Nothing was charged.").About(e.ID)
	}
}

// followPayment is the rule of access. It begins when a sum pays for the course, and
// ends when the payment is refunded in full or reversed. It does not return with money
// that comes back later: that is for staff to decide.
func (e *Enrollment) followPayment(before Enrollment, now time.Time) {
	e.markBackdated()
	if e.paidSince(before) {
		e.setAccess(true)
	}
	if e.WentBackSince(before.Payment) {
		for _, t := range e.entitlements() {
			t.takeAway(now, 0)
		}
	}
}

func (e *Enrollment) setAccess(access bool) {
	for _, t := range e.entitlements() {
		t.Access = access
	}
}

// holdsVoucher outlasts a refund, since the voucher has been used.
func (e Enrollment) holdsVoucher() bool {
	return e.VoucherCode != "" && (e.reserves() || !e.PaidAt.IsZero())
}

// paidSince reports whether a sum has paid for the course since an earlier version.
func (e Enrollment) paidSince(before Enrollment) bool {
	return before.Charge.PaidWith == "" && e.Charge.PaidWith != ""
}

// admitFree gives access with nothing to pay.
func (e *Enrollment) admitFree(at history.Stamp) {
	e.MarkPaid(at, at.Time)
	e.setAccess(true)
}

func (e Enrollment) clone() Enrollment {
	e.Payment, e.Parts = e.Clone(), slices.Clone(e.Parts)
	return e
}
