// Package voucher holds discount codes and counts their uses.
//
// A voucher's terms never change once it is issued; it can only be withdrawn.
// Uses equals the number of enrollments that hold a use. It changes only in the
// transaction that changes such an enrollment, and never passes MaxUses. Each of
// those transactions writes the voucher's document, so no two of them overlap,
// whichever course or instance they belong to.
package voucher

import (
	"slices"
	"time"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/money"
)

// Voucher is one code and what it takes off a price.
type Voucher struct {
	// ID is that of the issue followed by the voucher's place in it.
	ID   string `bson:"_id"`
	Code string `bson:"code"`
	// Exactly one of PercentOff and AmountOff is not zero.
	PercentOff int64       `bson:"percent_off"`
	AmountOff  money.Money `bson:"amount_off"`
	// CourseIDs is empty for a voucher that suits every course.
	CourseIDs []string `bson:"course_ids,omitempty"`
	// ValidFrom and ValidUntil are the first and the last valid second, or zero.
	ValidFrom  time.Time `bson:"valid_from,omitempty"`
	ValidUntil time.Time `bson:"valid_until,omitempty"`
	// A limit that is nil does not apply.
	MaxUses           *int64    `bson:"max_uses"`
	MaxUsesPerLearner *int64    `bson:"max_uses_per_learner"`
	Uses              int64     `bson:"uses"`
	CreatedBy         string    `bson:"created_by"`
	CreatedAt         time.Time `bson:"created_at"`
	WithdrawnBy       string    `bson:"withdrawn_by,omitempty"`
	WithdrawnAt       time.Time `bson:"withdrawn_at,omitempty"`
}

// CheckAvailable refuses a new use, whoever makes it.
func (v Voucher) CheckAvailable(now time.Time) error {
	switch {
	case !v.WithdrawnAt.IsZero():
		return refuse("This voucher has been withdrawn.")
	case now.Before(v.ValidFrom):
		return refuse("This voucher is not valid yet.")
	case calendar.Passed(v.ValidUntil, now):
		return refuse("This voucher has expired.")
	case v.MaxUses != nil && v.Uses >= *v.MaxUses:
		return usedUp()
	}
	return nil
}

// checkCovers refuses a purchase that the voucher is not for.
func (v Voucher) checkCovers(courseID, currency string) error {
	switch {
	case len(v.CourseIDs) > 0 && !slices.Contains(v.CourseIDs, courseID):
		return refuse("This voucher is for another course.")
	case v.PercentOff == 0 && v.AmountOff.Currency != currency:
		return refuse("This voucher is for prices in %s, and this course is sold in %s.", v.AmountOff.Currency, currency)
	}
	return nil
}

// off is the discount on a price. A percentage is rounded up to an amount that
// can be paid, so a buyer never gets less than was advertised.
func (v Voucher) off(price money.Money) int64 {
	cents := v.AmountOff.Cents
	if v.PercentOff > 0 {
		divisor := 100 * price.Step()
		cents = (price.Cents*v.PercentOff + divisor - 1) / divisor * price.Step()
	}
	return min(cents, price.Cents)
}

func refuse(format string, args ...any) error {
	return fault.New(fault.VoucherRefused, format, args...).At("voucher_code")
}

func unknown() error { return refuse("There is no such voucher.") }

func usedUp() error { return refuse("This voucher has been used up.") }

func usedUpByLearner() error {
	return refuse("You have used this voucher as often as it allows. An unpaid enrollment counts until it is cancelled or expires.")
}
