package audit

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/audit"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func set(field string, value any) bson.M { return bson.M{"$set": bson.M{field: value}} }
func add(field string, n int64) bson.M   { return bson.M{"$inc": bson.M{field: n}} }
func id(value string) bson.M             { return bson.M{"_id": value} }

func TestEachKindOfDamageIsNamed(t *testing.T) {
	t.Parallel()
	// No worker runs, so the events stay queued and nothing is sent.
	s := open(t, testkit.New(t),
		testkit.Setting("SEKALI_EVENTS_URL", "http://"+testkit.Listen(t).Addr().String()),
		testkit.Setting("SEKALI_EVENTS_SECRET", "whsec_dGhpcnR5LXR3by1ieXRlcy1mb3ItdGhlLXRlc3RzLTE="))
	s.issueVoucher()
	learner := s.api.As("learner-1")
	account, other := s.fund(learner, 3*price), s.fund(s.api.As("learner-2"), part)
	posting := testkit.Expect[sekali.Posting](t, s.transfer(learner, other, part), http.StatusCreated).ID
	s.transfer(learner, other, 9*price).Refused(t, http.StatusPaymentRequired, "insufficient_funds")

	paid := learner.Enroll(halved(testkit.Order())).Paid(t).ID
	pending := learner.Enroll(halved(testkit.QRISOrder())).Pending(t).ID
	testkit.OK[sekali.Enrollment](t, learner.Cancel(learner.Enroll(halved(testkit.QRISOrder())).Pending(t).ID))
	learner.Enroll(testkit.CardOrder(sim.TokenDeclined)).Refused(t, http.StatusPaymentRequired, "payment_declined")
	refunded := learner.Enroll(testkit.Order()).Paid(t).ID
	s.refund(refunded, price).Refunded(t)
	balance := learner.Enroll(byBalance()).Paid(t).ID
	s.refund(balance, part).Refunded(t)
	s.admin.Refund(balance, uuid.NewString(), sekali.RefundRequest{AmountCents: new(part), Manual: new(true), Reason: new("Cash")}).Refunded(t)
	s.api.Sell("free", sekali.CourseRequest{Title: "Free"})
	learner.Enroll(sekali.EnrollmentRequest{CourseID: "free", IdempotencyKey: new(uuid.NewString())}).Paid(t)
	_, err := s.DB.Collection("webhooks").InsertOne(t.Context(), bson.M{"_id": "webhook-1", "enrollment_id": paid, "lease": bson.M{"due_at": s.Clock.Now()}})
	require.NoError(t, err)

	before := s.hashes()
	require.Equal(t, audit.Counts{Enrollments: 7, Pending: 1}, s.requireClean(nil))
	require.Equal(t, before, s.hashes(), "an audit writes nothing")

	voucher := s.Documents("vouchers")[0].Lookup("_id").StringValue()
	message := s.Documents("outbox")[0].Lookup("_id").StringValue()
	longAgo, anyOne := s.Clock.Now().Add(-2*time.Hour), bson.M{}
	secondPayment := bson.M{"kind": "payment", "id": "second", "receipt_id": "second", "amount_cents": 100}
	type found = []string
	// Each line is the start and the end of a discrepancy, around a "…".
	for _, damage := range []struct {
		collection     string
		filter, update bson.M // No update deletes.
		about          string
		lines          found
	}{
		{"courses", id(testkit.CourseID), add("seats_taken", 1), testkit.CourseID, found{"seats_taken …expected 3, found 4"}},
		{"courses", id(testkit.CourseID), set("seats", 2), testkit.CourseID, found{"seats_oversold …expected at most 2, found 3"}},
		{"courses", id("free"), nil, "free", found{"seats_taken …expected 1, found 0"}},
		{"vouchers", anyOne, add("uses", -1), voucher, found{"voucher_uses …expected 2, found 1"}},
		{"vouchers", anyOne, set("max_uses", 1), voucher, found{"voucher_overused …expected at most 1, found 2"}},
		{"vouchers", anyOne, set("max_uses_per_learner", 1), "learner-1", found{"learner_overused …expected at most 1, found 2"}},
		{"voucher_uses", anyOne, nil, voucher, found{"learner_uses …expected 2, found 0"}},

		{"enrollments", id(refunded), set("refunds.0.status", "failed"), refunded, found{"refund_movements …expected 0, found 25000000"}},
		{"enrollments", id(refunded), add("movements.1.amount_cents", -100), refunded, found{
			"refund_movements …expected 25000000, found 25000100", "over_refunded …expected at most 25000000, found 25000100",
			"journal_rows …expected 1, found 0", "journal_rows …expected 0, found 1",
		}},
		{"enrollments", id(paid), set("movements", nil), paid, found{"amount_paid …expected 12500000 IDR, found nothing", `status …found "paid"`, "journal_rows …expected 0, found 1"}},
		{"enrollments", id(paid), bson.M{"$push": bson.M{"movements": secondPayment}}, paid, found{"surplus …expected 0, found 100"}},
		{"enrollments", id(paid), bson.M{"$push": bson.M{"movements": secondPayment, "flags": bson.M{"reason": "refund_failed"}}}, paid, found{"surplus …expected 0, found 100"}},
		{"enrollments", id(balance), set("payment_status", "paid"), balance, found{`status …expected one of ["partially_refunded"], found "paid"`}},
		{"enrollments", id(pending), set("access", true), pending, found{"access …expected false, found true"}},
		{"enrollments", id(paid), set("history", "text"), paid, found{"unreadable …"}},

		{"journal", bson.M{"enrollment_id": paid}, nil, paid, found{"journal_rows …expected 1, found 0"}},
		{"journal", bson.M{"enrollment_id": paid}, set("at", longAgo), paid, found{"journal_rows …expected 1, found 0", "journal_rows …expected 0, found 1"}},

		{"wallets", bson.M{"account": other}, add("balance.amount_cents", -3*part), other, found{
			"balance …expected 10000000, found -5000000", "balance_negative …expected at least 0, found -5000000",
		}},
		{"ledger_entries", bson.M{"posting_id": posting, "account": account}, add("amount_cents", 100), "", found{
			"posting_unbalanced …expected 0, found 100", "posting_entries …expected -5000000, found -4999900", "balance …expected 50000100, found 50000000",
		}},
		{"ledger_postings", id(posting), nil, posting, found{"posting_entries …expected 0, found 5000000", "posting_entries …expected 0, found -5000000"}},
		{"enrollments", id(balance), set("payment.gateway", "sandbox"), "learner-1", found{"balance_payment …expected 0, found 20000000"}},
		{"enrollments", id(paid), set("payment.gateway", "balance"), paid, found{"balance_payment …expected 12500000, found 0"}},

		{"enrollments", id(pending), set("lease", bson.M{}), pending, found{"stuck_payment …no worker due"}},
		{"enrollments", id(pending), set("expires_at", longAgo), pending, found{"stuck_payment …no answer since " + longAgo.UTC().Format(time.RFC3339)}},
		{"enrollments", id(paid), set("refunds", bson.A{bson.M{"id": "refund-1", "status": "pending"}}), paid, found{"stuck_refund …no worker due"}},
		{"webhooks", anyOne, set("lease.due_at", longAgo), "webhook-1", found{"stuck_webhook …a worker due since " + longAgo.UTC().Format(time.RFC3339)}},
		{"outbox", id(message), set("lease", bson.M{}), message, found{"stuck_message …no worker due"}},
	} {
		restore := s.keep(damage.collection)
		s.plant(damage.collection, damage.filter, damage.update)
		lines, _ := s.audit(nil)
		restore()
		assert.Len(t, lines, len(damage.lines), damage)
		for _, line := range damage.lines {
			start, end, _ := strings.Cut(line, "…")
			assert.Regexp(t, fmt.Sprintf(`(?m)^\Q%s\E.*\Q%s\E.*\Q%s\E$`, start, damage.about, end), strings.Join(lines, "\n"))
		}
		assert.NotContains(t, fmt.Sprint(lines), code)
	}

	s.plant("enrollments", id(pending), bson.M{"$set": bson.M{"lease": bson.M{}, "flags": bson.A{bson.M{"reason": "unresolved"}}}})
	s.plant("outbox", id(message), bson.M{"$set": bson.M{"lease": bson.M{}, "needs_attention": true}})
	assert.Equal(t, audit.Counts{Enrollments: 7, Pending: 1, FlaggedEnrollments: 1, FlaggedMessages: 1}, s.requireClean(nil), "what is flagged is only counted")

	require.NoError(t, s.DB.Collection("enrollments").Indexes().DropOne(t.Context(), "unique_learner_idempotency"))
	require.NoError(t, s.DB.Collection("wallets").Indexes().DropOne(t.Context(), "unique_owner"))
	lines, _ := s.audit(nil)
	assert.Equal(t, []string{
		`missing_index collection="enrollments" index="unique_learner_idempotency": expected a unique index on [learner_id idempotency_key], found it missing or altered`,
		`missing_index collection="wallets" index="unique_owner": expected a unique index on [owner], found it missing or altered`,
	}, lines)
}

func (s shop) plant(collection string, filter, update bson.M) {
	s.t.Helper()
	c := s.DB.Collection(collection)
	if update == nil {
		require.NoError(s.t, c.FindOneAndDelete(s.t.Context(), filter).Err())
	} else {
		require.NoError(s.t, c.FindOneAndUpdate(s.t.Context(), filter, update).Err())
	}
}
