package providers

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// rewrite turns every stored document of a collection into what format 1 would have left.
func rewrite(s *shop.Shop, collection string, update bson.M) {
	s.T.Helper()
	result, err := s.DB.Collection(collection).UpdateMany(s.T.Context(), bson.M{}, update)
	require.NoError(s.T, err)
	require.NotZero(s.T, result.ModifiedCount)
}

func TestFormat1PaymentHasNoChannelAndIsStillRefunded(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		rewrite(s, "enrollments", bson.M{"$unset": bson.M{"receipt_details": ""}})
		assert.Nil(t, s.Read(e).Channel)

		s.Refund(e, shop.Everything)

		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
	})
}

func TestPagePaidByVirtualAccountIsRefundedByHandInAnyFormat(t *testing.T) {
	shop.On(t, shop.Indonesian, func(t *testing.T, s *shop.Shop) {
		e := openPage(s, "learner-1")
		s.Pay(e, sim.Payment{Channel: "bca_va"})
		s.Notify()
		for range 2 {
			problem := s.Finance.Refund(e.ID, testkit.NewKey(), shop.Everything).Refused(t, http.StatusUnprocessableEntity, "refund_not_supported")
			assert.Contains(t, problem.Detail, "manual")
			rewrite(s, "enrollments", bson.M{"$unset": bson.M{"receipt_details": ""}})
		}
		assert.Empty(t, s.Read(e).Refunds)
		assert.Zero(t, s.Calls(sim.OpRefund))
	})
}

func TestFormat1WebhookAndPollAreStillWorked(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		bought := s.Buy()
		require.NoError(t, s.Simulator.RefundInDashboard(testkit.Reference(bought), shop.Part))
		s.Simulator.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{DropRequest: true} })
		s.Notify()
		s.Simulator.Faults.Always(nil)
		waiting := s.API.As("learner-2").Enroll(s.OpenOrder()).Pending(t)
		s.Pay(waiting, sim.Payment{})
		rewrite(s, "webhooks", bson.M{"$unset": bson.M{"provider": "", "notice.announces": "", "notice.signed_cents": ""}})
		rewrite(s, "enrollments", bson.M{"$unset": bson.M{"lease.routine": ""}})

		s.Wait()

		s.Expect(bought, shop.PartiallyRefunded, shop.Price, -shop.Part)
		s.Expect(waiting, shop.Paid, shop.Price)
	})
}

func TestFeeThatFormat1TookForAMismatchIsAcceptedOnARecheck(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		e := openPage(s, "learner-1")
		s.Pay(e, sim.Payment{FeeCents: shop.Part})
		s.Notify()
		rewrite(s, "enrollments", bson.M{
			"$set":   bson.M{"payment_status": "pending", "access": false, "flags": bson.A{bson.M{"reason": "amount_mismatch", "at": s.Clock.Now()}}},
			"$unset": bson.M{"receipt_details": "", "payment.paid_with": "", "paid_at": ""},
		})
		require.False(t, s.HasAccess())

		testkit.OK[any](t, s.Learner.Recheck(e.ID))

		s.Expect(e, shop.Paid, shop.Price+shop.Part)
		assert.True(t, s.HasAccess())
		assert.Empty(t, s.Flags(e))
	})
}
