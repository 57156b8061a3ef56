package vouchers

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/providers"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/gateway/sandbox"
)

// race spreads buyers over two instances and two courses, and requires that
// exactly the given number are stored and charged.
func (s *shop) race(buyers int, who func(i int) string, winners int, reason string) {
	s.t.Helper()
	instances, courses := []*testkit.Instance{s.api, s.Start()}, []string{testkit.CourseID, otherCourse}
	discounts := 0
	for _, reply := range testkit.Race(buyers, func(i int) testkit.Reply {
		order := halved(testkit.Order())
		order.CourseID = courses[i/2%2]
		return instances[i%2].As(who(i)).Enroll(order)
	}) {
		if reply.Status == http.StatusCreated {
			discounts++
			assert.EqualValues(s.t, half, reply.Paid(s.t).AmountCents)
		} else {
			refused(s.t, reply, reason)
		}
	}
	assert.Equal(s.t, winners, discounts)
	assert.Equal(s.t, winners, s.uses())
	assert.Equal(s.t, winners, s.Provider.Charges())
	assert.Len(s.t, s.Records(), winners)
}

// The crowd has the machine to itself, so that no request meets a time limit
// because of another test.
func TestTwoHundredBuyersGetExactlyTenDiscounts(t *testing.T) {
	s := open(t)
	s.issue(limitedTo(10))
	s.race(200, testkit.Learner, 10, "used up")
}

func TestOneOfTwoBuyersGetsASingleUse(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.issue(limitedTo(1))
	s.race(2, testkit.Learner, 1, "used up")
}

func TestLimitPerLearnerHoldsAcrossCoursesAndInstances(t *testing.T) {
	t.Parallel()
	s, request := open(t), halfOff()
	request.MaxUsesPerLearner = new(int64(2))
	s.issue(request)
	s.race(24, func(i int) string { return testkit.Learner(i % 3) }, 3*2, "as often as it allows")
}

func TestTwinIsNeverRefusedBecauseOfItsOwnUse(t *testing.T) {
	t.Parallel()
	s := open(t)
	users := []testkit.User{s.learner, s.Start().As(testkit.Learner(1))}
	requests := []sekali.VoucherRequest{limitedTo(1), oncePerLearner(), limitedTo(1), oncePerLearner()}
	for _, request := range requests {
		request.Code = nil
		order := with(testkit.Order(), s.issue(request).Code, half)
		for _, reply := range testkit.Race(8, func(i int) testkit.Reply { return users[i%2].Enroll(order) }) {
			require.Contains(t, []int{http.StatusCreated, http.StatusAccepted}, reply.Status, reply)
		}
	}
	assert.Equal(t, len(requests), s.Provider.Charges())
}

func TestUseComesBackWhenNoMoneyCame(t *testing.T) {
	t.Parallel()
	hold := func(s *shop) sekali.Enrollment {
		e := s.learner.Enroll(halved(testkit.QRISOrder())).Pending(s.t)
		refused(s.t, s.quote(s.buyer(2), code), "used up")
		return e
	}
	for name, abandon := range map[string]func(*shop){
		"declined": func(s *shop) {
			s.learner.Enroll(halved(testkit.CardOrder(sandbox.TokenDeclined))).Refused(s.t, http.StatusPaymentRequired, "payment_declined")
		},
		"cancelled": func(s *shop) { testkit.OK[sekali.Enrollment](s.t, s.learner.Cancel(hold(s).ID)) },
		"expired":   func(s *shop) { s.api.WorkAfter(hold(s).ExpiresAt.Sub(s.Clock.Now()) + time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			s, request := open(t), oncePerLearner()
			request.MaxUses = new(int64(1))
			s.issue(request)

			abandon(s)

			assert.Zero(t, s.uses())
			s.learner.Enroll(halved(testkit.Order())).Paid(t)
		})
	}
}

func TestRefundDoesNotGiveTheUseBack(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.issue(limitedTo(1))
	e := s.learner.Enroll(halved(testkit.Order())).Paid(t)

	refund := s.admin.Refund(e.ID, uuid.NewString(), sekali.RefundRequest{}).Refunded(t)

	assert.EqualValues(t, half, refund.AmountCents)
	refused(t, s.learner.Enroll(halved(testkit.Order())), "used up")
}

func TestLateMoneyRetakesItsUseOrIsDueARefund(t *testing.T) {
	t.Parallel()
	takenBy := func(i int) func(*shop) {
		return func(s *shop) { s.buyer(i).Enroll(halved(testkit.CardOrder("tok_visa"))).Paid(s.t) }
	}
	for name, c := range map[string]struct {
		request   sekali.VoucherRequest
		meanwhile func(*shop)
		flags     []string
	}{
		"a use is left":            {limitedTo(1), func(*shop) {}, nil},
		"withdrawn since":          {oncePerLearner(), func(s *shop) { s.withdraw() }, nil},
		"another buyer took it":    {limitedTo(1), takenBy(2), []string{"refund_due"}},
		"the learner bought again": {oncePerLearner(), takenBy(1), []string{"refund_due"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testkit.New(t)
			midtrans, err := providers.New("midtrans", w.Clock.Now)
			require.NoError(t, err)
			provider := w.Simulate("midtrans", midtrans)
			s := openIn(t, w, testkit.Through(provider))
			s.issue(c.request)
			e := s.learner.Enroll(halved(testkit.QRISOrder())).Pending(t)
			reference := s.Records()[0].Reference()
			testkit.OK[sekali.Enrollment](t, s.learner.Cancel(e.ID))
			c.meanwhile(s)

			require.NoError(t, provider.Pay(reference, sim.Payment{Late: true}))
			provider.Deliver(s.api, provider.Webhooks())

			e = testkit.OK[sekali.Enrollment](t, s.admin.Enrollment(e.ID))
			var flags []string
			for _, flag := range *e.Flags {
				flags = append(flags, string(flag.Reason))
			}
			assert.Equal(t, c.flags, flags)
			assert.Equal(t, c.flags == nil, e.PaymentStatus == sekali.PaymentStatusPaid, e.PaymentStatus)
			assert.Equal(t, 1, s.uses())

			s.Clock.Advance(48 * time.Hour)
			s.admin.Refund(e.ID, uuid.NewString(), sekali.RefundRequest{}).Refunded(t)
			assert.Equal(t, 1, s.uses())
		})
	}
}

func TestKilledAtAnyStepOfADeclinedPurchaseLosesNoUse(t *testing.T) {
	t.Parallel()
	stage := func(t *testing.T) (*shop, *testkit.Instance, func()) {
		t.Helper()
		s := open(t)
		s.issue(oncePerLearner())
		victim := s.Start(testkit.Fragile)
		return s, victim, func() { victim.As(testkit.Learner(1)).Enroll(halved(testkit.CardOrder(sandbox.TokenDeclined))) }
	}
	_, rehearsal, work := stage(t)
	steps := rehearsal.Trace(work)
	const useTaken = "after findAndModify vouchers"
	require.Contains(t, steps, useTaken)

	for i, step := range steps {
		// Until a commit, every step of a transaction is the same to a survivor.
		if step != useTaken && step != testkit.Committed && step != string(testkit.AfterCharge) {
			continue
		}
		t.Run(fmt.Sprint(i, " ", step), func(t *testing.T) {
			t.Parallel()
			s, victim, work := stage(t)
			victim.KillAt(i, work)

			s.api.WorkAfter(testkit.Lease)

			assert.Zero(t, s.uses())
			s.learner.Enroll(halved(testkit.Order())).Paid(t)
		})
	}
}
