package offers

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// offerClub puts up "club": ten days, bought once, with one seat.
func (s *school) offerClub() { s.offer("club", `"access_days": 10, "repurchase": "once", "seats": 1`) }

func (s *school) renew(e sekali.Enrollment) sekali.Enrollment {
	s.T.Helper()
	return s.order(e.LearnerID, renewing(card(e.CourseID), e.ID)).Paid(s.T)
}

func TestAccessIsOverAtItsEndBeforeAnyWorkerRuns(t *testing.T) {
	s := open(t, testkit.Setting("SEKALI_ACCESS_EXPIRING_DAYS", "0"))
	s.offerClub()
	e := s.buy(ana, "club")
	require.Equal(t, s.endOf(10), *e.AccessUntil)
	assert.Equal(t, e.AccessUntil, s.events()[0].Data.AccessUntil)

	s.API.WorkAfter(s.endOf(10).Sub(s.Clock.Now()) - time.Second)
	assert.Equal(t, []string{"club ana 10"}, s.listed(""))
	s.Clock.Advance(time.Second)

	assert.Equal(t, sekali.Access{}, s.access(ana, "club"))
	assert.False(t, s.Read(e).Access)
	assert.Empty(t, s.listed(""))
	instances := []*testkit.Instance{s.API, s.start()}
	for _, err := range testkit.Race(4, func(i int) error { return instances[i%2].App.RunOnce(t.Context()) }) {
		require.NoError(t, err)
	}
	assert.Equal(t, []string{"ended club"}, s.news())
	assert.Equal(t, []int{1}, s.left("club"))
	assert.Equal(t, shop.Paid, s.Read(e).PaymentStatus)
	assert.Contains(t, s.History(e), "access_expired by system")
	s.Refund(e, shop.Everything)
	assert.Empty(t, s.news())
	s.RequireCleanAudit()
}

func TestTheDayOfPaymentIsTheBusinesss(t *testing.T) {
	s := open(t)
	s.offerClub()
	s.Clock.Advance(13*time.Hour + 50*time.Minute)
	waiting := s.order(ana, qris("club")).Pending(t)
	assert.Equal(t, []any{new(int64(10)), (*time.Time)(nil)}, []any{waiting.AccessDays, waiting.AccessUntil})
	s.edit("club", `{"access_days": 1}`)

	s.Clock.Advance(20 * time.Minute)
	s.payAll(waiting)

	assert.Equal(t, "11", s.until(ana, "club"))
}

func TestBuyingAgainBeforeTheWorkerHasNoticedTheEnd(t *testing.T) {
	s := open(t)
	s.offerClub()
	s.buy(ana, "club")
	s.Clock.Advance(12 * day)

	s.buy(ana, "club")
	s.API.Work()

	assert.Equal(t, "22", s.until(ana, "club"))
	assert.Equal(t, []string{"began club", "ended club", "began club"}, s.news())
	assert.Equal(t, []int{0}, s.left("club"))
}

func TestARenewalInAOnceCourseNamesTheLatestEnrollment(t *testing.T) {
	s := open(t)
	s.offerClub()
	s.offer("other", ``)
	first := s.buy(ana, "club")
	refusedFor := func(order sekali.EnrollmentRequest) string {
		return *s.order(ana, order).Refused(t, http.StatusConflict, "already_enrolled").EnrollmentID
	}
	assert.Equal(t, first.ID, refusedFor(card("club")))
	for _, id := range []string{"nonsense", s.buy(budi, "other").ID, s.buy(ana, "other").ID} {
		s.order(ana, renewing(card("club"), id)).Invalid(t, "renews")
	}
	s.news()

	waiting := s.order(ana, renewing(qris("club"), first.ID)).Pending(t)
	assert.Equal(t, waiting.ID, refusedFor(renewing(card("club"), first.ID)))
	order := replacing(card("club"), waiting.ID)
	second := s.order(ana, order).Paid(t)

	assert.Equal(t, &first.ID, second.Renews)
	assert.Equal(t, sekali.Access{Access: true, AccessUntil: new(s.endOf(20)), EnrollmentID: &second.ID}, s.access(ana, "club"))
	assert.Equal(t, second.ID, refusedFor(renewing(card("club"), first.ID)))
	assert.True(t, s.order(ana, order).Replayed())
	s.order(ana, renewing(order, second.ID)).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
	s.API.WorkAfter(11 * day)
	assert.Empty(t, s.news(), "access neither began, nor ended, nor came near its end")
	assert.Empty(t, s.Flags(second))
	assert.Equal(t, []int{0}, s.left("club"))
}

func TestRacingRenewalsExtendOnce(t *testing.T) {
	s := open(t)
	s.offerClub()
	instances, first := []*testkit.Instance{s.API, s.start()}, s.buy(ana, "club")

	replies := testkit.Race(8, func(i int) testkit.Reply { return instances[i%2].As(ana).Enroll(renewing(card("club"), first.ID)) })

	for _, reply := range replies {
		if reply.Status != http.StatusCreated {
			reply.Refused(t, http.StatusConflict, "already_enrolled")
		}
	}
	assert.Equal(t, 2, s.Provider.Charges())
	assert.Equal(t, "20", s.until(ana, "club"))
}

func TestRacingPurchasesThatAreAllowedEachAddTheirDays(t *testing.T) {
	s := open(t)
	s.offer("pass", `"access_days": 10, "seats": 1`)
	instances := []*testkit.Instance{s.API, s.start()}

	testkit.Race(6, func(i int) testkit.Reply { return instances[i%2].As(ana).Enroll(card("pass")) })
	s.Wait()

	assert.Equal(t, "60", s.until(ana, "pass"))
	assert.Equal(t, []string{"began pass"}, s.news())
}

func TestARefundTakesExactlyItsDays(t *testing.T) {
	for name, c := range map[string]struct {
		waited, refunded int
		until            string
	}{
		"the first": {4, 0, "37"}, "the middle": {4, 1, "17"}, "the last": {4, 2, "40"},
		"the first, once used": {15, 0, "37"}, "more than is left": {35, 1, "no"},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t)
			s.offerClub()
			bought := []sekali.Enrollment{s.buy(ana, "club")}
			for _, terms := range []string{`{"access_days": 30}`, `{"access_days": 7}`} {
				s.edit("club", terms)
				bought = append(bought, s.renew(bought[len(bought)-1]))
			}
			s.API.WorkAfter(time.Duration(c.waited) * day)
			s.news()

			s.Refund(bought[c.refunded], shop.Amount(shop.Part))
			require.Equal(t, "47", s.until(ana, "club"))
			s.Refund(bought[c.refunded], shop.Everything)

			assert.Equal(t, c.until, s.until(ana, "club"))
			assert.Equal(t, c.until == "no", len(s.news()) == 1)
			assert.Equal(t, c.until == "no", s.left("club")[0] == 1)
			s.RequireCleanAudit()
		})
	}
}

func TestEndingAccessByHandTakesOnlyTheDaysThatWereLeft(t *testing.T) {
	s := open(t)
	s.offerClub()
	first := s.buy(ana, "club")
	s.renew(first)
	s.Clock.Advance(4 * day)

	s.post("/api/enrollments/"+first.ID+"/end-access", `{"reason": "Shared"}`).Paid(t)

	assert.Equal(t, "14", s.until(ana, "club"))
	s.move(first.ID, 30).Refused(t, http.StatusConflict, "not_applicable")
	s.Refund(first, shop.Everything)
	assert.Equal(t, "10", s.until(ana, "club"))
}

func TestAPartLastsForTheBundlesDaysOrElseItsOwn(t *testing.T) {
	s := open(t)
	s.offer("go", ``)
	s.offer("pass", `"access_days": 10, "seats": 5`)
	s.offer("for-ever", `"includes": ["go", "pass"]`)
	s.offer("week", `"includes": ["go", "pass"], "access_days": 7`)
	lasting := s.buy(ana, "for-ever")
	s.buy(budi, "week")

	assert.Equal(t, "ever ever 10", s.until(ana, "for-ever", "go", "pass"))
	assert.Equal(t, "7 7 7", s.until(budi, "week", "go", "pass"))
	s.order(ana, renewing(card("pass"), lasting.ID)).Paid(t)
	s.news()
	s.API.WorkAfter(21 * day)
	assert.ElementsMatch(t, []string{"ended week", "ended go", "ended pass", "ended pass"}, s.news())
	assert.Equal(t, "ever ever no", s.until(ana, "for-ever", "go", "pass"))
	assert.Equal(t, []int{5}, s.left("pass"))
	s.RequireCleanAudit()
}

func TestEachEndIsWarnedOfOnce(t *testing.T) {
	s := open(t)
	s.offerClub()
	first := s.buy(ana, "club")
	s.news()

	s.API.WorkAfter(s.endOf(10-warningDays).Sub(s.Clock.Now()) - time.Second)
	require.Empty(t, s.news())
	s.API.WorkAfter(time.Second)
	s.API.WorkAfter(time.Hour)
	warnings := s.events()
	require.Len(t, warnings, 1)
	assert.Equal(t, []any{"access.expiring", first.ID, s.endOf(10)}, []any{warnings[0].Type, warnings[0].Data.EnrollmentID, *warnings[0].Data.AccessUntil})

	s.renew(first)
	s.API.WorkAfter(10 * day)
	assert.Equal(t, []string{"expiring club"}, s.news())
}

func TestAnExpiryKilledAtAnyStepEndsAccessOnce(t *testing.T) {
	atEveryStep(t, func(s *school, victim *testkit.Instance) (act, verify func()) {
		s.offerClub()
		s.offer("both", `"includes": ["club"], "access_days": 3`)
		s.buy(ana, "both")
		s.Clock.Advance(4 * day)
		s.news()
		return func() { _, _ = victim.App.Enrollments.ExpireAccess(s.T.Context()) }, func() {
			assert.Equal(s.T, []string{"ended both", "ended club"}, s.news())
			assert.Equal(s.T, []int{1}, s.left("club"))
		}
	})
}

func TestARefundKilledAtAnyStepTakesItsDaysOnce(t *testing.T) {
	atEveryStep(t, func(s *school, victim *testkit.Instance) (act, verify func()) {
		s.offerClub()
		first, key := s.buy(ana, "club"), testkit.NewKey()
		s.renew(s.renew(first))
		return func() { victim.As("finance-1", "finance").Refund(first.ID, key, manual) }, func() {
			s.Finance.Refund(first.ID, key, manual).Refunded(s.T)
			assert.Equal(s.T, "20", s.until(ana, "club"))
		}
	})
}
