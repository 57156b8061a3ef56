package offers

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func at(cents int64, order sekali.EnrollmentRequest) sekali.EnrollmentRequest {
	order.AmountCents = cents
	return order
}

func (s *school) quote(path string) testkit.Reply {
	return s.API.As(ana).Send(http.MethodGet, "/api/courses/"+path, "")
}

func TestTheFirstPriceThatHasNotPassedApplies(t *testing.T) {
	s := open(t)
	s.offer("go", `"prices": [{"price_cents": 10000000, "until": %q}, {"price_cents": 20000000, "until": "%s 12:00:00+07:00"}]`, s.date(0), s.date(2))
	testkit.Expect[sekali.Voucher](t, s.post("/api/vouchers", `{"code": "HALF", "percent_off": 50}`), http.StatusCreated)
	expect := func(cents int64) {
		t.Helper()
		assert.Equal(t, []int64{testkit.Price, cents}, []int64{s.course("go").PriceCents, s.course("go").CurrentPriceCents})
		assert.Equal(t, cents/2, testkit.OK[sekali.Quote](t, s.quote("go/quote?voucher_code=HALF")).AmountCents)
	}

	s.Clock.Advance(s.endOf(0).Sub(s.Clock.Now()) + 999*time.Millisecond)
	expect(10_000_000)
	order := at(10_000_000, qris("go"))
	early := s.order(ana, order).Pending(t)

	s.Clock.Advance(time.Millisecond)
	expect(20_000_000)
	s.order(budi, at(10_000_000, card("go"))).Refused(t, http.StatusUnprocessableEntity, "price_mismatch")
	s.order(ana, replacing(at(10_000_000, card("go")), early.ID)).Refused(t, http.StatusUnprocessableEntity, "price_mismatch")
	s.payAll(early)
	assert.EqualValues(t, 10_000_000, s.order(ana, order).Paid(t).AmountCents)

	s.Clock.Advance(day + 12*time.Hour + time.Second)
	expect(testkit.Price)
	s.buy(budi, "go")
}

func TestSalesOpenAndCloseByDate(t *testing.T) {
	s := open(t)
	s.offer("go", `"sale_from": %q, "sale_until": %[1]q`, s.date(1))
	closed := func(detail string) {
		t.Helper()
		assert.Contains(t, s.order(budi, card("go")).Refused(t, http.StatusConflict, "course_not_on_sale").Detail, detail)
		s.quote("go/quote").Refused(t, http.StatusConflict, "course_not_on_sale")
	}

	s.Clock.Advance(s.endOf(0).Sub(s.Clock.Now()))
	closed("yet")
	s.Clock.Advance(time.Second)
	s.buy(ana, "go")
	s.Clock.Advance(day - time.Second)
	last := s.order("citra", qris("go")).Pending(t)
	s.Clock.Advance(time.Second)
	closed("closed")
	s.payAll(last)
}

func TestAnUnlistedCourseStillSells(t *testing.T) {
	s := open(t)
	s.offer("a", ``)
	s.offer("b", `"listed": false`)
	s.offer("c", `"listed": true`)
	ids := func(user testkit.User) (ids []string) {
		for _, c := range testkit.OK[sekali.CourseList](t, user.Send(http.MethodGet, "/api/courses?limit=2", "")).Data {
			ids = append(ids, c.ID)
		}
		return ids
	}

	for _, user := range []testkit.User{s.API.WithToken(""), s.API.WithToken("expired"), s.API.As(ana)} {
		assert.Equal(t, []string{"a", "c"}, ids(user))
		assert.False(t, testkit.OK[sekali.Course](t, user.Send(http.MethodGet, "/api/courses/b", "")).Listed)
	}
	assert.Equal(t, []string{"a", "b"}, ids(s.Finance))
	s.buy(ana, "b")
}
