package support

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestHistorySaysWhoDidWhat(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		testkit.OK[sekali.Enrollment](t, s.API.As("support-1", "support").Cancel(e.ID))
		s.Pay(e, sim.Payment{Late: true})
		s.Notify()
		s.Refund(e, shop.Everything)

		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
		assert.Equal(t, []string{
			"created by learner-1",
			"awaiting_payer by provider",
			"cancel_requested by support-1",
			"cancelled by support-1",
			"paid by provider",
			"refund_requested by finance-1",
			"refund_succeeded by provider",
			"refunded by provider",
		}, s.History(e))

		require.Len(t, *s.Read(e).Movements, 2)
		own := testkit.OK[sekali.Enrollment](t, s.Learner.Enrollment(e.ID))
		assert.Len(t, own.Refunds, 1)
		assert.Nil(t, own.History)
		assert.Nil(t, own.Flags)
		assert.Nil(t, own.Movements)
	})
}

func TestOnlyTheRightRolesCancelRecheckAndRefund(t *testing.T) {
	const ok, created, forbidden, hidden = http.StatusOK, http.StatusCreated, http.StatusForbidden, http.StatusNotFound
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		sold := s.Buy()
		for name, c := range map[string]struct {
			user         testkit.User
			help, refund int
		}{
			"nobody":   {s.API.WithToken(""), http.StatusUnauthorized, http.StatusUnauthorized},
			"stranger": {s.API.As("learner-2"), hidden, forbidden},
			"service":  {s.API.As("service-1", "service"), hidden, forbidden},
			"owner":    {s.Learner, ok, forbidden},
			"support":  {s.API.As("support-1", "support"), ok, forbidden},
			"finance":  {s.Finance, forbidden, created},
			"admin":    {s.API.As("admin-1", "admin"), ok, created},
		} {
			e := s.Open()
			assert.Equal(t, c.help, c.user.Recheck(e.ID).Status, name)
			assert.Equal(t, c.help, c.user.Cancel(e.ID).Status, name)
			assert.Equal(t, c.help == ok, s.Read(e).PaymentStatus == shop.Cancelled, name)
			assert.Equal(t, c.refund, c.user.Refund(sold.ID, testkit.NewKey(), shop.Amount(shop.Part)).Status, name)
			testkit.OK[sekali.Enrollment](t, s.Learner.Cancel(e.ID))
		}
		s.Expect(sold, shop.PartiallyRefunded, shop.Price, -shop.Part, -shop.Part)
	})
}
