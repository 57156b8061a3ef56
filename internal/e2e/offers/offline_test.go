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

const transferred = 20_000_000

func transfer(user testkit.User, key, learner, courseID, reference, more string) testkit.Reply {
	return keyed(user, key, "/api/courses/"+courseID+"/offline-payments", `{"learner_id": %q, "amount_cents": %d, "reference": %q%s}`, learner, transferred, reference, more)
}

func (s *school) transfer(learner, courseID, reference, more string) testkit.Reply {
	return transfer(s.Finance, testkit.NewKey(), learner, courseID, reference, more)
}

func TestAnOfflinePaymentEnrollsAndReachesTheBooks(t *testing.T) {
	s := open(t)
	s.offerBundle()
	s.edit("both", `{"on_sale": false, "access_days": 10}`)

	e := s.transfer(ana, "both", "=BCA 0042", `, "paid_at": "`+s.date(-3)+`"`).Paid(t)

	assert.Equal(t, []any{"offline", "=BCA 0042", int64(transferred), s.first.Add(-3 * day).UTC()}, []any{*e.Provider, *e.ProviderReference, e.AmountCents, *e.PaidAt})
	assert.Equal(t, "10 10 10", s.until(ana, "both", "go", "sql"))
	assert.Len(t, s.news(), 3)
	assert.Len(t, s.Finance.List(t, sekali.ListEnrollmentsParams{ProviderReference: new("=BCA 0042")}).Data, 1)
	assert.Equal(t, e, testkit.OK[sekali.Enrollment](t, s.admin().Recheck(e.ID)))
	s.Finance.Refund(e.ID, testkit.NewKey(), shop.Everything).Refused(t, http.StatusUnprocessableEntity, "refund_not_supported")
	s.Refund(e, manual)
	assert.Equal(t, "no", s.until(ana, "go"))

	period := "?from=" + s.date(-3) + "&to=" + s.date(0)
	books := testkit.OK[sekali.Summary](t, s.Finance.Send(http.MethodGet, "/api/reports/summary"+period, "")).Currencies[0]
	assert.Equal(t, []sekali.SummaryLine{{Provider: new("offline"), SalesCents: transferred, RefundsCents: transferred, Movements: 2}}, books.ByProvider)
	assert.Equal(t, s.date(-3), *books.ByDay[0].Day)
	assert.Contains(t, string(s.Finance.Send(http.MethodGet, "/api/reports/movements.csv"+period, "").Body), "'=BCA 0042")
	assert.Zero(t, s.Provider.Charges())
	s.RequireCleanAudit()
}

func TestAReferenceIsGoodOnceForALearnerAndACourse(t *testing.T) {
	s := open(t)
	s.offer("go", ``)
	s.offer("sql", ``)
	key := testkit.NewKey()
	e := transfer(s.Finance, key, ana, "go", "BCA 0042", "").Paid(t)
	s.Refund(e, manual)
	s.Clock.Advance(2 * day)

	assert.True(t, transfer(s.Finance, key, ana, "go", "BCA 0042", "").Replayed())
	transfer(s.Finance, key, ana, "go", "BCA 0043", "").Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
	for _, copied := range []string{"BCA 0042", " bca0042", "BCA\u00a00042\u200b"} {
		assert.Equal(t, &e.ID, s.transfer(ana, "go", copied, "").Refused(t, http.StatusConflict, "reference_used").EnrollmentID)
	}
	s.transfer(budi, "go", "BCA 0042", "").Paid(t)
	s.transfer(ana, "sql", "BCA 0042", "").Paid(t)
}

func TestOneReferenceUnderManyKeysIsRecordedOnce(t *testing.T) {
	s := open(t)
	s.offer("go", ``)
	instances := []*testkit.Instance{s.API, s.start()}

	replies := testkit.Race(8, func(i int) testkit.Reply {
		return transfer(instances[i%2].As("finance-"+testkit.Learner(i), "finance"), testkit.NewKey(), ana, "go", "BCA-1", "")
	})

	for _, reply := range replies {
		if reply.Status != http.StatusCreated {
			reply.Refused(t, http.StatusConflict, "reference_used")
		}
	}
	assert.Len(t, s.Records(), 1)
}

func TestAnOfflinePaymentObeysSeatsAndOnce(t *testing.T) {
	s := open(t)
	s.offerClub()
	waiting := s.order(ana, qris("club")).Pending(t)
	s.transfer(budi, "club", "BCA-1", "").Refused(t, http.StatusConflict, "course_full")
	assert.Equal(t, &waiting.ID, s.transfer(ana, "club", "BCA-1", "").Refused(t, http.StatusConflict, "already_enrolled").EnrollmentID)
	s.payAll(waiting)
	s.transfer(ana, "club", "BCA-1", "").Refused(t, http.StatusConflict, "already_enrolled")

	s.transfer(ana, "club", "BCA-1", `, "renews": "`+waiting.ID+`"`).Paid(t)

	assert.Equal(t, "20", s.until(ana, "club"))
}

func TestPayingAnOpenOrderAfterATransferIsPayingTwice(t *testing.T) {
	s := open(t)
	s.offer("go", ``)
	waiting := s.order(ana, qris("go")).Pending(t)
	s.Clock.Advance(time.Minute)
	s.transfer(ana, "go", "BCA-1", "").Paid(t)

	s.payAll(waiting)

	assert.Equal(t, []string{"refund_due"}, s.Flags(waiting))
}

func TestABadOfflinePaymentNamesItsField(t *testing.T) {
	s := open(t)
	s.offer("go", ``)
	for body, field := range map[string]string{
		`"learner_id": "ana", "reference": "R"`:                                                 "amount_cents",
		`"learner_id": "ana", "reference": "R", "amount_cents": 0`:                              "amount_cents",
		`"learner_id": "ana", "reference": "R", "amount_cents": 150`:                            "amount_cents",
		`"learner_id": "ana", "reference": " \u200b", "amount_cents": 100`:                      "reference",
		`"learner_id": "key:books", "reference": "R", "amount_cents": 100`:                      "learner_id",
		`"learner_id": "ana", "reference": "R", "amount_cents": 100, "paid_at": "03/04/2025"`:   "paid_at",
		`"learner_id": "ana", "reference": "R", "amount_cents": 100, "paid_at": "2999-01-01"`:   "paid_at",
		`"learner_id": "ana", "reference": "R", "amount_cents": 100, "renews": "no-such-order"`: "renews",
	} {
		s.post("/api/courses/go/offline-payments", "{%s}", body).Invalid(t, field)
	}
	s.transfer(ana, "none", "R", "").Refused(t, http.StatusNotFound, "not_found")
	require.Empty(t, s.Records())
}

func TestAnOfflinePaymentKilledAtAnyStepIsRecordedOnce(t *testing.T) {
	atEveryStep(t, func(s *school, victim *testkit.Instance) (act, verify func()) {
		s.offerClub()
		key := testkit.NewKey()
		return func() { transfer(victim.As("finance-1", "finance"), key, ana, "club", "BCA-1", "") }, func() {
			transfer(s.Finance, key, ana, "club", "BCA-1", "").Paid(s.T)
			assert.Len(s.T, s.Records(), 1)
			assert.Equal(s.T, []string{"began club"}, s.news())
		}
	})
}
