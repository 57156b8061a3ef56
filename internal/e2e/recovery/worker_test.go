package recovery

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/midtranssim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

const (
	defaultLease = 30 * time.Second
	// backlog takes over two leases to poll at budget calls a second.
	backlog, budget = 200, 2
)

// crowdedShop sells through Midtrans with the default lease and a small budget.
type crowdedShop struct {
	*testkit.World
	t        *testing.T
	provider *testkit.Simulator
	api      *testkit.Instance
}

func newCrowdedShop(t *testing.T, options ...testkit.Option) crowdedShop {
	t.Parallel()
	s := crowdedShop{World: testkit.New(t), t: t}
	s.provider = s.Simulate("midtrans", midtranssim.New(s.Clock.Now))
	s.api = s.Start(append([]testkit.Option{
		testkit.Through(s.provider), testkit.Setting("SEKALI_MIDTRANS_CALLS_PER_SECOND", fmt.Sprint(budget)),
		testkit.Setting("SEKALI_LEASE", defaultLease.String()), testkit.Setting("SEKALI_GATEWAY_TIMEOUT", "29s"),
	}, options...)...)
	s.api.Sell(testkit.CourseID, testkit.Terms())
	return s
}

// fill makes the backlog's orders, each of whose charges meets the fault.
func (s crowdedShop) fill(fault sim.Fault) {
	s.provider.Faults.Always(func(sim.Op) sim.Fault { return fault })
	for from := 0; from < backlog; from += 50 {
		for _, reply := range testkit.Race(50, func(i int) testkit.Reply {
			return s.api.As(testkit.Learner(100 + from + i)).Enroll(testkit.QRISOrder())
		}) {
			reply.Pending(s.t)
		}
	}
	s.provider.Faults.Always(nil)
	s.provider.Webhooks()
}

func (s crowdedShop) calls() int {
	return s.provider.Faults.Calls(sim.OpLookup) + s.provider.Faults.Calls(sim.OpCharge)
}

// workFor runs the workers each second, and returns how many calls they made.
func (s crowdedShop) workFor(d time.Duration) int {
	before := s.calls()
	for range d / time.Second {
		s.api.WorkAfter(time.Second)
	}
	return s.calls() - before
}

func TestWorkerPausesForAsLongAsAProviderAsks(t *testing.T) {
	s := newCrowdedShop(t, testkit.Setting("SEKALI_MIDTRANS_CALLS_PER_SECOND", ""))
	throttled := sim.Fault{Throttle: time.Minute}
	s.fill(throttled)
	s.provider.Faults.Always(func(sim.Op) sim.Fault { return throttled })

	assert.Zero(t, s.workFor(59*time.Second))
	assert.Equal(t, 1, s.workFor(time.Minute), "one probe, and another pause")

	s.provider.Faults.Always(nil)
	assert.InDelta(t, 20*10, s.workFor(10*time.Second), 2*20, "the default budget")
}

func TestWebhookDuringAPauseIsKeptAndActedOnAfterIt(t *testing.T) {
	s := newCrowdedShop(t)
	user := s.api.As(testkit.Learner(1))
	e := user.Enroll(testkit.QRISOrder()).Pending(t)
	s.provider.Faults.Next(sim.OpLookup, sim.Fault{Throttle: 10 * time.Second})
	user.Recheck(e.ID).Refused(t, http.StatusServiceUnavailable, "unavailable")
	require.NoError(t, s.provider.Pay(s.provider.Open()[0], sim.Payment{}))
	before := s.calls()

	s.provider.Deliver(s.api, s.provider.Webhooks())
	// One that format 1 stored names no provider.
	_, err := s.DB.Collection("webhooks").UpdateOne(t.Context(), bson.M{}, bson.M{"$unset": bson.M{"provider": ""}})
	require.NoError(t, err)
	s.workFor(9 * time.Second)
	assert.Equal(t, before, s.calls())

	s.workFor(time.Second)
	assert.Equal(t, sekali.PaymentStatusPaid, user.StatusOf(t, e.ID))
}

func TestProviderThatHangsDelaysNoOtherWork(t *testing.T) {
	s := newCrowdedShop(t, testkit.Setting("SEKALI_MIDTRANS_CALLS_PER_SECOND", ""))
	s.fill(sim.Fault{DropRequest: true})
	order := testkit.Order()
	order.PaymentMethod = &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeBalance}
	buy := func(at *testkit.Instance, i int) func() {
		account := testkit.OK[sekali.Wallet](t, testkit.Read(s.api.As(testkit.Learner(i)).GetWallet(t.Context()))).Account
		testkit.Expect[any](t, testkit.Read(s.api.As("finance-1", "finance").CreditWallet(t.Context(), account,
			&sekali.CreditWalletParams{IdempotencyKey: uuid.NewString()}, sekali.CreditRequest{AmountCents: testkit.Price, Reason: "Top-up"})), http.StatusCreated)
		return func() { at.As(testkit.Learner(i)).Enroll(order) }
	}
	rehearsal, victim := s.Start(testkit.Fragile), s.Start(testkit.Fragile)
	victim.KillAt(slices.Index(rehearsal.Trace(buy(rehearsal, 1)), testkit.Committed), buy(victim, 2))

	hanging, release := make(chan struct{}, backlog), make(chan struct{})
	s.provider.Faults.Always(func(sim.Op) sim.Fault {
		return sim.Fault{DropRequest: true, Before: func() {
			select {
			case hanging <- struct{}{}:
			default:
			}
			<-release
		}}
	})
	s.Clock.Advance(defaultLease)
	stop, stopped := s.api.Serve(t)
	testkit.Await(t, hanging)
	hasAccess := func() bool {
		return testkit.OK[sekali.Access](t, testkit.Read(s.api.As(testkit.Learner(2)).GetAccess(t.Context(), testkit.CourseID, nil))).Access
	}
	require.False(t, hasAccess())

	// The dead instance's lease runs out while Midtrans's calls still hang, which
	// they do for longer than this waits.
	s.Clock.Advance(testkit.Lease)
	assert.Eventually(t, hasAccess, 25*time.Second, 20*time.Millisecond)

	stop()
	close(release)
	require.NoError(t, testkit.Await(t, stopped))
}

func TestUnknownOutcomesAndWebhooksGoBeforeRoutinePolls(t *testing.T) {
	s := newCrowdedShop(t)
	s.fill(sim.Fault{})
	s.Clock.Advance(5 * time.Minute)
	polls := s.workFor(10 * time.Second)
	assert.InDelta(t, budget*10, polls, budget)

	card, payer := s.api.As(testkit.Learner(1)), s.api.As(testkit.Learner(2))
	open := payer.Enroll(testkit.QRISOrder()).Pending(t)
	s.provider.Webhooks()
	require.NoError(t, s.provider.Pay(*open.ProviderReference, sim.Payment{}))
	s.provider.Faults.Next(sim.OpLookup, sim.Fault{ServerError: true})
	s.provider.Deliver(s.api, s.provider.Webhooks())
	s.provider.Faults.Next(sim.OpCharge, sim.Fault{LoseReply: true})
	lost := card.Enroll(testkit.CardOrder("tok_visa")).Pending(t)

	polls += s.workFor(defaultLease)

	assert.Equal(t, sekali.PaymentStatusPaid, card.StatusOf(t, lost.ID))
	assert.Equal(t, sekali.PaymentStatusPaid, payer.StatusOf(t, open.ID))
	assert.Less(t, polls, backlog/2, "most of the older work still waits")
}

func TestLearnerWhoKeepsPressingRecheckGetsTheEnrollmentAsItStands(t *testing.T) {
	s := newCrowdedShop(t)
	user, other := s.api.As(testkit.Learner(1)), s.api.As(testkit.Learner(2))
	e, others := user.Enroll(testkit.QRISOrder()).Pending(t), other.Enroll(testkit.QRISOrder()).Pending(t)
	press := func(u testkit.User, id string, times int) (calls int) {
		before := s.calls()
		for range times {
			assert.Equal(t, sekali.PaymentStatusPending, testkit.OK[sekali.Enrollment](t, u.Recheck(id)).PaymentStatus)
		}
		return s.calls() - before
	}

	assert.Equal(t, 5, press(user, e.ID, 30))
	assert.Equal(t, 1, press(other, others.ID, 1))
	assert.Equal(t, 10, press(s.api.As("support-1", "support"), e.ID, 10))
	s.Clock.Advance(5 * time.Second)
	assert.Equal(t, 1, press(user, e.ID, 10))
}
