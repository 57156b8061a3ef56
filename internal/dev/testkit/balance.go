package testkit

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
	"github.com/sekali-dev/sekali/internal/idempotency"
	"github.com/sekali-dev/sekali/internal/money"
)

// Record is a stored enrollment. The kit reads documents by itself, so that the
// code under test is not its own witness.
type Record struct {
	ID        string          `bson:"_id"`
	LearnerID string          `bson:"learner_id"`
	Key       idempotency.Key `bson:"idempotency_key"`
	CourseID  string          `bson:"course_id"`
	Amount    money.Money     `bson:",inline"`
	Status    string          `bson:"payment_status"`
	Access    bool            `bson:"access"`
	Kept      bool            `bson:"kept"`
	Days      int             `bson:"access_days"`
	Until     time.Time       `bson:"access_until"`
	Parts     []struct {
		CourseID string `bson:"course_id"`
		Access   bool   `bson:"access"`
	} `bson:"parts"`
	Payment struct {
		Gateway string `bson:"gateway"`
	} `bson:"payment"`
	Movements []struct {
		Kind      sim.Kind    `bson:"kind"`
		ID        string      `bson:"id"`
		Amount    money.Money `bson:",inline"`
		Journaled bool        `bson:"journaled"`
	} `bson:"movements"`
	Refunds []storedRefund `bson:"refunds"`
	Details []storedDetail `bson:"receipt_details"`
	Flags   []bson.Raw     `bson:"flags"`
	History []storedEvent  `bson:"history"`

	VoucherCode string    `bson:"voucher_code"`
	PaidAt      time.Time `bson:"paid_at"`
}

// storedDetail has the price as OrderedCents where the provider added a fee to it,
// or took a promotion off.
type storedDetail struct {
	ID           string `bson:"id"`
	OrderedCents int64  `bson:"ordered_cents"`
}

type storedEvent struct {
	What string `bson:"what"`
}

type storedRefund struct {
	ID     string `bson:"id"`
	Manual bool   `bson:"manual"`
}

// Reference is the name that the record's provider knows it by.
func (r Record) Reference() string {
	return gateway.Payment{LearnerID: r.LearnerID, Key: r.Key}.Reference()
}

func (r Record) reserves() bool { return r.Status == "pending" || r.Kept }

// imported reports whether a movement of the kind is money that a former system took.
func (r Record) imported(kind sim.Kind) bool {
	return r.Payment.Gateway == "import" && kind == sim.Charge
}

// Records lists the stored enrollments.
func (w *World) Records() []Record { return readAll[Record](w, "enrollments") }

// Documents lists a collection as it is stored.
func (w *World) Documents(collection string) []bson.Raw { return readAll[bson.Raw](w, collection) }

func readAll[T any](w *World, collection string) (documents []T) {
	// The test's own context has ended by the time of the balance check.
	ctx := context.Background()
	cursor, err := w.DB.Collection(collection).Find(ctx, bson.M{})
	require.NoError(w.t, err)
	require.NoError(w.t, cursor.All(ctx, &documents))
	return documents
}

// sum is one movement of money, as a provider's journal and a record both show it.
type sum struct {
	provider, reference string
	kind                sim.Kind
	amount              money.Money
}

// checkBalance fails the test unless the records show exactly the money that the
// providers and the ledger moved, the ledger balances, each course and voucher
// counts exactly the seats and uses held, and each movement has its journal row.
func (w *World) checkBalance() {
	var stored []sum
	records, uses := w.Records(), map[string]int64{}
	for _, record := range records {
		w.checkAccess(record)
		stored = append(stored, w.witnessed(record)...)
		if record.VoucherCode != "" && (record.reserves() || !record.PaidAt.IsZero()) {
			uses[record.VoucherCode]++
		}
	}
	moved := append(w.journals(), w.checkLedger()...)
	assert.ElementsMatch(w.t, moved, stored, "the providers' journals with the ledger (A) and the stored movements (B) differ")
	w.checkSeats(seatsHeld(records))
	w.checkUses(uses)
	w.checkJournalRows()
}

func (w *World) journals() (sums []sum) {
	for reference, amounts := range w.Provider.Collected() {
		for _, amount := range amounts {
			sums = append(sums, sum{sandbox.Name, reference, sim.Charge, amount})
		}
	}
	for _, s := range w.simulators {
		for _, entry := range s.Shared().Journal.Entries() {
			sums = append(sums, sum{s.Name, entry.Reference, entry.Kind, money.Money{Cents: entry.Signed(), Currency: entry.Amount.Currency}})
		}
	}
	return sums
}

// witnessed lists the record's movements that a journal must show. No provider
// sees an offline payment or a manual refund, and the shipped sandbox, which also answers for the
// Provider's refunds, keeps no journal.
func (w *World) witnessed(r Record) (sums []sum) {
	for _, m := range r.Movements {
		manual := slices.Contains(r.Refunds, storedRefund{ID: m.ID, Manual: true})
		unjournalled := r.Payment.Gateway == sandbox.Name && (w.sandboxed || m.Kind != sim.Charge)
		if r.Payment.Gateway != "offline" && !manual && !unjournalled && !r.imported(m.Kind) {
			sums = append(sums, sum{r.Payment.Gateway, r.Reference(), m.Kind, m.Amount})
		}
	}
	return sums
}

// checkAccess requires that access was paid for, and that any money kept beyond
// its price is flagged for staff, or accepted by them.
func (w *World) checkAccess(r Record) {
	var kept, earned int64
	// Access that was given for a time has been earned, though it be over.
	given := r.Access || r.Status != "refunded" && r.Status != "reversed" && !r.Until.IsZero()
	for _, m := range r.Movements {
		kept += m.Amount.Cents
		adjusted := slices.Contains(r.Details, storedDetail{m.ID, r.Amount.Cents})
		if given && earned == 0 && m.Kind == sim.Charge && (m.Amount == r.Amount || adjusted) {
			earned = m.Amount.Cents
		}
	}
	if given && r.Amount.Cents > 0 {
		assert.NotZero(w.t, earned, "%s has access without its payment", r.Reference())
	}
	accepted := slices.ContainsFunc(r.History, func(e storedEvent) bool { return e.What == "access_ended" || strings.HasSuffix(e.What, "_resolved") })
	if kept > earned && !accepted {
		assert.NotEmpty(w.t, r.Flags, "%s keeps money that bought nothing, unflagged", r.Reference())
	}
}

// seatsHeld gives each purchase of a course itself, for ever, a seat. A learner who has
// none of those has one seat for all their parts and timed access.
func seatsHeld(records []Record) map[string]int64 {
	type pair struct{ learner, course string }
	own := map[pair]int64{}
	for _, r := range records {
		if at := (pair{r.LearnerID, r.CourseID}); r.Access || r.reserves() {
			own[at] += 0
			if r.Days == 0 && r.Until.IsZero() {
				own[at]++
			}
		}
		for _, part := range r.Parts {
			if part.Access || r.reserves() {
				own[pair{r.LearnerID, part.CourseID}] += 0
			}
		}
	}
	seats := map[string]int64{}
	for at, n := range own {
		seats[at.course] += max(n, 1)
	}
	return seats
}

func (w *World) checkSeats(seats map[string]int64) {
	type course struct {
		ID    string `bson:"_id"`
		Seats *int64 `bson:"seats"`
		Taken int64  `bson:"seats_taken"`
	}
	type tally struct {
		Taken map[string]int64 `bson:"taken"`
	}
	tallied := map[string]int64{}
	for _, t := range readAll[tally](w, "seat_tallies") {
		for field, n := range t.Taken {
			tallied[strings.ReplaceAll(field, "/", ".")] += n
		}
	}
	for _, c := range readAll[course](w, "courses") {
		assert.Equal(w.t, seats[c.ID], c.Taken+tallied[c.ID], "seats taken in %s", c.ID)
		if c.Seats != nil {
			assert.Zero(w.t, tallied[c.ID], "%s has a limit, and seats in the tallies", c.ID)
			assert.LessOrEqual(w.t, c.Taken, *c.Seats, "%s is oversold", c.ID)
		}
	}
}

func (w *World) checkUses(uses map[string]int64) {
	type voucher struct {
		Code string `bson:"code"`
		Uses int64  `bson:"uses"`
	}
	counted := map[string]int64{}
	for _, v := range readAll[voucher](w, "vouchers") {
		if v.Uses != 0 {
			counted[v.Code] = v.Uses
		}
	}
	assert.Equal(w.t, uses, counted, "the enrollments that hold a voucher and the vouchers' uses differ")
}
