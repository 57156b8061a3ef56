package purchases

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// cancelledAndWaiting are two orders for the last seat and the only use, one after the other.
func cancelledAndWaiting(s *shop.Shop) (cancelled, waiting sekali.Enrollment) {
	scarce(s)
	cancelled = s.Learner.Enroll(halved(s.OpenOrder())).Pending(s.T)
	cancel(s, cancelled)
	return cancelled, s.Learner.Enroll(halved(s.OpenOrder())).Pending(s.T)
}

func TestLateMoneyInAOnceCourseClosesTheOrderThatWaits(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		late, waiting := cancelledAndWaiting(s)

		pay(s, late)

		s.Expect(late, shop.Paid, half)
		assert.True(t, s.HasAccess())
		s.Expect(waiting, shop.Cancelled)
		s.RequireCleanAudit()
		// The provider is told until it listens.
		mend := silence(s, sim.OpCancel)
		s.API.Work()
		requirePayable(s, waiting)
		mend()
		s.API.WorkAfter(testkit.Lease)
		requirePayable(s)
		assert.Empty(t, append(s.Flags(late), s.Flags(waiting)...))

		told := s.Calls(sim.OpCancel)
		s.Wait()
		assert.Equal(t, told, s.Calls(sim.OpCancel))
	})
}

func TestOrderPaidBeforeItCouldBeClosedIsDueARefund(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		late, waiting := cancelledAndWaiting(s)
		pay(s, late)

		s.Pay(waiting, sim.Payment{})
		s.API.Work()

		s.Expect(waiting, shop.Cancelled, half)
		assert.Equal(t, []string{"refund_due"}, s.Flags(waiting))
		s.RequireCleanAudit()
	})
}

func TestLateMoneyInAOnceCourseThatIsPaidForIsDueARefund(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		late, waiting := cancelledAndWaiting(s)
		pay(s, waiting)

		pay(s, late)

		s.Expect(late, shop.Cancelled, half)
		assert.Equal(t, []string{"refund_due"}, s.Flags(late))
		history := *s.Read(late).History
		assert.Contains(t, *history[len(history)-1].Detail, waiting.ID)
		assert.True(t, s.Read(waiting).Access)
	})
}

func TestLateAndTimelyMoneyTogetherBuyAOnceCourseOnce(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		sellOnce(s, testkit.CourseID, shop.Seats)
		instances := []*testkit.Instance{s.API, s.Another()}
		for n := range 6 {
			learner := s.API.As(testkit.Learner(n))
			old := learner.Enroll(s.OpenOrder()).Pending(t)
			pair := []sekali.Enrollment{old, learner.Enroll(replacing(old, s.OpenOrder())).Pending(t)}
			for _, e := range pair {
				s.Pay(e, sim.Payment{Late: true})
			}
			s.Clock.Advance(4 * testkit.Lease)

			testkit.Race(2, func(i int) testkit.Reply { return instances[i].As(old.LearnerID).Recheck(pair[i].ID) })

			require.NotEqual(t, s.Read(pair[0]).Access, s.Read(pair[1]).Access)
			require.Equal(t, []string{"refund_due"}, append(s.Flags(pair[0]), s.Flags(pair[1])...))
		}
	})
}

func TestLateMoneyForAReplacedOrderEndsThePurchase(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		s.Sell(2)
		first := s.Open()
		second := s.Learner.Enroll(replacing(first, s.OpenOrder())).Pending(t)
		third := s.Learner.Enroll(replacing(second, s.OpenOrder())).Pending(t)
		unrelated := s.Open()

		pay(s, first)
		s.API.Work()

		s.Expect(first, shop.Paid, shop.Price)
		requirePayable(s, unrelated)
		conflict(t, s.Learner.Enroll(replacing(third, shop.Card())), "already_enrolled", first)
	})
}

func TestLateMoneyAfterTheSuccessorWasPaidIsFlagged(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		old := s.Open()
		s.Clock.Advance(time.Second)
		successor := s.Learner.Enroll(replacing(old, shop.Card())).Paid(t)

		pay(s, old)

		requireDuplicate(s, old, successor)
	})
}

func TestLateMoneyUsesTheSeatThatWasKeptForASuccessor(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		scarce(s)
		old := s.Learner.Enroll(halved(s.OpenOrder())).Pending(t)
		request, mend := replacing(old, halved(shop.Card())), silence(s, sim.OpCancel)
		s.Learner.Enroll(request).Unavailable(t)
		mend()
		s.API.WorkAfter(testkit.Lease)
		s.Expect(old, shop.Cancelled)

		pay(s, old)

		assert.True(t, s.HasAccess())
		conflict(t, s.Learner.Enroll(request), "already_enrolled", old)
	})
}

func TestLateMoneyThatIsRejectedClosesNothingAndKeepsItsHistory(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		scarce(s)
		sellOnce(s, testkit.CourseID, 5)
		late := s.Learner.Enroll(halved(s.OpenOrder())).Pending(t)
		cancel(s, late)
		s.API.As("learner-2").Enroll(halved(shop.Card())).Paid(t)
		waiting, before := s.Open(), s.History(late)
		s.Pay(late, sim.Payment{Late: true})
		require.NoError(t, s.Simulator.RefundInDashboard(testkit.Reference(late), shop.Part))

		s.Notify()
		s.API.Work()

		s.Expect(late, shop.Cancelled, half, -shop.Part)
		requirePayable(s, waiting)
		assert.Equal(t, append(before, "refund_succeeded by provider", "partially_refunded by provider", "refund_due by system"), s.History(late))
	})
}
