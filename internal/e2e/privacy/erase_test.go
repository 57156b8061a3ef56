package privacy

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

var stripe = []string{shop.Stripe}

func idIn(t *testing.T, reply testkit.Reply) string {
	var body struct{ ID string }
	require.NoError(t, json.Unmarshal(reply.Body, &body))
	return body.ID
}

func (s *school) summary() string {
	now := s.Clock.Now()
	path := "/api/reports/summary?from=" + now.AddDate(0, 0, -3).Format(time.DateOnly) + "&to=" + now.AddDate(0, 0, 1).Format(time.DateOnly)
	reply := s.Finance.Send(http.MethodGet, path, "")
	require.Equal(s.T, http.StatusOK, reply.Status, reply)
	return string(reply.Body)
}

func TestAnErasureLeavesNothingAnywhereAndEveryKeyStillReplays(t *testing.T) {
	t.Parallel()
	for _, cache := range []string{idempotency.StoreCollection, "Redis"} {
		t.Run(cache, func(t *testing.T) {
			on(t, stripe, func(t *testing.T, s *school) {
				if cache == "Redis" {
					s.cacheInRedis()
				}
				requests := s.live(leaver)
				s.live(stayer)
				// What is searched for was there to be found.
				require.Subset(t, s.holders(leaver.email), []string{"enrollments", "outbox", cache})
				require.Subset(t, s.holders(leaver.digits), []string{"enrollments", "outbox", cache})
				require.Subset(t, s.holders(leaver.words), []string{"differences", "enrollments", "journal", "ledger_entries", "ledger_postings", "outbox", cache})
				books, others, charges := s.summary(), s.export(stayer), s.Calls(sim.OpCharge)

				erasure := s.erase(leaver)

				s.requireGone(leaver)
				assert.Equal(t, "Asked on 2026-12-01 by [erased] [erased]", erasure.Reason)
				assert.Equal(t, books, s.summary())
				after := s.export(stayer)
				after.ExportedAt = others.ExportedAt
				assert.Equal(t, others, after)
				assert.True(t, s.as(leaver).HasAccess(t))

				billed := len(s.whatsApp.Billed())
				for _, r := range requests {
					again := r.again()
					assert.True(t, again.Replayed(), r.what)
					assert.Equal(t, r.first.Status, again.Status, "%s: %s", r.what, again)
					assert.Equal(t, idIn(t, r.first), idIn(t, again), r.what)
				}
				s.Wait()
				s.requireGone(leaver)
				assert.Equal(t, []int{charges, billed}, []int{s.Calls(sim.OpCharge), len(s.whatsApp.Billed())})
			})
		})
	}
}

func TestAnErasureIsOneIntent(t *testing.T) {
	on(t, stripe, func(t *testing.T, s *school) {
		s.live(leaver)
		key, instances := testkit.NewKey(), []*testkit.Instance{s.API, s.Another(s.options...)}

		for _, twin := range testkit.Race(6, func(i int) testkit.Reply { return erase(instances[i%2], leaver, key) }) {
			if twin.Status != http.StatusOK {
				twin.Refused(t, http.StatusConflict, "request_in_progress")
			}
		}

		s.requireGone(leaver)
		require.Len(t, s.export(leaver).Erasures, 1)
		erase(s.API, stayer, key).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")

		// A learner who comes back is not erased by a late retry, even once its response is forgotten.
		s.as(leaver).Enroll(shop.Card()).Paid(t)
		s.Clock.Advance(25 * time.Hour)
		assert.True(t, erase(s.API, leaver, key).Replayed())
		assert.Equal(t, []string{leaver.email}, s.export(leaver).Emails)
	})
}

func TestAnErasureNeedsAKeyAndAReason(t *testing.T) {
	on(t, shop.AnyOne, func(t *testing.T, s *school) {
		s.as(leaver).Enroll(shop.Card()).Paid(t)

		for _, body := range []string{`{}`, `{"reason": " "}`} {
			post(s.admin(), leaver.path("erase"), testkit.NewKey(), body).Invalid(t, "reason")
		}
		assert.Equal(t, http.StatusBadRequest, erase(s.API, leaver, "").Status)
		post(s.as(leaver), leaver.path("erase"), testkit.NewKey(), `{"reason": "Mine"}`).Refused(t, http.StatusForbidden, "forbidden")

		assert.Equal(t, []string{leaver.email}, s.export(leaver).Emails)
	})
}

func TestAPhoneThatOnlySupportKnewIsErasedWhenItIsNamed(t *testing.T) {
	on(t, shop.AnyOne, func(t *testing.T, s *school) {
		(&past{school: s, person: leaver}).beMessaged()
		naming := func(phones string) testkit.Reply {
			return post(s.admin(), leaver.path("erase"), testkit.NewKey(), `{"reason": "Asked", "phones": [`+phones+`]}`)
		}
		naming(`"none"`).Invalid(t, "phones")
		naming(strings.Repeat(`"0812-3456-7890",`, 10)+`"0812-3456-7890"`).Invalid(t, "phones")
		require.NotEmpty(t, s.holders(leaver.digits))

		testkit.OK[sekali.Erasure](t, naming(`"0812-3456-7890"`))

		s.requireGone(leaver)
	})
}

func TestAnErasureWaitsForAnImport(t *testing.T) {
	on(t, shop.AnyOne, func(t *testing.T, s *school) {
		(&past{school: s}).upload("INV-1," + leaver.id + ",go-101,199000,2025-04-30," + leaver.email + "\n")
		key := testkit.NewKey()

		erase(s.API, leaver, key).Unavailable(t)
		s.Wait()

		require.Equal(t, []string{leaver.email}, s.export(leaver).Emails)
		testkit.OK[sekali.Erasure](t, erase(s.API, leaver, key))
		s.requireGone(leaver)
	})
}

func TestAnErasureIsNotAnsweredWhileItsCacheIsDown(t *testing.T) {
	on(t, stripe, func(t *testing.T, s *school) {
		server := s.cacheInRedis()
		s.live(leaver)
		server.Stop()

		erase(s.API, leaver, testkit.NewKey()).Unavailable(t)

		assert.Empty(t, s.export(leaver).Erasures)
	})
}
