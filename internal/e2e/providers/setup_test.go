package providers

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// counted reads one series of an instance's metrics.
func counted(t *testing.T, api *testkit.Instance, series string) int {
	t.Helper()
	reply := httptest.NewRecorder()
	api.App.Metrics.Handler().ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	found := regexp.MustCompile(regexp.QuoteMeta(series) + ` (\d+)`).FindStringSubmatch(reply.Body.String())
	require.NotNil(t, found, series)
	count, err := strconv.Atoi(found[1])
	require.NoError(t, err)
	return count
}

var setupError = regexp.MustCompile(`"level":"ERROR","msg":"the provider refuses the account's set-up".*"fix":"[^"]`)

// setupFaults is how many were counted, each of which must be logged with its fix.
func setupFaults(s *shop.Shop) int {
	s.T.Helper()
	count := counted(s.T, s.API, `sekali_provider_setup_faults_total{provider="`+s.Simulator.Name+`"}`)
	require.Len(s.T, setupError.FindAllString(s.Log(), -1), count)
	return count
}

func TestSetUpFaultOnAFirstSendIsNoDecline(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		s.Learner.Enroll(testkit.CardOrder(sim.TokenDeclined)).Refused(t, http.StatusPaymentRequired, "payment_declined")
		faults := 0
		for _, fault := range []*atomic.Bool{&s.Simulator.Faults.MethodsOff, &s.Simulator.Faults.KeyRevoked} {
			for _, order := range []sekali.EnrollmentRequest{shop.Card(), testkit.Order()} {
				fault.Store(true)
				problem := s.Learner.Enroll(order).Refused(t, http.StatusPaymentRequired, "payment_method_unavailable")
				assert.Equal(t, sekali.RetryNewKey, problem.Retry)
				faults++
				assert.Equal(t, faults, setupFaults(s))

				fault.Store(false)
				s.Learner.Enroll(order).Refused(t, http.StatusPaymentRequired, "payment_method_unavailable")
			}
		}

		s.Wait()
		assert.Equal(t, shop.Seats, s.SeatsLeft())
		assert.Empty(t, s.Simulator.Open())
		for name, secret := range s.Simulator.Settings("") {
			if strings.HasSuffix(name, "_KEY") {
				assert.NotContains(t, s.Log(), secret)
			}
		}
		s.Learner.Enroll(shop.Card()).Paid(t)
	})
}

func TestRevokedKeyLeavesALostChargeUnknown(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		s.Simulator.Faults.Next(sim.OpCharge, sim.Fault{LoseReply: true})
		order := shop.Card()
		e := s.Learner.Enroll(order).Pending(t)
		s.Simulator.Faults.KeyRevoked.Store(true)

		s.Wait()
		s.Learner.Enroll(order).Pending(t)
		assert.Positive(t, setupFaults(s))

		s.Simulator.Faults.KeyRevoked.Store(false)
		s.Wait()
		s.Expect(e, shop.Paid, shop.Price)
	})
}

func TestSetUpFaultOnAResendLeavesTheOutcomeUnknown(t *testing.T) {
	shop.On(t, shop.Deduplicating, func(t *testing.T, s *shop.Shop) {
		s.Simulator.Faults.Next(sim.OpCharge, sim.Fault{DropRequest: true})
		e := s.Learner.Enroll(testkit.Order()).Pending(t)
		s.Simulator.Faults.MethodsOff.Store(true)

		s.Wait()

		s.Expect(e, shop.Pending)
		assert.Positive(t, setupFaults(s))
	})
}

func TestRevokedKeyEndsNoCancellation(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		open := s.API.As("learner-2").Enroll(s.OpenOrder()).Pending(t)

		s.Simulator.Faults.Next(sim.OpCancel, revoking(s))
		s.API.As("learner-2").Cancel(open.ID)
		s.Expect(open, shop.Pending)
		assert.Equal(t, 1, setupFaults(s))

		s.Simulator.Faults.KeyRevoked.Store(false)
		s.Wait()
		s.Expect(open, shop.Cancelled)
	})
}

// revoking has the key revoked just as a call arrives.
func revoking(s *shop.Shop) sim.Fault {
	return sim.Fault{Before: func() { s.Simulator.Faults.KeyRevoked.Store(true) }}
}

func TestRevokedKeyEndsNoRefundThatCanBeSentAgain(t *testing.T) {
	shop.On(t, shop.Deduplicating, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		s.Simulator.Faults.Next(sim.OpRefund, revoking(s))
		s.Finance.Refund(e.ID, testkit.NewKey(), shop.Everything).RefundPending(t)
		assert.Equal(t, 1, setupFaults(s))

		s.Simulator.Faults.KeyRevoked.Store(false)
		s.Wait()
		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
	})
}
