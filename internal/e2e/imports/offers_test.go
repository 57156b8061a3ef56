package imports

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

const headerWithEnd = "order_id,learner_id,course_id,amount,paid_at,access_until\n"

func (m *mover) left(courseID string) int {
	return int(*testkit.OK[sekali.Course](m.T, m.admin.Send(http.MethodGet, "/api/courses/"+courseID, "")).SeatsLeft)
}

func TestARowMayNameItsEnd(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		file := headerWithEnd + "date,a,go-101,1000,2025-04-30,2090-01-31\n" + "time,b,go-101,1000,2025-04-30,2090-01-31 18:00\n" +
			"short,c,go-101,1000,2025-04-30,03/04/2090\n" + "over,d,go-101,1000,2025-04-30,30/05/2025\n" +
			"empty,e,go-101,1000,2025-04-30,\n" + "word,f,go-101,1000,2025-04-30,NULL\n" + "zero,g,go-101,1000,2025-04-30,0000-00-00 00:00:00\n"

		m.imports("", file, 7, 0)
		m.imports("", file, 0, 7)

		for id, want := range map[string]string{
			"date": "true 2090-01-31 16:59:59", "time": "true 2090-01-31 11:00:00", "short": "true 2090-04-03 16:59:59", "over": "false 2025-05-30 16:59:59",
		} {
			assert.Equal(t, want, fmt.Sprint(m.order(id).Access, " ", m.order(id).AccessUntil.Format(time.DateTime)))
		}
		for _, id := range []string{"empty", "word", "zero"} {
			assert.Nil(t, m.order(id).AccessUntil)
		}
		assert.Equal(t, shop.Seats-6, m.SeatsLeft())
		m.requireErrors(m.fails("", headerWithEnd+"date,a,go-101,1000,2025-04-30,2090-02-28\n"+"1,h,go-101,1000,2025-04-30,2025-04-29\n"+
			"2,h,go-101,1000,2025-04-30,03/04/2090\n"+"3,h,go-101,1000,2025-04-30,lifetime\n"),
			`2 access_until: Order "date" was already imported with access until 2090-01-31`, "3 access_until: Access would end before",
			"4 access_until: This date is ambiguous", "5 access_until: This is not a date")
	})
}

func TestRowsOfATimedCourseRunFromTheirPayment(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		terms := soldOnce()
		terms.AccessDays, terms.Seats = new(int64(30)), new(int64(1))
		m.API.Sell(testkit.CourseID, terms)
		recent := m.Clock.Now().AddDate(0, 0, -10).Format(time.DateOnly)

		m.imports("", header+"1,learner-1,go-101,1000,2024-01-01\n"+"2,learner-1,go-101,1000,"+recent+"\n"+"3,b,go-101,1000,2024-01-01\n", 3, 0)

		assert.Equal(t, "2024-01-31 16:59:59", m.order("1").AccessUntil.Format(time.DateTime))
		imported, renewal := m.order("2"), shop.Card()
		renewal.Renews = &imported.ID
		assert.Equal(t, imported.AccessUntil.AddDate(0, 0, 30), *m.Learner.Enroll(renewal).Paid(t).AccessUntil)
		require.Zero(t, m.SeatsLeft())
		m.API.WorkAfter(52 * 24 * time.Hour)
		assert.Equal(t, 1, m.SeatsLeft())
	})
}

func TestAnImportedBundleSharesItsPartsSeats(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		m.Sell(3)
		bundle := testkit.TermsWithSeats(9)
		bundle.Includes = &[]string{testkit.CourseID}
		m.API.Sell("bundle", bundle)
		m.Buy()
		m.requireErrors(m.fails("", purchases("many", 3, "bundle")), `4 course_id: Course "go-101" has too few seats`)
		m.Sell(9)

		m.imports("", header+"1,learner-1,bundle,1000,2025-04-30\n"+"2,b,bundle,1000,2025-04-30\n"+"3,b,go-101,1000,2025-04-30\n"+"4,c,bundle,1000,2025-04-30\n", 4, 0)

		assert.Equal(t, []int{6, 6}, []int{m.left("bundle"), m.SeatsLeft()})
		m.API.As("c").Enroll(shop.Card()).Paid(t)
		assert.Equal(t, 6, m.SeatsLeft())
	})
}

func TestATimedCoursesRowCanBeEndlessOrARenewal(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		terms := testkit.TermsWithSeats(9)
		terms.AccessDays = new(int64(30))
		m.API.Sell(testkit.CourseID, terms)
		in := func(days int) string { return m.Clock.Now().AddDate(0, 0, days).Format(time.DateOnly) }
		m.imports("", headerWithEnd+"endless,b,go-101,1000,2024-01-01,0\n"+
			"first,learner-1,go-101,1000,"+in(-20)+","+in(10)+"\n"+"renewal,learner-1,go-101,1000,"+in(-5)+","+in(40)+"\n", 3, 0)
		bought := m.Learner.Enroll(shop.Card()).Paid(t)

		m.Refund(m.order("renewal"), sekali.RefundRequest{Manual: new(true), Reason: new("Sent back")})

		assert.Equal(t, in(40), m.Read(bought).AccessUntil.Format(time.DateOnly))
		assert.Equal(t, []any{true, (*time.Time)(nil)}, []any{m.order("endless").Access, m.order("endless").AccessUntil})
	})
}

func TestACoursesFirstBundleSoldDuringAnImportSharesItsSeat(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		bundle, order := testkit.Terms(), shop.Card()
		bundle.Includes, order.CourseID = &[]string{testkit.CourseID}, "bundle"
		m.API.Sell("bundle", bundle)
		seller := m.Another(testkit.Fragile)
		endsTransaction := func(steps []string) bool {
			return slices.Contains([]string{"after commitTransaction", "after abortTransaction"}, steps[len(steps)-1])
		}

		// The sale has one try while the row is inserted and not yet committed.
		job := m.kill(header+"1,learner-1,go-101,1000,2025-04-30\n", func(steps []string) bool {
			if steps[len(steps)-1] == "after insert enrollments" {
				seller.KillWhen(endsTransaction, func() { seller.As("learner-1").Enroll(order) })
			}
			return slices.Contains(steps, "after insert enrollments") && endsTransaction(steps)
		})
		m.expect(m.end(job), 1, 0)
		m.Learner.Enroll(order).Paid(t)

		assert.Equal(t, shop.Seats-1, m.SeatsLeft())
	})
}
