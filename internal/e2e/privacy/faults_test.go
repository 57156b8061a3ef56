package privacy

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// Only a write changes what a retry finds, so the instance dies after each of those.
func TestKilledAfterAnyWriteARetryFinishes(t *testing.T) {
	on(t, shop.AnyOne, func(t *testing.T, s *school) {
		visitor := func(n int) person {
			p := person{fmt.Sprint("visitor-", n), fmt.Sprintf("v%d@example.com", n), fmt.Sprintf("tok_%d_v", n), fmt.Sprintf("8123456%04d", n), fmt.Sprintf("Typed about %d.", n)}
			years := &past{school: s, person: p}
			e := s.as(p).Enroll(p.order(testkit.CardOrder(p.token))).Paid(t)
			years.post(s.admin(), "/api/enrollments/"+e.ID+"/refunds", http.StatusCreated, `{"manual": true, "reason": "%s"}`)
			years.beMessaged()
			account := testkit.OK[sekali.Wallet](t, s.as(p).Send(http.MethodGet, "/api/wallet", "")).Account
			years.post(s.admin(), "/api/wallets/"+account+"/credits", http.StatusCreated, `{"amount_cents": 5000, "reason": "%s"}`)
			return p
		}
		fragile := func() *testkit.Instance { return s.Another(append(slices.Clip(s.options), testkit.Fragile)...) }
		rehearsal, in := visitor(9999), fragile()
		steps := in.Trace(func() { erase(in, rehearsal, testkit.NewKey()) })
		require.Subset(t, steps, []string{"after insert erasures", "after update outbox", "after update journal", "after update ledger_entries"})

		for i, step := range steps {
			if !strings.HasPrefix(step, "after ") || strings.HasPrefix(step, "after find ") {
				continue
			}
			t.Log("killed ", step)
			p, key, victim := visitor(i), testkit.NewKey(), fragile()
			victim.KillAt(i, func() { erase(victim, p, key) })
			s.Clock.Advance(10 * time.Minute)

			testkit.OK[sekali.Erasure](t, erase(s.API, p, key))

			s.requireGone(p)
			require.Len(t, s.export(p).Erasures, 1)
		}
	})
}

func TestAPaymentThatWaitsCanStillBePaid(t *testing.T) {
	on(t, shop.Indonesian, func(t *testing.T, s *school) {
		e := s.as(leaver).Enroll(leaver.order(testkit.QRISOrder())).Pending(t)

		s.erase(leaver)
		s.Pay(e, sim.Payment{})
		s.Notify()
		s.Wait()

		s.Expect(e, shop.Paid, shop.Price)
		assert.Empty(t, s.whatsApp.Billed())
		s.requireGone(leaver)
	})
}

// The address of a challenge may quote the card's token.
func TestACardThatWaitsForItsChallengeIsCancelled(t *testing.T) {
	on(t, shop.All, func(t *testing.T, s *school) {
		order := leaver.order(testkit.CardOrder(sim.TokenChallenge))
		e := s.as(leaver).Enroll(order).Pending(t)

		s.erase(leaver)
		s.Wait()

		s.Expect(e, shop.Cancelled)
		assert.Equal(t, e.ID, idIn(t, s.as(leaver).Enroll(order)))
		assert.Empty(t, s.holders(sim.TokenChallenge))
		s.requireGone(leaver)
	})
}

func TestAChargeUnderWayIsRecordedAndBringsNothingBack(t *testing.T) {
	on(t, shop.All, func(t *testing.T, s *school) {
		reached, release := s.Simulator.HoldReply(sim.OpCharge)
		buying := testkit.Go(func() testkit.Reply { return s.as(leaver).Enroll(leaver.order(testkit.CardOrder(leaver.token))) })
		testkit.Await(t, reached)
		require.Contains(t, s.holders(leaver.token), "enrollments")

		s.erase(leaver)
		release()
		id := idIn(t, testkit.Await(t, buying))
		s.Wait()

		s.Expect(s.Read(sekali.Enrollment{ID: id}), shop.Paid, shop.Price)
		s.requireGone(leaver)
	})
}

func TestAChargeThatNeverArrivedIsNotSentWithoutItsToken(t *testing.T) {
	on(t, shop.All, func(t *testing.T, s *school) {
		victim := s.Another(append(slices.Clip(s.options), testkit.Fragile)...)
		victim.KillWhen(func(steps []string) bool { return strings.HasPrefix(steps[len(steps)-1], "before provider") }, func() {
			victim.As(leaver.id).Enroll(leaver.order(testkit.CardOrder(leaver.token)))
		})
		require.Contains(t, s.holders(leaver.token), "enrollments")

		s.erase(leaver)
		s.Wait()
		s.API.WorkAfter(10 * time.Minute)

		assert.Zero(t, s.Calls(sim.OpCharge))
		if e := s.export(leaver).Enrollments[0]; s.Simulator.Name == shop.Xendit {
			// Xendit cannot prove that a card was not charged.
			assert.Equal(t, []string{"unresolved"}, s.Flags(e))
		} else {
			s.Expect(e, shop.Cancelled)
		}
		s.requireGone(leaver)
	})
}

func TestAReceiptThatWaitsIsNotSentAndNeedsNobody(t *testing.T) {
	on(t, shop.AnyOne, func(t *testing.T, s *school) {
		s.as(leaver).Enroll(leaver.order(shop.Card())).Paid(t)

		s.erase(leaver)
		s.Wait()

		assert.Empty(t, s.whatsApp.Billed())
		outcomes := map[string]string{}
		for _, m := range s.export(leaver).Notifications {
			assert.False(t, m.NeedsAttention)
			outcomes[m.Channel] = m.Status
		}
		assert.Equal(t, map[string]string{"event": "delivered", "whatsapp": "failed"}, outcomes)
	})
}
