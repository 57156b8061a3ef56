package voucher

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/money"
)

// MaxCourses is the most courses that one voucher can name.
const MaxCourses = 100

// Terms are what the business decides about a voucher.
type Terms struct {
	// Exactly one of PercentOff and AmountOff is not zero.
	PercentOff int64
	// AmountOff is in IDR unless it names a currency.
	AmountOff money.Money
	// CourseIDs is empty for a voucher that suits every course.
	CourseIDs []string
	// ValidFrom and ValidUntil are each empty, a date or an RFC 3339 time.
	ValidFrom, ValidUntil string
	// A limit that is nil does not apply.
	MaxUses, MaxUsesPerLearner *int64
}

// normalized gives terms that mean the same one spelling.
func (t Terms) normalized() Terms {
	t.AmountOff.Currency = cmp.Or(strings.ToUpper(strings.TrimSpace(t.AmountOff.Currency)), money.IDR)
	if t.AmountOff.Cents == 0 {
		t.AmountOff = money.Money{}
	}
	var ids []string
	for _, id := range t.CourseIDs {
		ids = append(ids, strings.TrimSpace(id))
	}
	slices.Sort(ids)
	t.CourseIDs = slices.Compact(ids)
	t.ValidFrom, t.ValidUntil = calendar.Normalize(t.ValidFrom), calendar.Normalize(t.ValidUntil)
	return t
}

// parts lists normalised terms for a fingerprint.
func (t Terms) parts() []string {
	limit := func(n *int64) string {
		if n == nil {
			return ""
		}
		return strconv.FormatInt(*n, 10)
	}
	return append([]string{
		strconv.FormatInt(t.PercentOff, 10), strconv.FormatInt(t.AmountOff.Cents, 10), t.AmountOff.Currency,
		t.ValidFrom, t.ValidUntil, limit(t.MaxUses), limit(t.MaxUsesPerLearner),
	}, t.CourseIDs...)
}

func (t Terms) check() error {
	switch {
	case (t.PercentOff == 0) == (t.AmountOff.Cents == 0):
		return fault.Invalid("percent_off", "Give either percent_off or amount_off_cents, above zero.")
	case t.PercentOff < 0 || t.PercentOff > 100:
		return fault.Invalid("percent_off", "The percentage must be between 1 and 100.")
	case len(t.CourseIDs) > MaxCourses:
		return fault.Invalid("course_ids", "A voucher names at most %d courses. Leave the list out for all courses.", MaxCourses)
	case slices.Contains(t.CourseIDs, ""):
		return fault.Invalid("course_ids", "A course id cannot be empty.")
	case t.MaxUses != nil && *t.MaxUses < 1:
		return fault.Invalid("max_uses", "The limit must be at least 1. Leave it out for no limit.")
	case t.MaxUsesPerLearner != nil && *t.MaxUsesPerLearner < 1:
		return fault.Invalid("max_uses_per_learner", "The limit must be at least 1. Leave it out for no limit.")
	case t.PercentOff == 0:
		return t.AmountOff.Check("amount_off_cents")
	}
	return nil
}

// voucher checks normalised terms, and returns a voucher that has only those.
func (t Terms) voucher(zone *time.Location) (Voucher, error) {
	if err := t.check(); err != nil {
		return Voucher{}, err
	}
	from, _, err := calendar.ParseSpan("valid_from", t.ValidFrom, zone)
	if err != nil {
		return Voucher{}, err
	}
	_, until, err := calendar.ParseSpan("valid_until", t.ValidUntil, zone)
	if err != nil {
		return Voucher{}, err
	}
	if !until.IsZero() && until.Before(from) {
		return Voucher{}, fault.Invalid("valid_until", "The voucher would end before it begins.")
	}
	return Voucher{
		PercentOff: t.PercentOff, AmountOff: t.AmountOff, CourseIDs: t.CourseIDs,
		ValidFrom: from, ValidUntil: until, MaxUses: t.MaxUses, MaxUsesPerLearner: t.MaxUsesPerLearner,
	}, nil
}
