package providers

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// staleProvider, while stale, answers each read as it last did, or with a 404.
type staleProvider struct {
	sim.Provider
	stale   atomic.Bool
	answers sync.Map
}

func (p *staleProvider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := httptest.NewRecorder()
	if r.Method != http.MethodGet || !p.stale.Load() {
		p.Provider.ServeHTTP(reply, r)
		p.answers.Store(r.Method+r.URL.String(), reply)
	} else if last, ok := p.answers.Load(r.Method + r.URL.String()); ok {
		reply = last.(*httptest.ResponseRecorder)
	} else {
		http.Error(reply, `{"status_code":"404"}`, http.StatusNotFound)
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}

func TestAnnouncedMoneyThatNoLookupConfirmsIsFlaggedInAnyState(t *testing.T) {
	pay := func(how sim.Payment) func(*shop.Shop, sekali.Enrollment) {
		return func(s *shop.Shop, e sekali.Enrollment) { s.Pay(e, how) }
	}
	for name, c := range map[string]struct {
		providers []string
		prepare   func(*shop.Shop) sekali.Enrollment
		move      func(*shop.Shop, sekali.Enrollment)
	}{
		"a payment that is awaited": {shop.All, (*shop.Shop).Open, pay(sim.Payment{})},
		"a payment after the deadline": {shop.Indonesian, func(s *shop.Shop) sekali.Enrollment {
			e := s.Open()
			s.PassDeadline(e)
			s.Expect(e, shop.Expired)
			return e
		}, pay(sim.Payment{Late: true})},
		"a second payment": {shop.Indonesian, func(s *shop.Shop) sekali.Enrollment {
			e := s.Open()
			s.Pay(e, sim.Payment{})
			s.Notify()
			return e
		}, pay(sim.Payment{Again: true})},
		"a refund": {shop.All, (*shop.Shop).Buy, func(s *shop.Shop, e sekali.Enrollment) {
			require.NoError(s.T, s.Simulator.RefundInDashboard(testkit.Reference(e), shop.Part))
		}},
		"a card's void": {shop.OnlyMidtrans, func(s *shop.Shop) sekali.Enrollment { return s.Learner.Enroll(shop.Card()).Paid(s.T) }, func(s *shop.Shop, e sekali.Enrollment) {
			require.NoError(s.T, s.Simulator.RefundInDashboard(testkit.Reference(e), shop.Price))
		}},
		"a dispute won": {[]string{shop.Xendit, shop.Stripe}, func(s *shop.Shop) sekali.Enrollment {
			e := s.Buy()
			require.NoError(s.T, s.Simulator.Reverse(testkit.Reference(e)))
			return e
		}, func(s *shop.Shop, e sekali.Enrollment) {
			require.NoError(s.T, s.Simulator.Provider.(*staleProvider).Provider.(interface{ WinDispute(string) error }).WinDispute(testkit.Reference(e)))
		}},
		"a chargeback": {shop.Reversing, (*shop.Shop).Buy, func(s *shop.Shop, e sekali.Enrollment) {
			require.NoError(s.T, s.Simulator.Reverse(testkit.Reference(e)))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			shop.On(t, c.providers, func(t *testing.T, s *shop.Shop) {
				provider := &staleProvider{Provider: s.Simulator.Provider}
				s.Simulator.Provider = provider
				e := c.prepare(s)
				before := len(*testkit.OK[sekali.Enrollment](t, s.API.As("support-1", "support").Recheck(e.ID)).Movements)
				s.Simulator.Webhooks()
				provider.stale.Store(true)
				c.move(s, e)

				s.Notify()
				assert.Empty(t, s.Flags(e), "a status may lag")
				s.Wait()
				s.Wait()
				assert.Equal(t, []string{"unresolved"}, s.Flags(e))
				s.API.WorkAfter(3 * time.Hour)
				assert.Equal(t, []string{"unresolved"}, s.Flags(e), "the deadline does not clear it")
				require.Len(t, *s.Read(e).Movements, before)

				provider.stale.Store(false)
				s.API.WorkAfter(2 * time.Hour)
				assert.Len(t, *s.Read(e).Movements, before+1)
				assert.NotContains(t, s.Flags(e), "unresolved")
			})
		})
	}
}

func TestFailedEnrollmentWhoseMoneyIsInDoubtDoesNotAskForANewKey(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		provider, order := &staleProvider{Provider: s.Simulator.Provider}, s.OpenOrder()
		s.Simulator.Provider = provider
		e := s.Learner.Enroll(order).Pending(t)
		require.NoError(t, s.Simulator.Deny(testkit.Reference(e)))
		s.Notify()
		provider.stale.Store(true)
		s.Pay(e, sim.Payment{Late: true})
		s.Notify()
		s.API.WorkAfter(time.Hour)

		s.Learner.Enroll(order).Refused(t, http.StatusServiceUnavailable, "unavailable")

		provider.stale.Store(false)
		s.API.WorkAfter(2 * time.Hour)
		s.Learner.Enroll(order).Paid(t)
	})
}
