package console

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/enrollment"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/journal"
	"github.com/sekali-dev/sekali/internal/lease"
	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/mongodb"
	"github.com/sekali-dev/sekali/internal/outbox"
	"github.com/sekali-dev/sekali/internal/payment"
	"github.com/sekali-dev/sekali/internal/reconcile"
	"github.com/sekali-dev/sekali/internal/voucher"
	"github.com/sekali-dev/sekali/internal/wallet"
)

const (
	fillCourses = 50
	fillBatch   = 5000
	// fillSpan keeps every sale within Home's days, whatever the hour.
	fillSpan = 29 * 24 * time.Hour
	// sharedCode is on one sale in ten, and each other code on one sale.
	sharedCode = "HEMAT20"
)

// filler stores a month of business as copies of real records, each with ids of its own.
type filler struct {
	t      testing.TB
	db     *mongo.Database
	random *rand.Rand
	// models has an enrollment of each status.
	models  map[payment.Status]enrollment.Enrollment
	account string
	entries int
	waiting map[string][]any

	// sample is an ordinary sale with a voucher to itself, from the middle of the month.
	sample enrollment.Enrollment
}

func newFiller(t testing.TB, db *mongo.Database, account string) *filler {
	w, api := testkit.StartSelling(t)
	api.As(testkit.Learner(1)).Enroll(testkit.Order()).Paid(t)
	api.As(testkit.Learner(2)).Enroll(testkit.QRISOrder()).Pending(t)
	cancelled := api.As(testkit.Learner(3)).Enroll(testkit.QRISOrder()).Pending(t)
	testkit.OK[sekali.Enrollment](t, api.As(testkit.Learner(3)).Cancel(cancelled.ID))
	refunded := api.As(testkit.Learner(4)).Enroll(testkit.Order()).Paid(t)
	api.As("finance-1", "finance").Refund(refunded.ID, testkit.NewKey(), sekali.RefundRequest{Manual: new(true), Reason: new("By bank")}).Refunded(t)

	f := &filler{
		t: t, db: db, account: account, random: rand.New(rand.NewPCG(1, 2)),
		models: map[payment.Status]enrollment.Enrollment{}, waiting: map[string][]any{},
	}
	for _, document := range w.Documents(enrollment.Collection) {
		var e enrollment.Enrollment
		require.NoError(t, bson.Unmarshal(document, &e))
		f.models[e.Status] = e
	}
	return f
}

func fillCourse(i int) string { return fmt.Sprintf("course-%02d", i) }

// idAt is an id as it would have been made at a time.
func idAt(at time.Time) string { return mongodb.FirstIDAt(at) + "-7" + uuid.NewString()[15:] }

func (f *filler) oneIn(n int) bool { return f.random.IntN(n) == 0 }

// fill stores count enrollments that were made evenly over the fillSpan before a time.
func (f *filler) fill(count int, until time.Time) {
	for i := range count {
		at := until.Add(-fillSpan / time.Duration(count) * time.Duration(count-i))
		e := f.sale(at, count)
		switch {
		case e.Status == payment.Paid && f.oneIn(40):
			f.backdate(&e)
		case f.oneIn(10):
			e.VoucherCode = sharedCode
		case f.oneIn(20):
			f.issueFor(&e)
			if i < count/2 && e.Status == payment.Paid {
				f.sample = e
			}
		}
		if f.oneIn(200) {
			e.Flags.Raise(payment.RefundDue, at.Add(time.Duration(f.random.Int64N(int64(until.Sub(at))))))
		}
		f.add(enrollment.Collection, e)
		if e.AtProvider() && len(e.Movements) > 0 {
			f.follow(e)
		}
	}
	f.add(voucher.Collection, voucher.Voucher{ID: idAt(until) + "/000000", Code: sharedCode, PercentOff: 20, Uses: int64(count / 10), CreatedAt: until})
	for collection := range f.waiting {
		f.flush(collection)
	}
}

// drawStatus gives 80% paid, 12% cancelled, 6% pending, 2% refunded and 0.01% reversed.
func (f *filler) drawStatus() (status, model payment.Status) {
	switch dice := f.random.IntN(10_000); {
	case dice == 0:
		return payment.Reversed, payment.Refunded
	case dice < 200:
		status = payment.Refunded
	case dice < 800:
		status = payment.Pending
	case dice < 2000:
		status = payment.Cancelled
	default:
		status = payment.Paid
	}
	return status, status
}

func (f *filler) sale(at time.Time, count int) enrollment.Enrollment {
	status, model := f.drawStatus()
	e := f.models[model]
	e.Payment = e.Clone()
	e.ID, e.Status, e.Key, e.Lease = idAt(at), status, idempotency.Key(uuid.NewString()), lease.Lease{}
	e.LearnerID = testkit.Learner(f.random.IntN(count / 3))
	// The lesser of two draws makes the first courses best sellers, and the last rare.
	e.Email, e.CourseID = e.LearnerID+"@example.com", fillCourse(min(f.random.IntN(fillCourses), f.random.IntN(fillCourses)))
	e.CreatedAt, e.ExpiresAt = at, at.Add(24*time.Hour)
	e.Charge.Reference, e.Charge.ProviderID = gateway.Payment{LearnerID: e.LearnerID, Key: e.Key}.Reference(), uuid.NewString()
	e.Charge.KnownAs = []string{e.Charge.Reference, e.Charge.ProviderID}
	if !e.PaidAt.IsZero() {
		e.PaidAt, e.Charge.PaidWith = at.Add(time.Second), e.Charge.ProviderID
	}
	for m := range e.Movements {
		e.Movements[m].At, e.Movements[m].ReceiptID = e.PaidAt, e.Charge.PaidWith
	}
	if len(e.Movements) > 0 {
		e.Movements[0].ID = e.Charge.PaidWith
	}
	return e
}

// backdate makes a sale an import from the two years before, so its id is out of the order of dates.
func (f *filler) backdate(e *enrollment.Enrollment) {
	e.Movements, e.History = nil, nil
	e.Import(uuid.NewString(), e.CreatedAt.AddDate(0, 0, -30-f.random.IntN(730)))
	e.Movements[0].Journaled, e.Backdated = true, true
}

func (f *filler) issueFor(e *enrollment.Enrollment) {
	e.VoucherCode = strings.ToUpper(uuid.NewString())
	f.add(voucher.Collection, voucher.Voucher{
		ID: idAt(e.CreatedAt) + "/000000", Code: e.VoucherCode, PercentOff: 20, MaxUses: new(int64(1)), Uses: 1, CreatedAt: e.CreatedAt,
	})
}

// follow stores what comes of a payment: its rows and its event, and for some a receipt,
// a difference or wallet entries.
func (f *filler) follow(e enrollment.Enrollment) {
	for position, m := range e.Movements {
		f.add(journal.Collection, journal.Row{
			ID: journal.RowID(e.ID, position), At: m.At, RecordedAt: m.At, Kind: string(m.Kind), MovementID: m.ID, ReceiptID: m.ReceiptID, Amount: m.Amount,
			EnrollmentID: e.ID, LearnerID: e.LearnerID, CourseID: e.CourseID, CourseTitle: e.CourseTitle, VoucherCode: e.VoucherCode,
			Method: string(e.Charge.Method.Type), Provider: e.Charge.Gateway, Reference: e.Charge.Reference,
		})
	}
	f.send(e, outbox.Message{Channel: outbox.ChannelEvent, Status: outbox.Delivered, EventType: "enrollment.paid", Body: `{"id":"` + e.ID + `"}`})
	if f.oneIn(5) {
		f.send(e, outbox.Message{Channel: outbox.ChannelWhatsApp, Status: outbox.Read, Phone: "+6281200000000", Template: "receipt", Language: "id"})
	}
	if f.oneIn(100) {
		f.differ(e)
	}
	if f.oneIn(10) {
		f.entries++
		posting := idAt(e.PaidAt)
		entry := wallet.Entry{ID: posting, Account: "business:purchases", PostingID: posting, Kind: wallet.Purchase, AmountCents: e.Amount.Cents, CreatedAt: e.PaidAt}
		f.add(wallet.EntriesCollection, entry)
		entry.ID, entry.Account, entry.AmountCents = fmt.Sprintf("%s-%012d", f.account, f.entries), f.account, -e.Amount.Cents
		f.add(wallet.EntriesCollection, entry)
	}
}

func (f *filler) send(e enrollment.Enrollment, m outbox.Message) {
	m.ID, m.EnrollmentID, m.Attempts, m.AttemptedAt, m.CreatedAt = idAt(e.PaidAt), e.ID, 1, e.PaidAt, e.PaidAt
	if f.oneIn(300) {
		m.Status, m.NeedsAttention = outbox.Failed, true
	}
	f.add(outbox.Collection, m)
}

func (f *filler) differ(e enrollment.Enrollment) {
	d := reconcile.Difference{
		ID: idAt(e.PaidAt), Key: e.ID, Provider: "midtrans", Kind: reconcile.NotAtProvider, EnrollmentID: e.ID, Reference: e.Charge.Reference,
		MovementKind: payment.KindPayment, Amount: money.Rupiah(250_000), Status: reconcile.Closed, CreatedAt: e.PaidAt,
	}
	if f.oneIn(4) {
		d.Status = reconcile.Open
	}
	f.add(reconcile.DifferencesCollection, d)
}

func (f *filler) add(collection string, document any) {
	if f.waiting[collection] = append(f.waiting[collection], document); len(f.waiting[collection]) == fillBatch {
		f.flush(collection)
	}
}

func (f *filler) flush(collection string) {
	if batch := f.waiting[collection]; len(batch) > 0 {
		_, err := f.db.Collection(collection).InsertMany(f.t.Context(), batch)
		require.NoError(f.t, err)
		f.waiting[collection] = batch[:0]
	}
}
