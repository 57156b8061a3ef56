package providers

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/stripesim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestStripeRefusingItsDisputeListKeepsNoLearnerWaitingAndHidesNoChargeback(t *testing.T) {
	shop.On(t, []string{shop.Stripe}, func(t *testing.T, s *shop.Shop) {
		s.Simulator.Faults.DisputesForbidden.Store(true)
		e := buyOnPage(s, "card")
		assert.True(t, s.HasAccess())
		assert.Contains(t, s.Log(), "to read Charges, Disputes")
		s.API.WorkAfter(time.Hour)
		assert.Empty(t, s.Flags(e))

		requireUnlistedDisputeIsFlaggedUntilItIsRead(s, e)
	})
}

func TestStripeAccountThatCannotChargeIsNoDecline(t *testing.T) {
	shop.On(t, []string{shop.Stripe}, func(t *testing.T, s *shop.Shop) {
		account := s.Simulator.Provider.(*stripesim.Simulator)
		for fix, spoilt := range map[string]*atomic.Bool{
			"Activate the account": &account.Faults.MethodsOff, "An account in Indonesia": &account.Indonesian, "a current key": &account.Faults.KeyRevoked,
		} {
			spoilt.Store(true)
			for _, order := range []sekali.EnrollmentRequest{shop.Card(), testkit.Order()} {
				s.Learner.Enroll(order).Refused(t, http.StatusPaymentRequired, "payment_method_unavailable")
			}
			assert.Contains(t, s.Log(), fix)
			spoilt.Store(false)
		}
		assert.Equal(t, shop.Seats, s.SeatsLeft())
	})
}

func TestStripeKeyRevokedAfterALostConfirmationLeavesItUnknown(t *testing.T) {
	shop.On(t, []string{shop.Stripe}, func(t *testing.T, s *shop.Shop) {
		s.Simulator.Faults.Next(sim.OpCharge, sim.Fault{LoseReply: true})
		e := s.Learner.Enroll(shop.Card()).Pending(t)
		s.Simulator.Faults.KeyRevoked.Store(true)
		s.Wait()
		s.Expect(e, shop.Pending, shop.Price)
		require.Contains(t, s.Log(), "SEKALI_STRIPE_SECRET_KEY")

		s.Simulator.Faults.KeyRevoked.Store(false)
		s.Wait()

		s.Expect(e, shop.Paid, shop.Price)
	})
}
