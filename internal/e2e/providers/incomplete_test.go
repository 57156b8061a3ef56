package providers

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// ailingProvider fails the reads whose path has a given part, until it is mended.
type ailingProvider struct {
	sim.Provider
	path   string
	mended atomic.Bool
}

func (p *ailingProvider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet && strings.Contains(r.URL.Path, p.path) && !p.mended.Load() {
		http.Error(w, "{}", http.StatusInternalServerError)
		return
	}
	p.Provider.ServeHTTP(w, r)
}

func failReadsOf(s *shop.Shop, path string) (mend func()) {
	p := &ailingProvider{Provider: s.Simulator.Provider, path: path}
	s.Simulator.Provider = p
	return func() { p.mended.Store(true) }
}

func TestRefundWaitsWhileTheListOfRefundsCannotBeRead(t *testing.T) {
	shop.On(t, []string{shop.Xendit, shop.Stripe}, func(t *testing.T, s *shop.Shop) {
		e, manual := s.Buy(), shop.Amount(shop.Price/2)
		manual.Manual, manual.Reason = new(true), new("Sent by bank transfer")
		s.Refund(e, manual)
		require.NoError(t, s.Simulator.RefundInDashboard(testkit.Reference(e), shop.Price/2))
		mend := failReadsOf(s, "/refunds")

		s.Finance.Refund(e.ID, testkit.NewKey(), shop.Everything).RefundPending(t)
		mend()
		s.Wait()

		s.Expect(e, shop.Refunded, shop.Price, -shop.Price/2)
	})
}

func TestForbiddenDisputesNeitherStopNorFlagARefund(t *testing.T) {
	shop.On(t, []string{shop.Xendit, shop.Stripe}, func(t *testing.T, s *shop.Shop) {
		s.Simulator.Faults.DisputesForbidden.Store(true)
		s.Simulator.Faults.SlowRefunds.Store(true)
		e := s.Buy()
		s.Finance.Refund(e.ID, testkit.NewKey(), shop.Amount(shop.Part)).RefundPending(t)
		require.NoError(t, s.Simulator.FinishRefunds(testkit.Reference(e), true))

		s.Notify()
		s.API.WorkAfter(25 * time.Hour)

		s.Expect(e, shop.PartiallyRefunded, shop.Price, -shop.Part)
		assert.Empty(t, s.Flags(e))
	})
}

func TestSnapPageIsNotCalledClosedWhileItsTransactionCannotBeRead(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		e := openPage(s, "learner-1")
		require.NoError(t, snap(s).Pick(testkit.Reference(e), "seabank_va"))
		s.Notify()
		s.API.WorkAfter(10 * time.Minute)
		paySnap(s, e, "")
		mend := failReadsOf(s, "/A1")

		s.PassDeadline(e)
		s.Expect(e, shop.Pending, shop.Price)
		assert.Equal(t, []string{"unresolved"}, s.Flags(e))

		mend()
		s.API.WorkAfter(time.Hour)
		s.Expect(e, shop.Paid, shop.Price)
	})
}
