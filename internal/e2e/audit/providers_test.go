package audit

import (
	"fmt"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sekali-dev/sekali/internal/app"
	"github.com/sekali-dev/sekali/internal/audit"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/providers"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestSumsThatDifferAtTheProviderAreNamed(t *testing.T) {
	t.Parallel()
	for _, name := range providers.Names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testkit.New(t)
			simulated, err := providers.New(name, w.Clock.Now)
			require.NoError(t, err)
			provider := w.Simulate(name, simulated)
			s := open(t, w, testkit.Through(provider))
			server := httptest.NewServer(provider)
			t.Cleanup(server.Close)
			day := w.Clock.Now().In(time.FixedZone("WIB", 7*60*60))
			between := func(first, last time.Time) *audit.Providers {
				p, err := app.LoadAuditProviders(provider.Settings(server.URL), first, last)
				require.NoError(t, err)
				return p
			}
			thatDay := between(day, day)

			learner, unpaid := s.api.As("learner-1"), testkit.QRISOrder()
			if name == "stripe" {
				unpaid = testkit.CardOrder(sim.TokenChallenge)
			}
			bought, waiting := learner.Enroll(testkit.CardOrder("tok_visa")).Paid(t), learner.Enroll(unpaid).Pending(t)
			require.NoError(t, provider.Pay(testkit.Reference(waiting), sim.Payment{}))
			assert.Equal(t, audit.Counts{Enrollments: 2, Pending: 1, LookedUp: 2, Settling: 1}, s.requireClean(thatDay), "a worker is due for the payment")

			restore := s.keep("enrollments")
			s.plant("enrollments", id(waiting.ID), bson.M{"$set": bson.M{"lease": bson.M{}, "payment_status": "failed"}})
			lines, _ := s.audit(thatDay)
			assert.Regexp(t, fmt.Sprintf(`provider_payment enrollment="%s" provider="%s" id=\S+: expected 25000000 IDR, found nothing`, waiting.ID, name), lines)
			restore()

			// A card payment takes days to settle, and can be refunded in part only then.
			s.Clock.Advance(48 * time.Hour)
			learner.Recheck(waiting.ID)
			s.refund(bought.ID, part)
			s.api.WorkAfter(testkit.Lease)
			restore = s.keep("enrollments")
			s.plant("enrollments", id(bought.ID), bson.M{"$inc": bson.M{"movements.0.amount_cents": 100, "movements.1.amount_cents": 100}})
			lines, _ = s.audit(thatDay)
			assert.Regexp(t, `provider_payment [^:]+: expected 25000000 IDR, found 25000100 IDR`, lines)
			assert.Regexp(t, `provider_refund \S+ \S+ \S+: expected -5000000 IDR, found -4999900 IDR`, lines)
			restore()

			before, journal := s.hashes(), provider.Shared().Journal.Entries()
			provider.Faults.Always(func(op sim.Op) sim.Fault {
				assert.Equal(t, sim.OpLookup, op)
				return sim.Fault{}
			})
			assert.Equal(t, audit.Counts{Enrollments: 2, LookedUp: 2}, s.requireClean(thatDay))
			assert.Equal(t, before, s.hashes())
			assert.Equal(t, journal, provider.Shared().Journal.Entries())
			assert.Zero(t, s.requireClean(between(day.AddDate(0, 0, -9), day.AddDate(0, 0, -1))).LookedUp)
			assert.Zero(t, s.requireClean(between(day.AddDate(0, 0, 1), day.AddDate(0, 0, 9))).LookedUp)

			provider.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{ServerError: true} })
			lines, counts, err := s.tryAudit(thatDay)
			require.ErrorContains(t, err, "2 of the lookups failed")
			assert.Empty(t, lines)
			assert.Equal(t, 2, counts.Unanswered)
		})
	}
}
