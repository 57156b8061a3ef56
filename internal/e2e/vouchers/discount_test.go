package vouchers

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/money"
)

func TestQuoteAndChargeAgreeOnAFractionOfARupiah(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.api.Sell(testkit.CourseID, sekali.CourseRequest{Title: "Go", PriceCents: money.Rupiah(99_999).Cents})
	s.issue(sekali.VoucherRequest{Code: new(code), PercentOff: new(int64(85))})

	quote := testkit.OK[sekali.Quote](t, s.quote(s.learner, code))
	assert.Zero(t, s.uses())
	e := s.learner.Enroll(with(testkit.Order(), code, quote.AmountCents)).Paid(t)

	// 85% of Rp99.999 is Rp84.999,15.
	assert.Equal(t, money.Rupiah(85_000).Cents, quote.DiscountCents)
	assert.Equal(t, &quote.DiscountCents, e.DiscountCents)
	assert.Equal(t, map[string][]money.Money{s.Records()[0].Reference(): {money.Rupiah(14_999)}}, s.Provider.Collected())
}

func TestVoucherThatCoversThePriceEnrollsWithoutTheProvider(t *testing.T) {
	t.Parallel()
	for name, request := range map[string]sekali.VoucherRequest{
		"100 percent":            {Code: new(code), PercentOff: new(int64(100))},
		"amount above the price": {Code: new(code), AmountOffCents: new(int64(2 * testkit.Price))},
	} {
		t.Run(name, func(t *testing.T) {
			s, terms := open(t), testkit.Terms()
			terms.Seats = new(int64(1))
			s.api.Sell(testkit.CourseID, terms)
			s.issue(request)

			e := s.learner.Enroll(with(testkit.Order(), code, s.total(code))).Paid(t)
			s.buyer(2).Enroll(with(testkit.Order(), code, 0)).Refused(t, http.StatusConflict, "course_full")

			assert.Equal(t, new(int64(testkit.Price)), e.DiscountCents)
			assert.Zero(t, s.Provider.Charges())
			assert.Equal(t, 1, s.uses())
		})
	}
}

func TestPastedCodeIsTheSameCodeAndTheSameIntent(t *testing.T) {
	t.Parallel()
	s, order := open(t), testkit.Order()
	s.issue(halfOff())
	for i, pasted := range []string{" hemat50 ", "HEMAT\u200b50", "\ufeffHemat50\u00a0", code} {
		assert.EqualValues(t, half, s.total(pasted))
		reply := s.learner.Enroll(with(order, pasted, half))
		assert.Equal(t, new(code), reply.Paid(t).VoucherCode)
		assert.Equal(t, i > 0, reply.Replayed())
	}
	s.learner.Enroll(with(order, "hemat50\r\n", half)).Paid(t)
	assert.Equal(t, 1, s.uses())
}

func TestDatesRunFromMidnightToMidnightInJakarta(t *testing.T) {
	t.Parallel()
	s, request := open(t), halfOff()
	day := s.Clock.Now().AddDate(0, 0, 3).Format(time.DateOnly)
	request.ValidFrom, request.ValidUntil = &day, &day
	s.issue(request)
	midnight, err := time.Parse(time.RFC3339, day+"T00:00:00+07:00")
	require.NoError(t, err)
	buyAt := func(sinceMidnight time.Duration) testkit.Reply {
		s.Clock.Advance(midnight.Add(sinceMidnight).Sub(s.Clock.Now()))
		return s.learner.Enroll(halved(testkit.Order()))
	}

	refused(t, buyAt(-time.Millisecond), "not valid yet")
	buyAt(0).Paid(t)
	buyAt(24*time.Hour - time.Millisecond).Paid(t)
	refused(t, buyAt(24*time.Hour), "expired")
}

func TestVoucherIsRefusedForAnotherCourseOrCurrency(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.issue(sekali.VoucherRequest{Code: new("COURSE"), AmountOffCents: new(int64(half)), CourseIds: &[]string{otherCourse}})
	s.issue(sekali.VoucherRequest{Code: new("DOLLARS"), AmountOffCents: new(int64(500)), Currency: new("USD")})

	for typed, reason := range map[string]string{"COURSE": "another course", "DOLLARS": "USD", "NONE": "no such"} {
		refused(t, s.quote(s.learner, typed), reason)
		refused(t, s.learner.Enroll(with(testkit.Order(), typed, half)), reason)
	}
	assert.Empty(t, s.Records())

	order := with(testkit.Order(), "COURSE", half)
	order.CourseID = otherCourse
	s.learner.Enroll(order).Paid(t)
}

func TestPriceMismatchHoldsNoUse(t *testing.T) {
	t.Parallel()
	s, order := open(t), testkit.Order()
	s.issue(limitedTo(1))

	s.learner.Enroll(with(order, code, testkit.Price)).Refused(t, http.StatusUnprocessableEntity, "price_mismatch")

	assert.Zero(t, s.uses())
	s.learner.Enroll(halved(order)).Paid(t)
}

func TestWithdrawalStopsNewUsesButNotRetriesOrOpenPayments(t *testing.T) {
	t.Parallel()
	s, order := open(t), halved(testkit.Order())
	s.issue(halfOff())
	paid := s.learner.Enroll(order).Paid(t)
	unpaid := s.learner.Enroll(halved(testkit.QRISOrder())).Pending(t)

	withdrawn := s.withdraw()
	s.Clock.Advance(time.Minute)

	require.NotNil(t, withdrawn.WithdrawnAt)
	assert.Equal(t, withdrawn, s.withdraw())
	refused(t, s.learner.Enroll(halved(testkit.Order())), "withdrawn")
	assert.Equal(t, paid, s.learner.Enroll(order).Paid(t))
	s.Provider.PayPending()
	assert.Equal(t, sekali.PaymentStatusPaid, testkit.OK[sekali.Enrollment](t, s.learner.Recheck(unpaid.ID)).PaymentStatus)
}
