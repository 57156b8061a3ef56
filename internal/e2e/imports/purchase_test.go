package imports

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

const onePurchase = header + "INV-007,learner-1,go-101,199000,2025-04-30 09:30\n"

var byHand = sekali.RefundRequest{Manual: new(true), Reason: new("Sent by bank transfer")}

func TestAnImportedPurchaseIsOwnedLikeAnyOther(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		platform := httptest.NewServer(http.NotFoundHandler())
		t.Cleanup(platform.Close)
		m.API = m.Another(testkit.Setting("SEKALI_EVENTS_URL", platform.URL), testkit.Setting("SEKALI_EVENTS_SECRET", "whsec_"+strings.Repeat("A", 32)))
		m.admin = m.API.As("admin-1", "admin")
		terms := soldOnce()
		terms.OnSale = new(false)
		m.API.Sell(testkit.CourseID, terms)

		m.imports("", "order_id,learner_id,course_id,amount,paid_at,email\nINV-007,learner-1,go-101,199000,2025-04-30 09:30,Learner@Example.com\n"+
			"INV-008,learner-2,go-101,0,2025-04-30,\n", 2, 0)

		e := m.order("INV-007")
		assert.Equal(t, []any{"import", "INV-007", int64(19_900_000), sekali.PaymentStatusPaid, "learner@example.com"},
			[]any{*e.Provider, *e.ProviderReference, e.AmountCents, e.PaymentStatus, *e.Email})
		assert.Equal(t, time.Date(2025, 4, 30, 2, 30, 0, 0, time.UTC), e.PaidAt.UTC())
		assert.Equal(t, []string{"paid by import", "imported by admin-1"}, m.History(e))
		assert.True(t, m.HasAccess())
		assert.True(t, m.order("INV-008").Access)
		assert.Equal(t, shop.Seats-2, m.SeatsLeft())
		m.API.Sell(testkit.CourseID, soldOnce())
		assert.Equal(t, e.ID, *m.Learner.Enroll(shop.Card()).Refused(t, http.StatusConflict, "already_enrolled").EnrollmentID)
		assert.True(t, testkit.OK[sekali.Enrollment](t, m.Learner.Recheck(e.ID)).Access)
		m.Learner.Cancel(e.ID).Refused(t, http.StatusConflict, "not_cancellable")
		assert.Empty(t, m.Documents("outbox"))
		assert.Zero(t, m.Calls(sim.OpLookup)+m.Calls(sim.OpCharge))

		m.admin.Refund(e.ID, testkit.NewKey(), byHand).Refunded(t)
		assert.Len(t, m.Documents("outbox"), 2, "the refund, and the end of access, are announced")
	})
}

func TestOnlyTheRefundOfAnImportedPurchaseIsReported(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		report := func() []string {
			reply := m.Finance.Send(http.MethodGet, "/api/reports/movements.csv", "")
			require.Equal(t, http.StatusOK, reply.Status, reply)
			return strings.Split(strings.TrimSpace(string(reply.Body)), "\n")[1:]
		}
		m.imports("", onePurchase, 1, 0)
		e := m.order("INV-007")
		// An instance of format 1 drops the marks when it saves.
		_, err := m.DB.Collection("enrollments").UpdateMany(t.Context(), bson.M{}, bson.M{"$unset": bson.M{"movements.$[].journaled": ""}})
		require.NoError(t, err)
		assert.Empty(t, report())

		key := testkit.NewKey()
		m.Finance.Refund(e.ID, key, sekali.RefundRequest{}).Refused(t, http.StatusUnprocessableEntity, "refund_not_supported")
		for _, twin := range testkit.Race(2, func(int) testkit.Reply { return m.Finance.Refund(e.ID, key, byHand) }) {
			assert.Contains(t, []int{http.StatusCreated, http.StatusConflict}, twin.Status)
		}

		rows := report()
		require.Len(t, rows, 1)
		assert.Contains(t, rows[0], ",refund,-19900000,IDR,")
		assert.Contains(t, rows[0], ",import,INV-007,")
		assert.Equal(t, shop.Seats, m.SeatsLeft())
		m.imports("", onePurchase, 0, 1)
		assert.False(t, m.HasAccess(), "the file gave back what was refunded")
	})
}

func TestAnImportedOrderIsForeignInASharedAccountsStatement(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		m.imports("", onePurchase, 1, 0)
		path := "/api/reconciliations?provider=midtrans&from=2025-04-01&to=2025-04-30"
		run := testkit.Expect[sekali.Reconciliation](t, m.Finance.Send(http.MethodPost, path,
			"Order ID,Amount,Transaction status\nINV-007,199000,settlement\n", testkit.Header("Content-Type", "text/csv")), http.StatusAccepted)
		m.API.Work()

		run = testkit.OK[sekali.Reconciliation](t, m.Finance.Send(http.MethodGet, "/api/reconciliations/"+run.ID, ""))
		assert.Equal(t, []any{sekali.JobStatusDone, int64(1), int64(0)}, []any{run.Status, run.Foreign, run.Differences})
	})
}

func TestAnOrderThatWaitedThroughAnImportIsNoDuplicateOfIt(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		waiting := m.Open()
		m.Clock.Advance(time.Minute)
		m.imports("", onePurchase, 1, 0)
		m.Clock.Advance(time.Minute)
		m.Pay(waiting, sim.Payment{})
		m.Notify()

		m.Expect(waiting, sekali.PaymentStatusPaid, shop.Price)
		assert.Empty(t, m.Flags(waiting))
	})
}

func TestAnOrderIsImportedOnce(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		m.API.Sell("other", testkit.Terms())
		m.imports("?dry_run=true", onePurchase, 1, 0)
		require.Empty(t, m.Records())
		require.Equal(t, shop.Seats, m.SeatsLeft())
		m.imports("", onePurchase+"INV-007,learner-1,go-101,Rp199.000,30/04/2025 09.30\n", 1, 1)
		m.imports("", onePurchase, 0, 1)
		m.imports("?dry_run=true", onePurchase+"inv-007,learner-2,go-101,1,2025-01-01\n", 1, 1)
		m.imports("", onePurchase+"7,learner-2,go-101,1,2025-01-01\n007,learner-2,go-101,1,2025-01-01\n", 2, 1)

		m.requireErrors(m.fails("", header+`INV-007,learner-9,go-101,199000,2025-04-30 09:30
INV-007,learner-1,other,199000,2025-04-30 09:30
INV-007,learner-1,go-101,250000,2025-04-30 09:30
INV-007,learner-1,go-101,199000,2025-05-01
NEW-1,learner-3,go-101,1,2025-01-01
NEW-1,learner-3,other,1,2025-01-01
`),
			`2 learner_id: Order "INV-007" was already imported for learner "learner-1".`,
			`3 course_id: Order "INV-007" was already imported for course "go-101".`,
			`4 amount: Order "INV-007" was already imported at Rp199.000.`,
			`5 paid_at: Order "INV-007" was already imported as paid at 2025-04-30 09:30:00.`,
			`7 course_id: Row 6 has order "NEW-1" for course "go-101".`)
		assert.Equal(t, shop.Seats-3, m.SeatsLeft())
		assert.Len(t, testkit.OK[sekali.ImportList](t, m.admin.Send(http.MethodGet, "/api/imports", "")).Data, 6)
		assert.Empty(t, m.Documents("job_input"))
	})
}

func TestACourseSoldOnceIsImportedOnceForEachLearner(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		m.API.Sell(testkit.CourseID, soldOnce())
		bought, waiting := m.Learner.Enroll(shop.Card()).Paid(t), m.API.As("learner-2").Enroll(m.OpenOrder()).Pending(t)
		first := header + "A,learner-3,go-101,1,2025-01-01\n"
		again := first + "B,learner-3,go-101,1,2025-02-01\n"

		m.requireErrors(m.fails("", again+"C,learner-1,go-101,1,2025-01-01\nD,learner-2,go-101,1,2025-01-01\n"),
			"3 learner_id: Row 2 gives the learner this course too.",
			"4 learner_id: The learner already has enrollment "+bought.ID,
			"5 learner_id: The learner already has enrollment "+waiting.ID)

		m.imports("", first, 1, 0)
		m.requireErrors(m.fails("", again), "3 learner_id: The learner already has enrollment")
		m.Refund(m.order("A"), byHand)
		m.requireErrors(m.fails("", header+"Z,learner-3,go-101,1,2025-03-01\n"+again[len(header):]), "4 learner_id: Row 2 gives")
		m.imports("", again, 1, 1)

		many := header
		for i := range 21 {
			many += fmt.Sprintf("M%d,learner-4,go-101,1,2025-01-01\n", i)
		}
		assert.Contains(t, m.fails("", many)[19], "22 learner_id: The learner has more than 20 orders")
	})
}

func TestSeatsAreCheckedForTheWholeFile(t *testing.T) {
	moving(t, func(t *testing.T, m *mover) {
		m.API.Sell("other", testkit.Terms())
		m.Sell(3)
		m.Buy()

		for _, query := range []string{"", "?dry_run=true"} {
			m.requireErrors(m.fails(query, purchases("a", 8, "other", testkit.CourseID)), `7 course_id: Course "go-101" has too few seats: the file needs 4, and it has 2 left.`)
		}
		m.imports("", purchases("a", 4, "other", testkit.CourseID), 4, 0)
		m.imports("", purchases("a", 5, "other", testkit.CourseID), 1, 4)
		assert.Zero(t, m.SeatsLeft())
	})
}
