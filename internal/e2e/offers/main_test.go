// Package offers tests bundles, timed access, prices by date, offline payments and the
// editing of courses.
package offers

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	day = 24 * time.Hour
	// warningDays is SEKALI_ACCESS_EXPIRING_DAYS.
	warningDays = 2
	ana, budi   = "ana", "budi"
)

var (
	jakarta = time.FixedZone("WIB", 7*60*60)
	manual  = sekali.RefundRequest{Manual: new(true), Reason: new("Sent back by bank")}
)

// school sells whatever a test puts up. Its clock starts at 10:00 on day 0.
type school struct {
	*shop.Shop
	first    time.Time
	platform string
	// told is how many messages the test has seen.
	told int
}

func open(t *testing.T, options ...testkit.Option) *school {
	t.Parallel()
	return build(t, options...)
}

func build(t *testing.T, options ...testkit.Option) *school {
	platform := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(platform.Close)
	s := &school{Shop: &shop.Shop{World: testkit.New(t), T: t}, platform: platform.URL}
	year, month, date := s.Clock.Now().In(jakarta).Date()
	s.first = time.Date(year, month, date+1, 0, 0, 0, 0, jakarta)
	s.Clock.Advance(s.first.Add(10 * time.Hour).Sub(s.Clock.Now()))
	s.API = s.start(options...)
	s.Finance = s.API.As("finance-1", "finance")
	return s
}

func (s *school) start(options ...testkit.Option) *testkit.Instance {
	return s.Start(append([]testkit.Option{
		testkit.Setting("SEKALI_EVENTS_URL", s.platform), testkit.Setting("SEKALI_EVENTS_SECRET", "whsec_"+strings.Repeat("c2VrYWxp", 4)),
		testkit.Setting("SEKALI_ACCESS_EXPIRING_DAYS", fmt.Sprint(warningDays)),
	}, options...)...)
}

func (s *school) admin() testkit.User { return s.API.As("admin-1", "admin") }

// date is day n as a request writes it, and endOf its last second as a reply does.
func (s *school) date(n int) string     { return s.first.AddDate(0, 0, n).Format(time.DateOnly) }
func (s *school) endOf(n int) time.Time { return s.first.AddDate(0, 0, n+1).Add(-time.Second).UTC() }

// offer puts up a course at the usual price, with more terms in JSON.
func (s *school) offer(id, terms string, args ...any) sekali.Course {
	s.T.Helper()
	if terms != "" {
		terms = ", " + fmt.Sprintf(terms, args...)
	}
	return testkit.Expect[sekali.Course](s.T, s.put(id, fmt.Sprintf(`{"title": "Course %s", "price_cents": %d%s}`, id, testkit.Price, terms)), http.StatusCreated)
}

func (s *school) put(id, body string, edits ...sekali.RequestEditorFn) testkit.Reply {
	return s.admin().Send(http.MethodPut, "/api/courses/"+id, body, edits...)
}

func (s *school) patch(id, body string, edits ...sekali.RequestEditorFn) testkit.Reply {
	return s.admin().Send(http.MethodPatch, "/api/courses/"+id, body, edits...)
}

func (s *school) edit(id, body string) sekali.Course {
	s.T.Helper()
	return testkit.OK[sekali.Course](s.T, s.patch(id, body))
}

func (s *school) course(id string) sekali.Course {
	s.T.Helper()
	return testkit.OK[sekali.Course](s.T, s.admin().Send(http.MethodGet, "/api/courses/"+id, ""))
}

// left lists the seats that the courses have left.
func (s *school) left(ids ...string) (seats []int) {
	s.T.Helper()
	for _, id := range ids {
		seats = append(seats, int(*s.course(id).SeatsLeft))
	}
	return seats
}

func card(courseID string) sekali.EnrollmentRequest {
	order := testkit.CardOrder("tok_visa")
	order.CourseID = courseID
	return order
}

func qris(courseID string) sekali.EnrollmentRequest {
	order := testkit.QRISOrder()
	order.CourseID = courseID
	return order
}

func renewing(order sekali.EnrollmentRequest, id string) sekali.EnrollmentRequest {
	order.Renews = &id
	return order
}

func replacing(order sekali.EnrollmentRequest, id string) sekali.EnrollmentRequest {
	order.Replaces = &id
	return order
}

func (s *school) order(learner string, order sekali.EnrollmentRequest) testkit.Reply {
	return s.API.As(learner).Enroll(order)
}

func (s *school) buy(learner, courseID string) sekali.Enrollment {
	s.T.Helper()
	return s.order(learner, card(courseID)).Paid(s.T)
}

// payAll has the payers of every open order pay, and Sekali learn of the given ones in turn.
func (s *school) payAll(orders ...sekali.Enrollment) {
	s.T.Helper()
	s.Provider.PayPending()
	for _, e := range orders {
		require.Equal(s.T, shop.Paid, testkit.OK[sekali.Enrollment](s.T, s.admin().Recheck(e.ID)).PaymentStatus)
	}
}

func keyed(user testkit.User, key, path, body string, args ...any) testkit.Reply {
	return user.Send(http.MethodPost, path, fmt.Sprintf(body, args...), testkit.Header("Idempotency-Key", key))
}

func (s *school) post(path, body string, args ...any) testkit.Reply {
	return keyed(s.admin(), testkit.NewKey(), path, body, args...)
}

func (s *school) move(id string, to int) testkit.Reply {
	return s.post("/api/enrollments/"+id+"/move-access", `{"access_until": %q, "reason": "Asked"}`, s.date(to))
}

func (s *school) access(learner, courseID string) sekali.Access {
	s.T.Helper()
	return testkit.OK[sekali.Access](s.T, s.API.As(learner).Send(http.MethodGet, "/api/courses/"+courseID+"/access", ""))
}

// until says how long a learner has each course: "no", "ever", or the number of its last day.
func (s *school) until(learner string, courseIDs ...string) string {
	s.T.Helper()
	var ends []string
	for _, id := range courseIDs {
		if a := s.access(learner, id); a.Access {
			ends = append(ends, s.dayOf(a.AccessUntil))
		} else {
			ends = append(ends, "no")
		}
	}
	return strings.Join(ends, " ")
}

func (s *school) dayOf(until *time.Time) string {
	s.T.Helper()
	if until == nil {
		return "ever"
	}
	n := int(until.Sub(s.first) / day)
	require.Equal(s.T, s.endOf(n), *until, "access must last to the end of a day")
	return fmt.Sprint(n)
}

// listed walks the access list in small pages, and gives each row as "course learner end".
func (s *school) listed(filter string) (rows []string) {
	s.T.Helper()
	for cursor := ""; ; {
		page := testkit.OK[sekali.AccessList](s.T, s.admin().Send(http.MethodGet, "/api/access?limit=3&"+filter+"&cursor="+cursor, ""))
		for _, row := range page.Data {
			rows = append(rows, row.CourseID+" "+row.LearnerID+" "+s.dayOf(row.AccessUntil))
		}
		if page.NextCursor == nil {
			return rows
		}
		require.Less(s.T, len(rows), 1000)
		cursor = *page.NextCursor
	}
}

type event struct {
	Type string `json:"type"`
	Data struct {
		EnrollmentID string     `json:"enrollment_id"`
		LearnerID    string     `json:"learner_id"`
		CourseID     string     `json:"course_id"`
		BundleID     string     `json:"bundle_id"`
		AmountCents  int64      `json:"amount_cents"`
		AccessUntil  *time.Time `json:"access_until"`
	} `json:"data"`
}

// events returns the events of access that were stored since the last call, in order.
func (s *school) events() (events []event) {
	s.T.Helper()
	stored := s.Documents("outbox")
	slices.SortFunc(stored, func(a, b bson.Raw) int {
		return strings.Compare(a.Lookup("_id").StringValue(), b.Lookup("_id").StringValue())
	})
	for _, m := range stored[s.told:] {
		var e event
		require.NoError(s.T, json.Unmarshal([]byte(m.Lookup("body").StringValue()), &e))
		if strings.HasPrefix(e.Type, "access.") {
			events = append(events, e)
		}
	}
	s.told = len(stored)
	return events
}

// news is events, each as "began course".
func (s *school) news() (lines []string) {
	s.T.Helper()
	for _, e := range s.events() {
		lines = append(lines, strings.TrimPrefix(e.Type, "access.")+" "+e.Data.CourseID)
	}
	return lines
}

// atEveryStep kills what prepare returns at each of its steps, in a new school each time.
// Verify then gets the school, whose other instance has had time to recover.
func atEveryStep(t *testing.T, prepare func(s *school, victim *testkit.Instance) (act, verify func())) {
	t.Parallel()
	rehearsal := build(t)
	victim := rehearsal.start(testkit.Fragile)
	act, _ := prepare(rehearsal, victim)
	steps := victim.Trace(act)
	require.Contains(t, strings.Join(steps, ", "), "after commitTransaction")
	for i, step := range steps {
		// Dying before a command is dying after the one before it.
		if strings.HasPrefix(step, "before") && !strings.Contains(step, "provider") {
			continue
		}
		t.Run(fmt.Sprint(i, " ", step), func(t *testing.T) {
			s := open(t)
			victim := s.start(testkit.Fragile)
			act, verify := prepare(s, victim)
			victim.KillAt(i, act)
			s.Wait()
			verify()
			s.RequireCleanAudit()
		})
	}
}
