package upgrade

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/dev/format1"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/payment/processor"
	"github.com/sekali-dev/sekali/internal/voucher"
	"github.com/sekali-dev/sekali/internal/wallet"
)

func TestFormat1DocumentsLoadAndSaveBackTheSame(t *testing.T) {
	// A message's other fields are written by updates, and never read.
	type message struct {
		outbox.Message `bson:",inline"`
		Version        int64     `bson:"version,omitempty"`
		ExpiresAt      time.Time `bson:"expires_at,omitempty"`
	}
	format1.RequireRoundTrip[enrollment.Enrollment](t, enrollment.Collection)
	format1.RequireRoundTrip[message](t, outbox.Collection)
	format1.RequireRoundTrip[course.Course](t, course.Collection)
	format1.RequireRoundTrip[voucher.Voucher](t, voucher.Collection)
	format1.RequireRoundTrip[wallet.Posting](t, "ledger_postings")
	format1.RequireRoundTrip[wallet.Entry](t, "ledger_entries")
}

// A field that the comparison overlooked, such as one in an inlined struct, would
// never be saved.
func TestASaveCanWriteEveryFieldOfFormat1(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	for _, golden := range format1.Documents(t, enrollment.Collection) {
		var blank, whole enrollment.Enrollment
		require.NoError(t, bson.Unmarshal(golden, &whole))
		blank.ID = whole.ID

		got := saveOver(t, w, blank, blank, whole, mongodb.Nested)

		assert.Equal(t, format1.Values(t, golden), format1.Values(t, got))
	}
}

func TestASaveOfAFormat1EnrollmentChangesNothingElse(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	enrollments := w.Start().App.Enrollments
	for _, golden := range storeGolden(t, w) {
		e, err := enrollments.Get(t.Context(), idOf(golden))
		require.NoError(t, err)

		err = enrollments.UpdatePayment(t.Context(), new(e), func(r *processor.Record) { r.Charge.ProviderID = "edited" })

		require.NoError(t, err)
		want := format1.Values(t, golden)
		want["payment.provider_id"], want["version"] = `"edited"`, fmt.Sprintf(`{"$numberLong":"%d"}`, e.Version+1)
		assert.Equal(t, want, format1.Values(t, stored(t, w, enrollment.Collection, e.ID)))
	}
}

func TestFormat1EnrollmentsAreShownAndTheirKeysReplay(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	api := w.Start()
	replayed := 0
	for _, golden := range storeGolden(t, w) {
		e := testkit.OK[sekali.Enrollment](t, api.As("finance-1", "finance").Enrollment(idOf(golden)))
		assert.EqualValues(t, golden.Lookup("payment_status").StringValue(), e.PaymentStatus)
		if e.PaymentMethod.Type != "card" || e.PaymentStatus != sekali.PaymentStatusPaid {
			continue
		}
		order := testkit.CardOrder("tok_visa")
		order.IdempotencyKey, order.CourseID, order.AmountCents = &e.IdempotencyKey, e.CourseID, e.AmountCents

		reply := api.As(e.LearnerID).Enroll(order)

		assert.Equal(t, e.ID, reply.Paid(t).ID)
		assert.True(t, reply.Replayed())
		replayed++
	}
	assert.NotZero(t, replayed)
	assert.Zero(t, w.Provider.Charges())
}
