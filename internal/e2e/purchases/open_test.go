package purchases

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// rush sends one learner's orders at once, over two instances, and counts those opened.
func rush(s *shop.Shop, n int, request func(i int) order, options ...testkit.Option) (opened []string) {
	instances := []*testkit.Instance{s.Another(options...), s.Another(options...)}
	var named []string
	for _, reply := range testkit.Race(n, func(i int) testkit.Reply { return instances[i%2].As("learner-1").Enroll(request(i)) }) {
		if reply.Status == http.StatusAccepted {
			opened = append(opened, reply.Pending(s.T).ID)
		} else {
			named = append(named, *reply.Refused(s.T, http.StatusConflict, "too_many_open_orders").EnrollmentID)
		}
	}
	require.Subset(s.T, opened, named)
	return opened
}

func TestOneLearnerHoldsThreeSeatsUnpaid(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		opened := rush(s, 24, func(int) order { return testkit.VirtualAccountOrder() })
		require.Len(t, opened, 3)
		assert.Equal(t, shop.Seats-3, s.SeatsLeft())
		request := s.OpenOrder()
		assert.Equal(t, sekali.RetrySameKey, s.Learner.Enroll(request).Refused(t, http.StatusConflict, "too_many_open_orders").Retry)
		s.API.As("learner-2").Enroll(s.OpenOrder()).Pending(t)

		successor := s.Learner.Enroll(replacing(sekali.Enrollment{ID: opened[0]}, s.OpenOrder())).Pending(t)
		cancel(s, successor)

		assert.False(t, s.Learner.Enroll(request).Replayed(), "the key was unspent")
		s.Learner.Enroll(request).Pending(t)
	})
}

func TestOneLearnerHoldsThreeUsesOfAVoucherAcrossCourses(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		issue(s, code, 50)
		for i := range 3 {
			s.API.Sell(fmt.Sprint("course-", i), testkit.Terms())
		}

		opened := rush(s, 24, func(i int) order {
			o := halved(s.OpenOrder())
			o.CourseID = fmt.Sprint("course-", i%3)
			return o
		})

		assert.Len(t, opened, 3)
		assert.Equal(t, 3, uses(s, code))
	})
}

func TestLimitIsASettingAndOnlyForWhatCanRunOut(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		open := func(int) order { return s.OpenOrder() }
		assert.Len(t, rush(s, 4, open, testkit.Setting("SEKALI_MAX_OPEN_ORDERS", "1")), 1)
		assert.Len(t, rush(s, 5, open, testkit.Setting("SEKALI_MAX_OPEN_ORDERS", "0")), 5)
		s.API.Sell(testkit.CourseID, testkit.Terms())
		assert.Len(t, rush(s, 5, open), 5)

		_, err := s.TryStart(testkit.Setting("SEKALI_MAX_OPEN_ORDERS", "-1"))
		assert.ErrorContains(t, err, "SEKALI_MAX_OPEN_ORDERS")
	})
}

func TestChargesInFlightDoNotCount(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		mend := silence(s, sim.OpCharge)
		assert.Len(t, rush(s, 6, func(int) order { return shop.Card() }), 6)
		mend()
		assert.Len(t, rush(s, 6, func(int) order { return s.OpenOrder() }), 3)

		s.Learner.Enroll(shop.Card()).Paid(t)
		assert.Nil(t, s.Learner.Enroll(testkit.CardOrder(sim.TokenChallenge)).Pending(t).NextAction, "a fourth order would wait for the payer")
		byBalance := testkit.Order()
		byBalance.PaymentMethod = &sekali.PaymentMethod{Type: sekali.PaymentMethodTypeBalance}
		s.Learner.Enroll(byBalance).Refused(t, http.StatusPaymentRequired, "insufficient_funds")
	})
}

func TestCardsThatAllAskForThePayerAreCutBackToTheLimit(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		const cards = 8
		arrived, all := make(chan struct{}, cards), make(chan struct{})
		for range cards {
			s.Simulator.Faults.Next(sim.OpCharge, sim.Fault{Before: func() {
				arrived <- struct{}{}
				<-all
			}})
		}
		go func() {
			defer close(all)
			for range cards {
				select {
				case <-arrived:
				case <-t.Context().Done():
				}
			}
		}()
		challenged := func(int) order { return testkit.CardOrder(sim.TokenChallenge) }
		require.Len(t, rush(s, cards, challenged), cards)

		s.Wait()

		assert.Len(t, s.Simulator.Open(), 3)
		assert.Equal(t, shop.Seats-3, s.SeatsLeft())
		s.Learner.Enroll(challenged(0)).Refused(t, http.StatusConflict, "too_many_open_orders")
	})
}
