package contract

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestHistorySaysWhoDidWhat(t *testing.T) {
	on(t, anyOne, func(t *testing.T, s *shop) {
		e := s.open()
		testkit.OK[sekali.Enrollment](t, s.api.As("support-1", "support").Cancel(e.ID))
		s.pay(e, sim.Payment{Late: true})
		s.notify()
		s.refund(e, everything)

		s.expect(e, refunded, price, -price)
		assert.Equal(t, []string{
			"created by learner-1",
			"awaiting_payer by provider",
			"cancel_requested by support-1",
			"cancelled by support-1",
			"paid by provider",
			"refund_requested by finance-1",
			"refund_succeeded by provider",
			"refunded by provider",
		}, s.history(e))

		require.Len(t, *s.read(e).Movements, 2)
		own := testkit.OK[sekali.Enrollment](t, s.learner.Enrollment(e.ID))
		assert.Len(t, own.Refunds, 1)
		assert.Nil(t, own.History)
		assert.Nil(t, own.Flags)
		assert.Nil(t, own.Movements)
	})
}

func TestOnlyTheRightRolesCancelRecheckAndRefund(t *testing.T) {
	const ok, created, forbidden, hidden = http.StatusOK, http.StatusCreated, http.StatusForbidden, http.StatusNotFound
	on(t, anyOne, func(t *testing.T, s *shop) {
		sold := s.buy()
		for name, c := range map[string]struct {
			user         testkit.User
			help, refund int
		}{
			"nobody":   {s.api.WithToken(""), http.StatusUnauthorized, http.StatusUnauthorized},
			"stranger": {s.api.As("learner-2"), hidden, forbidden},
			"service":  {s.api.As("service-1", "service"), hidden, forbidden},
			"owner":    {s.learner, ok, forbidden},
			"support":  {s.api.As("support-1", "support"), ok, forbidden},
			"finance":  {s.finance, forbidden, created},
			"admin":    {s.api.As("admin-1", "admin"), ok, created},
		} {
			e := s.open()
			assert.Equal(t, c.help, c.user.Recheck(e.ID).Status, name)
			assert.Equal(t, c.help, c.user.Cancel(e.ID).Status, name)
			assert.Equal(t, c.help == ok, s.read(e).PaymentStatus == cancelled, name)
			assert.Equal(t, c.refund, c.user.Refund(sold.ID, newKey(), amount(part)).Status, name)
		}
		s.expect(sold, partiallyRefunded, price, -part, -part)
	})
}
