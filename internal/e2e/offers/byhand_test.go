package offers

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestAGrantMayNameItsEnd(t *testing.T) {
	s := open(t)
	s.offerBundle()
	s.offerClub()
	key := testkit.NewKey()
	grant := func(courseID, until string) testkit.Reply {
		return keyed(s.admin(), key, "/api/courses/"+courseID+"/grants", `{"learner_id": "ana", "reason": "Prize", "access_until": %q}`, until)
	}
	for _, bad := range []string{s.date(-1), "31/01/2040"} {
		grant("both", bad).Invalid(t, "access_until")
	}

	e := grant("both", s.date(5)).Paid(t)

	assert.Equal(t, "5 5 5", s.until(ana, "both", "go", "sql"))
	grant("both", s.date(6)).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
	s.API.WorkAfter(6 * day)
	assert.Equal(t, e.ID, grant("both", s.date(5)).Paid(t).ID, "a replay is no new request for a past date")
	assert.Equal(t, []int{2, 2, 2}, s.left("both", "go", "sql"))
	key = testkit.NewKey()
	grant("club", "").Paid(t)
	assert.Equal(t, "16", s.until(ana, "club"))
	s.RequireCleanAudit()
}

func TestAGrantThatRunsOutWithinItsRequestSendsBothEventsOrNone(t *testing.T) {
	s := open(t)
	s.offer("go", `"seats": 1`)
	outcomes := map[string]bool{}

	// Each end falls one reading of the clock later in the request than the one before.
	for readings := range 20 {
		end := s.Clock.Now().Add(time.Duration(readings) * time.Second)
		s.Clock.Tick(time.Second)
		reply := s.post("/api/courses/go/grants", `{"learner_id": "ana", "reason": "Trial", "access_until": %q}`, end.Format(time.RFC3339))
		s.Clock.Tick(0)
		s.API.WorkAfter(time.Hour)

		outcomes[http.StatusText(reply.Status)+": "+strings.Join(s.news(), ", ")] = true
		assert.Equal(t, "no", s.until(ana, "go"))
		assert.Equal(t, []int{1}, s.left("go"))
	}

	assert.Equal(t, map[string]bool{"Unprocessable Entity: ": true, "Created: ": true, "Created: began go, ended go": true}, outcomes)
	s.RequireCleanAudit()
}

func TestSupportMovesAnEndAndTheRenewalsFollow(t *testing.T) {
	s := open(t)
	s.offerClub()
	first := s.buy(ana, "club")
	second := s.renew(first)
	instances, key := []*testkit.Instance{s.API, s.start()}, testkit.NewKey()

	testkit.Race(4, func(i int) testkit.Reply {
		return keyed(instances[i%2].As("support-1", "support"), key, "/api/enrollments/"+first.ID+"/move-access", `{"access_until": %q, "reason": "Ill"}`, s.date(13))
	})

	assert.Equal(t, "23", s.until(ana, "club"))
	assert.Subset(t, s.History(first), []string{"access_moved by support-1"})
	assert.Contains(t, s.History(second), "access_shifted by system")
	s.move(second.ID, 12).Invalid(t, "access_until")
	s.move(second.ID, -1).Invalid(t, "access_until")
	s.move(second.ID, 15).Paid(t)
	s.Refund(first, shop.Everything)
	assert.Equal(t, "2", s.until(ana, "club"))
}

func TestAccessThatRanOutBeginsAgainIfThereIsASeat(t *testing.T) {
	s := open(t)
	s.offerClub()
	s.offer("both", `"includes": ["club"], "access_days": 3`)
	e := s.buy(ana, "both")
	s.API.WorkAfter(5 * day)
	rival := s.buy(budi, "club")
	assert.Equal(t, new("club"), s.move(e.ID, 20).Refused(t, http.StatusConflict, "course_full").CourseID)
	s.Refund(rival, shop.Everything)
	s.news()

	s.move(e.ID, 20).Paid(t)

	assert.Equal(t, "20 20", s.until(ana, "both", "club"))
	assert.Equal(t, []string{"began both", "began club"}, s.news())
	assert.Equal(t, []int{0}, s.left("club"))
	s.API.WorkAfter(20 * day)
	s.buy(ana, "both")
	s.move(e.ID, 40).Refused(t, http.StatusConflict, "already_enrolled")
	s.RequireCleanAudit()
}

func TestOnlyTimedAccessThatWasGivenCanBeMoved(t *testing.T) {
	s := open(t)
	s.offerClub()
	s.offer("both", `"includes": ["club"]`)
	s.move(s.order(budi, qris("club")).Pending(t).ID, 20).Refused(t, http.StatusConflict, "not_applicable")
	s.API.WorkAfter(day)
	e := s.buy(ana, "both")
	movePart := func(id string) testkit.Reply {
		return s.post("/api/enrollments/"+e.ID+"/move-access", `{"course_id": %q, "access_until": "9999-12-31", "reason": "Alumna"}`, id)
	}

	s.move(e.ID, 20).Refused(t, http.StatusConflict, "not_applicable")
	movePart("other").Invalid(t, "course_id")
	movePart("club").Paid(t)

	assert.Equal(t, 9999, s.order(ana, renewing(card("club"), e.ID)).Paid(t).AccessUntil.Year(), "the last year is never passed")
	s.Refund(e, shop.Everything)
	movePart("club").Refused(t, http.StatusConflict, "not_applicable")
}

func TestTakingAwayDatedAccessLeavesTheDaysThatWerePaidFor(t *testing.T) {
	for name, give := range map[string]func(*school, sekali.Enrollment) testkit.Reply{
		"a grant": func(s *school, _ sekali.Enrollment) testkit.Reply {
			return s.post("/api/courses/both/grants", `{"learner_id": "ana", "reason": "Prize", "access_until": %q}`, s.date(40))
		},
		"begun again": func(s *school, lapsed sekali.Enrollment) testkit.Reply { return s.move(lapsed.ID, 40) },
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t)
			s.offer("pass", `"access_days": 30`)
			s.offer("both", `"includes": ["pass"], "access_days": 1`)
			lapsed := s.buy(ana, "both")
			s.API.WorkAfter(2 * day)
			s.buy(ana, "pass")
			given := give(s, lapsed).Paid(t)
			s.buy(ana, "pass")
			assert.Equal(t, "70", s.until(ana, "pass"))

			s.post("/api/enrollments/"+given.ID+"/end-access", `{"reason": "By mistake"}`).Paid(t)

			assert.Equal(t, "62", s.until(ana, "pass"))
		})
	}
}
