// Package shop runs Sekali with a real adapter against its provider's simulator.
// A test is judged by the simulator's journal: once through Expect, and again by
// testkit's balance check.
//
// Subtests are named for their provider, so -run '/stripe' runs one adapter.
package shop

import (
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/golang-jwt/jwt/v5"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/audit"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/midtranssim"
	"github.com/sekali-dev/sekali/internal/dev/sim/providers"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

const (
	Midtrans, Xendit, Stripe = "midtrans", "xendit", "stripe"

	Price int64 = testkit.Price
	Part        = Price / 5
	// Seats is what the course has, unless a test says otherwise.
	Seats = 50
)

// Which providers can do what. A test runs on each one that can.
var (
	All = providers.Names
	// Indonesian providers take QRIS, virtual accounts and e-wallets.
	Indonesian = []string{Midtrans, Xendit}
	// Deduplicating providers make it safe to send a charge or a refund again.
	Deduplicating = []string{Midtrans, Stripe}
	// Reversing providers report reversals and chargebacks with the payment.
	Reversing = []string{Midtrans, Xendit, Stripe}
	// FailingRefunds providers can report that a pending refund failed.
	FailingRefunds = []string{Xendit, Stripe}
	// AnyOne is for rules in which the adapter plays no part.
	AnyOne = []string{Midtrans}
	// OnlyMidtrans is for what is peculiar to Midtrans.
	OnlyMidtrans = []string{Midtrans}
)

// Shop is one instance that sells one course through one provider.
type Shop struct {
	*testkit.World
	T                *testing.T
	Simulator        *testkit.Simulator
	API              *testkit.Instance
	Learner, Finance testkit.User
}

// On runs the test once for each of the providers, in a World of its own.
func On(t *testing.T, names []string, test func(*testing.T, *Shop)) {
	t.Helper()
	t.Parallel()
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &Shop{World: testkit.New(t), T: t}
			s.Simulator = s.AddSimulator(name)
			s.API = s.Another()
			s.Learner, s.Finance = s.API.As("learner-1"), s.API.As("finance-1", "finance")
			s.Sell(Seats)
			test(t, s)
		})
	}
}

// AddSimulator adds the named provider's simulator to the World.
func (s *Shop) AddSimulator(name string) *testkit.Simulator {
	provider, err := providers.New(name, s.Clock.Now)
	require.NoError(s.T, err)
	return s.Simulate(name, provider)
}

// Another starts one more instance with the same provider.
func (s *Shop) Another(options ...testkit.Option) *testkit.Instance {
	return s.Start(append(options, testkit.Through(s.Simulator))...)
}

// Sell sets how many seats the course has.
func (s *Shop) Sell(seats int64) { s.API.Sell(testkit.CourseID, testkit.TermsWithSeats(seats)) }

// Card is an order by a card that pays at once.
func Card() sekali.EnrollmentRequest { return testkit.CardOrder("tok_visa") }

// OpenOrder is an order that waits for its payer, as the provider's buyers most
// often make one.
func (s *Shop) OpenOrder() sekali.EnrollmentRequest {
	if s.Simulator.Name == Stripe {
		return testkit.CardOrder(sim.TokenChallenge)
	}
	return testkit.QRISOrder()
}

// Open enrolls the learner, who has yet to pay.
func (s *Shop) Open() sekali.Enrollment {
	s.T.Helper()
	return s.Learner.Enroll(s.OpenOrder()).Pending(s.T)
}

// Buy enrolls the learner by card, and lets the days pass in which a card payment
// settles. Its webhooks are lost.
func (s *Shop) Buy() sekali.Enrollment {
	s.T.Helper()
	e := s.Learner.Enroll(Card()).Paid(s.T)
	s.Clock.Advance(48 * time.Hour)
	s.Simulator.Webhooks()
	return e
}

// Pay has the payer act at the provider, which queues its webhooks.
func (s *Shop) Pay(e sekali.Enrollment, how sim.Payment) {
	s.T.Helper()
	require.NoError(s.T, s.Simulator.Pay(testkit.Reference(e), how))
}

// Notify delivers the provider's queued webhooks, once each and in order.
func (s *Shop) Notify() {
	s.T.Helper()
	s.Simulator.Deliver(s.API, s.Simulator.Webhooks())
}

// Wait gives the worker a few leases, which is longer than any provider's lists lag.
func (s *Shop) Wait() {
	s.T.Helper()
	for range 4 {
		s.API.WorkAfter(testkit.Lease)
	}
}

// PassDeadline has the worker look when the payer's time is well over.
func (s *Shop) PassDeadline(e sekali.Enrollment) {
	s.T.Helper()
	s.API.WorkAfter(s.PastDeadline(e))
}

// Read returns the enrollment as staff see it now.
func (s *Shop) Read(e sekali.Enrollment) sekali.Enrollment {
	s.T.Helper()
	return testkit.OK[sekali.Enrollment](s.T, s.Finance.Enrollment(e.ID))
}

// Expect requires the enrollment's status, and the sums in the provider's journal.
func (s *Shop) Expect(e sekali.Enrollment, status sekali.PaymentStatus, moved ...int64) {
	s.T.Helper()
	require.Equal(s.T, moved, s.Simulator.Moved(testkit.Reference(e)), "the provider's journal")
	require.Equal(s.T, status, s.Read(e).PaymentStatus)
}

// Flags lists the reasons why the enrollment needs a person.
func (s *Shop) Flags(e sekali.Enrollment) (reasons []string) {
	s.T.Helper()
	for _, flag := range *s.Read(e).Flags {
		reasons = append(reasons, string(flag.Reason))
	}
	return reasons
}

// History lists the enrollment's events, each as "what by whom".
func (s *Shop) History(e sekali.Enrollment) (events []string) {
	s.T.Helper()
	for _, event := range *s.Read(e).History {
		events = append(events, event.What+" by "+event.By)
	}
	return events
}

// HasAccess says whether the learner may open the course.
func (s *Shop) HasAccess() bool {
	s.T.Helper()
	return s.Learner.HasAccess(s.T)
}

// SeatsLeft is what the catalogue shows for the course.
func (s *Shop) SeatsLeft() int {
	s.T.Helper()
	return s.API.SeatsLeft(s.T)
}

// Calls counts the calls of one kind that reached the provider.
func (s *Shop) Calls(op sim.Op) int { return s.Simulator.Faults.Calls(op) }

// The statuses, by shorter names.
const (
	Pending           = sekali.PaymentStatusPending
	Paid              = sekali.PaymentStatusPaid
	Failed            = sekali.PaymentStatusFailed
	Expired           = sekali.PaymentStatusExpired
	Cancelled         = sekali.PaymentStatusCancelled
	PartiallyRefunded = sekali.PaymentStatusPartiallyRefunded
	Refunded          = sekali.PaymentStatusRefunded
	Reversed          = sekali.PaymentStatusReversed
)

// Everything asks for all that is left.
var Everything = sekali.RefundRequest{}

// Amount asks for a refund of that sum.
func Amount(cents int64) sekali.RefundRequest { return sekali.RefundRequest{AmountCents: &cents} }

// Refund has finance make a refund that succeeds at once.
func (s *Shop) Refund(e sekali.Enrollment, request sekali.RefundRequest) sekali.Refund {
	s.T.Helper()
	return s.Finance.Refund(e.ID, testkit.NewKey(), request).Refunded(s.T)
}

// TimesPaid counts the events in which the enrollment became paid.
func (s *Shop) TimesPaid(e sekali.Enrollment) int {
	s.T.Helper()
	return len(slices.DeleteFunc(s.History(e), func(event string) bool { return !strings.HasPrefix(event, "paid by") }))
}

// RequireCleanAudit requires that the audit finds no discrepancy.
func (s *Shop) RequireCleanAudit() {
	s.T.Helper()
	// The audit has its own connection: unlike an instance, it may scan collections.
	db, err := mongodb.Connect(s.T.Context(), s.Settings()["SEKALI_MONGODB_URI"], s.DB.Name())
	require.NoError(s.T, err)
	defer db.Close()
	var found []string
	_, err = audit.Run(s.T.Context(), audit.Config{
		DB: db, Schema: app.Schema, Now: s.Clock.Now, Progress: io.Discard,
		Found: func(d audit.Discrepancy) { found = append(found, d.String()) },
	})
	require.NoError(s.T, err)
	require.Empty(s.T, found)
}

// SignedInWithEmail returns a learner whose token has an email claim.
func (s *Shop) SignedInWithEmail(id, email string) testkit.User {
	bearer, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
		"sub": id, "email": email, "iss": testkit.Tokens.Issuer, "aud": testkit.Tokens.Audience, "exp": s.Clock.Now().Add(time.Hour).Unix(),
	}).SignedString([]byte(testkit.Tokens.Secret))
	require.NoError(s.T, err)
	return s.API.WithToken(bearer)
}

// Deliver sends these webhooks, whatever the provider has queued.
func (s *Shop) Deliver(webhooks ...sim.Webhook) {
	s.T.Helper()
	s.Simulator.Deliver(s.API, webhooks)
}

// MidtransSignedFor is a genuine notification about e with the given status code, whose
// unsigned fields somebody has replaced with those of another.
func MidtransSignedFor(t *testing.T, e sekali.Enrollment, code string, rupiah int64, unsigned sim.Webhook) sim.Webhook {
	var body map[string]any
	require.NoError(t, json.Unmarshal(unsigned.Body, &body))
	gross := fmt.Sprint(rupiah, ".00")
	body["order_id"], body["status_code"], body["gross_amount"] = testkit.Reference(e), code, gross
	body["signature_key"] = fmt.Sprintf("%x", sha512.Sum512([]byte(testkit.Reference(e)+code+gross+midtranssim.ServerKey)))
	edited, err := json.Marshal(body)
	require.NoError(t, err)
	return sim.Webhook{Body: edited}
}
