package support

import (
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/sim/stripesim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
	"github.com/sekali-dev/sekali/internal/httpapi"
	"github.com/sekali-dev/sekali/internal/money"
)

const why = "Ticket 42: “sudah bayar”"

// deed is a request that staff make under a key.
type deed struct {
	role, path string
	body       any
}

func grant(learner string) deed {
	return deed{"support", "/api/courses/" + testkit.CourseID + "/grants", sekali.GrantRequest{LearnerID: learner, Reason: why}}
}

func endAccess(e sekali.Enrollment) deed {
	return deed{"support", "/api/enrollments/" + e.ID + "/end-access", sekali.ReasonRequest{Reason: why}}
}

func resolve(role string, e sekali.Enrollment, request sekali.ResolveRequest) deed {
	request.Reason = why
	return deed{role, "/api/enrollments/" + e.ID + "/resolve", request}
}

func clearFlag(role string, e sekali.Enrollment, flag string) deed {
	return resolve(role, e, sekali.ResolveRequest{Flag: flag})
}

// settleRefund resolves the first refund: as succeeded if the provider has an id for it.
func settleRefund(s *shop.Shop, e sekali.Enrollment, providerID string) deed {
	request := sekali.ResolveRequest{Flag: "refund_unresolved", RefundID: &s.Read(e).Refunds[0].ID, RefundStatus: new("failed")}
	if providerID != "" {
		request.RefundStatus, request.ProviderRefundID = new("succeeded"), &providerID
	}
	return resolve("finance", e, request)
}

func (d deed) send(to *testkit.Instance, key string) testkit.Reply {
	body, err := json.Marshal(d.body)
	if err != nil {
		return testkit.Reply{Err: err}
	}
	return to.As(d.role+"-1", d.role).Send(http.MethodPost, d.path, string(body), testkit.Header("Idempotency-Key", key))
}

// perform races twins and rivals on two instances, and replays the winner's key.
// Exactly one of them may act, and the history must say once who did and why.
func perform(s *shop.Shop, d deed, refusal string) sekali.Enrollment {
	t := s.T
	t.Helper()
	instances, keys := []*testkit.Instance{s.API, s.Another()}, []string{testkit.NewKey(), testkit.NewKey(), testkit.NewKey()}
	var winners []int
	replies := testkit.Race(6, func(i int) testkit.Reply { return d.send(instances[i%2], keys[i%3]) })
	for i, reply := range replies {
		if reply.Status != http.StatusCreated {
			require.Contains(t, []string{refusal, "request_in_progress"}, testkit.Expect[sekali.Problem](t, reply, http.StatusConflict).Code)
		} else if !reply.Replayed() {
			winners = append(winners, i)
		}
	}
	require.Len(t, winners, 1, replies)
	first, key := replies[winners[0]], keys[winners[0]%3]
	e := testkit.Expect[sekali.Enrollment](t, first, http.StatusCreated)
	assert.Equal(t, "/api/enrollments/"+e.ID, first.Header.Get("Location"))

	replay := d.send(s.API, key)
	assert.True(t, replay.Replayed())
	assert.Equal(t, string(first.Body), string(replay.Body))
	// Without the stored response, only the permanent record of the key is left.
	s.API.WorkAfter(25 * time.Hour)
	replay = d.send(s.API, key)
	assert.True(t, replay.Replayed())
	assert.Equal(t, e.ID, testkit.Expect[sekali.Enrollment](t, replay, http.StatusCreated).ID)

	assert.Equal(t, []string{d.role + "-1"}, reasonsBy(s, e))
	s.RequireCleanAudit()
	return e
}

// reasonsBy lists who gave the reason, once for each line of history that has it.
func reasonsBy(s *shop.Shop, e sekali.Enrollment) (users []string) {
	for _, event := range *s.Read(e).History {
		if event.Detail != nil && strings.Contains(*event.Detail, why) {
			users = append(users, event.By)
		}
	}
	return users
}

// search returns the ids that a query finds, in pages of two.
func search(s *shop.Shop, user testkit.User, query string) (ids []string) {
	s.T.Helper()
	for cursor := ""; ; {
		page := testkit.OK[sekali.EnrollmentList](s.T, user.Send(http.MethodGet, "/api/enrollments?limit=2&"+query+cursor, ""))
		for _, e := range page.Data {
			require.NotContains(s.T, ids, e.ID, query)
			ids = append(ids, e.ID)
		}
		if page.NextCursor == nil {
			return ids
		}
		cursor = "&cursor=" + url.QueryEscape(*page.NextCursor)
	}
}

func TestPaidWithALostWebhookIsFoundByReferenceAndMended(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		s.API.As("learner-2").Enroll(shop.Card()).Paid(t)
		e, support := s.Open(), s.API.As("support-1", "support")
		s.Pay(e, sim.Payment{})
		lost := s.Simulator.Webhooks()
		require.False(t, s.HasAccess())

		// The reference is read from the provider's books, as from its dashboard.
		journal := s.Simulator.Shared().Journal.Entries()
		found := search(s, support, "provider_reference="+journal[len(journal)-1].Reference)
		require.Equal(t, []string{e.ID}, found)
		mended := testkit.OK[sekali.Enrollment](t, support.Recheck(found[0]))

		assert.True(t, s.HasAccess())
		assert.Equal(t, found, search(s, support, "provider_reference="+*mended.ProviderID))
		s.Simulator.Deliver(s.API, lost)
		s.Expect(e, shop.Paid, shop.Price)
		assert.Equal(t, 1, s.TimesPaid(e))
		s.RequireCleanAudit()
	})
}

func TestEachFilterFindsItsEnrollments(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		jakarta := time.FixedZone("WIB", 7*60*60)
		year, month, today := s.Clock.Now().In(jakarta).Date()
		midnight := time.Date(year, month, today+2, 0, 0, 0, 0, jakarta)
		eve, day := midnight.Add(-time.Second).Format(time.DateOnly), midnight.Format(time.DateOnly)
		siti, budi := s.SignedInWithEmail("siti", "Siti+Go@Example.com"), s.SignedInWithEmail("budi", "budi@example.com")
		s.API.Sell("sql-101", testkit.Terms())
		sql := shop.Card()
		sql.CourseID = "sql-101"

		s.Clock.Advance(midnight.Add(-time.Second).Sub(s.Clock.Now()))
		early, overnight, unpaid := siti.Enroll(shop.Card()).Paid(t), siti.Enroll(s.OpenOrder()).Pending(t), budi.Enroll(s.OpenOrder()).Pending(t)
		s.Clock.Advance(time.Second)
		s.Pay(overnight, sim.Payment{})
		other, short := siti.Enroll(sql).Paid(t), budi.Enroll(s.OpenOrder()).Pending(t)
		s.Pay(short, sim.Payment{Amount: &money.Money{Cents: shop.Part, Currency: "IDR"}})
		s.Notify()
		s.Refund(overnight, shop.Amount(shop.Part))

		ids := func(found ...sekali.Enrollment) (ids []string) {
			for _, e := range found {
				ids = append(ids, e.ID)
			}
			return ids
		}
		for query, want := range map[string][]string{
			"":                                                   ids(short, other, unpaid, overnight, early),
			"email=&course_id=&from=":                            ids(short, other, unpaid, overnight, early),
			"learner_id=budi":                                    ids(short, unpaid),
			"email=siti%2Bgo@example.com":                        ids(other, overnight, early),
			"email=SITI%2BGO@EXAMPLE.COM":                        ids(other, overnight, early),
			"email=%20budi@example.com%20":                       ids(short, unpaid),
			"email=example.com":                                  nil,
			"course_id=sql-101":                                  ids(other),
			"course_id=go-101":                                   ids(short, unpaid, overnight, early),
			"payment_status=pending":                             ids(short, unpaid),
			"payment_status=partially_refunded":                  ids(overnight),
			"needs_attention=true":                               ids(short),
			"to=" + eve:                                          ids(unpaid, early),
			"from=" + day:                                        ids(short, other, overnight),
			"from=" + eve + "&to=" + eve:                         ids(unpaid, early),
			"from=" + day + "T00:00:00%2B07:00":                  ids(short, other, overnight),
			"to=" + eve + "T16:59:59Z":                           ids(unpaid, early),
			"provider_reference=no-such-order":                   nil,
			"provider_reference=" + testkit.Reference(unpaid):    ids(unpaid),
			"provider_reference=%20" + testkit.Reference(unpaid): ids(unpaid),
			"provider_reference=" + *s.Read(early).ProviderID:    ids(early),
			"provider_reference=" + (*s.Read(overnight).Movements)[1].ID:        ids(overnight),
			"email=siti%2Bgo@example.com&course_id=go-101&payment_status=paid":  ids(early),
			"needs_attention=true&course_id=go-101&learner_id=budi&from=" + day: ids(short),
			"needs_attention=true&to=" + eve:                                    nil,
		} {
			assert.Equal(t, want, search(s, s.Finance, query), query)
		}

		for query, want := range map[string][]string{
			"course_id=go-101": ids(short, unpaid), "from=" + day: ids(short),
			"email=siti%2Bgo@example.com": nil, "provider_reference=" + testkit.Reference(early): nil,
		} {
			assert.Equal(t, want, search(s, budi, query), "a learner's %s", query)
		}
		budi.Send(http.MethodGet, "/api/enrollments?needs_attention=true", "").Refused(t, http.StatusForbidden, "forbidden")
		assert.Nil(t, testkit.OK[sekali.Enrollment](t, siti.Enrollment(early.ID)).Email)
		assert.Equal(t, new("siti+go@example.com"), s.Read(early).Email)

		for _, query := range []string{"payment_status=settled", "needs_attention=yes", "from=01/02/2027", "to=2027-02-30", "to=" + eve + "&from=" + day} {
			field, _, _ := strings.Cut(query, "=")
			s.Finance.Send(http.MethodGet, "/api/enrollments?"+query, "").Invalid(t, field)
		}
	})
}

func TestGrantTakesOneSeatAndEndingItFreesIt(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		s.Sell(1)
		e := perform(s, grant("learner-1"), "already_enrolled")

		assert.Equal(t, "grant", e.PaymentMethod.Type)
		assert.Zero(t, e.AmountCents)
		assert.True(t, s.HasAccess())
		assert.Equal(t, []string{e.ID}, search(s, s.Learner, ""))
		assert.NotContains(t, string(s.Learner.Enrollment(e.ID).Body), "Ticket")
		assert.True(t, testkit.OK[sekali.Enrollment](t, s.Learner.Recheck(e.ID)).Access)
		grant("learner-2").send(s.API, testkit.NewKey()).Refused(t, http.StatusConflict, "course_full")
		s.Finance.Refund(e.ID, testkit.NewKey(), shop.Everything).Refused(t, http.StatusConflict, "not_refundable")

		require.False(t, endAccess(e).send(s.API, testkit.NewKey()).Paid(t).Access)
		assert.False(t, s.HasAccess())
		assert.Equal(t, 1, s.SeatsLeft())
		assert.Zero(t, s.Calls(sim.OpCharge))
		s.RequireCleanAudit()
	})
}

func TestGrantKeyServesOneIntentAndOnlyOnceItWorked(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		key, terms := testkit.NewKey(), testkit.Terms()
		s.Buy()
		grant("learner-1").send(s.API, key).Refused(t, http.StatusConflict, "already_enrolled")
		grant("").send(s.API, key).Invalid(t, "learner_id")
		nowhere, blank := grant("learner-2"), grant("learner-2")
		nowhere.path, blank.body = "/api/courses/none/grants", sekali.GrantRequest{LearnerID: "learner-2", Reason: " "}
		nowhere.send(s.API, key).Refused(t, http.StatusNotFound, "not_found")
		blank.send(s.API, key).Invalid(t, "reason")
		terms.OnSale = new(false)
		s.API.Sell(testkit.CourseID, terms)

		e := grant("learner-2").send(s.API, key).Paid(t)

		grant("learner-3").send(s.API, key).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
		endAccess(e).send(s.API, key).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
		// A retry that comes after the access was ended does not bring it back.
		endAccess(e).send(s.API, testkit.NewKey()).Paid(t)
		s.API.WorkAfter(25 * time.Hour)
		assert.False(t, grant("learner-2").send(s.API, key).Paid(t).Access)
	})
}

// Otherwise the open order could still be paid, for a course that the learner has.
func TestGrantWaitsForAnOpenOrderInACourseSoldOnce(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		key, terms := testkit.NewKey(), testkit.Terms()
		terms.Repurchase = new(sekali.CourseRequestRepurchaseOnce)
		s.API.Sell(testkit.CourseID, terms)
		e := s.Open()

		assert.Equal(t, &e.ID, grant("learner-1").send(s.API, key).Refused(t, http.StatusConflict, "already_enrolled").EnrollmentID)

		testkit.OK[sekali.Enrollment](t, s.Learner.Cancel(e.ID))
		grant("learner-1").send(s.API, key).Paid(t)
		s.Pay(e, sim.Payment{Late: true})
		s.Notify()
		assert.Equal(t, []string{"refund_due"}, s.Flags(e))
	})
}

func TestKilledAtAnyStepOfAGrant(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, s *shop.Shop) {
		rehearsal := s.Another(testkit.Fragile)
		steps := rehearsal.Trace(func() { grant("rehearsal").send(rehearsal, testkit.NewKey()) })
		require.Contains(t, steps, testkit.Committed)

		for i, step := range steps {
			key, victim := testkit.NewKey(), s.Another(testkit.Fragile)
			d := grant("learner-" + key)
			reached := victim.KillAt(i, func() { d.send(victim, key) })
			s.Clock.Advance(httpapi.LockTerm(testkit.Lease))

			retry := d.send(s.API, key)
			assert.True(t, retry.Paid(t).Access, step)
			assert.Equal(t, slices.Contains(reached, testkit.Committed), retry.Replayed(), step)
			assert.Equal(t, shop.Seats-2-i, s.SeatsLeft(), step)
		}
		s.RequireCleanAudit()
	})
}

func TestEndedAccessMovesNoMoneyAndStaysEnded(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := s.Open()
		endAccess(e).send(s.API, testkit.NewKey()).Refused(t, http.StatusConflict, "not_applicable")
		s.Pay(e, sim.Payment{})
		webhooks := s.Simulator.Webhooks()
		testkit.OK[sekali.Enrollment](t, s.Learner.Recheck(e.ID))

		perform(s, endAccess(e), "not_applicable")
		// Stripe's signature is too old by now.
		if s.Simulator.Name != shop.Stripe {
			s.Simulator.Deliver(s.API, webhooks)
		}
		testkit.OK[sekali.Enrollment](t, s.Learner.Recheck(e.ID))

		s.Expect(e, shop.Paid, shop.Price)
		assert.False(t, s.HasAccess())
		assert.Equal(t, shop.Seats, s.SeatsLeft())
		s.Refund(e, shop.Amount(shop.Part))
		s.RequireCleanAudit()
		s.Refund(e, shop.Everything)
		s.Expect(e, shop.Refunded, shop.Price, -shop.Part, shop.Part-shop.Price)
		assert.Equal(t, shop.Seats, s.SeatsLeft())
	})
}

// unresolvedPayment is an order past its deadline at a provider that has gone silent.
func unresolvedPayment(s *shop.Shop) sekali.Enrollment {
	e := s.Open()
	s.Simulator.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{DropRequest: true} })
	s.PassDeadline(e)
	require.Equal(s.T, []string{"unresolved"}, s.Flags(e))
	return e
}

func TestUnresolvedPaymentIsCancelledAndMayBePaidAfterAll(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := unresolvedPayment(s)

		perform(s, clearFlag("support", e, "unresolved"), "not_applicable")
		s.Expect(e, shop.Cancelled)
		assert.Empty(t, search(s, s.Finance, "needs_attention=true"))
		assert.Equal(t, shop.Seats, s.SeatsLeft())

		s.Simulator.Faults.Always(nil)
		s.Pay(e, sim.Payment{Late: true})
		s.Notify()
		s.Expect(e, shop.Paid, shop.Price)
		assert.True(t, s.HasAccess())
		s.RequireCleanAudit()
	})
}

func TestPaymentResolvedAsUnpaidIsStillPolledFor(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		e := unresolvedPayment(s)
		s.Pay(e, sim.Payment{Late: true})
		require.Equal(t, http.StatusCreated, clearFlag("finance", e, "unresolved").send(s.API, testkit.NewKey()).Status)

		s.Simulator.Faults.Always(nil)
		s.API.WorkAfter(2 * time.Hour)

		s.Expect(e, shop.Paid, shop.Price)
		assert.Equal(t, shop.Seats-1, s.SeatsLeft())
	})
}

func TestFinanceResolvesEachFlagAboutMoney(t *testing.T) {
	t.Parallel()
	for flag, c := range map[string]struct {
		raise  func(*shop.Shop, sekali.Enrollment)
		status sekali.PaymentStatus
		access bool
	}{
		"amount_mismatch": {status: shop.Cancelled, raise: func(s *shop.Shop, e sekali.Enrollment) {
			s.Pay(e, sim.Payment{Amount: &money.Money{Cents: shop.Part, Currency: "IDR"}})
		}},
		"refund_due": {status: shop.Paid, access: true, raise: func(s *shop.Shop, e sekali.Enrollment) {
			settle(s, e)
			s.Pay(e, sim.Payment{Again: true})
		}},
		"refund_failed": {status: shop.Paid, access: true, raise: func(s *shop.Shop, e sekali.Enrollment) {
			settle(s, e)
			s.Simulator.Faults.SlowRefunds.Store(true)
			s.Finance.Refund(e.ID, testkit.NewKey(), shop.Everything).RefundPending(s.T)
			require.NoError(s.T, s.Simulator.FinishRefunds(testkit.Reference(e), false))
		}},
		"over_refunded": {status: shop.Reversed, raise: func(s *shop.Shop, e sekali.Enrollment) {
			settle(s, e)
			s.Refund(e, sekali.RefundRequest{Manual: new(true), Reason: new("Sent by bank transfer")})
			require.NoError(s.T, s.Simulator.Reverse(testkit.Reference(e)))
		}},
		"reinstated": {status: shop.Reversed, raise: func(s *shop.Shop, e sekali.Enrollment) {
			settle(s, e)
			require.NoError(s.T, s.Simulator.Reverse(testkit.Reference(e)))
			require.NoError(s.T, s.Simulator.Provider.(*stripesim.Simulator).WinDispute(testkit.Reference(e)))
		}},
	} {
		t.Run(flag, func(t *testing.T) {
			shop.On(t, []string{shop.Stripe}, func(t *testing.T, s *shop.Shop) {
				e := s.Open()
				clearFlag("finance", e, flag).send(s.API, testkit.NewKey()).Refused(t, http.StatusConflict, "not_applicable")
				c.raise(s, e)
				s.Notify()
				require.Equal(t, []string{flag}, s.Flags(e))
				require.Equal(t, []string{e.ID}, search(s, s.Finance, "needs_attention=true"))
				clearFlag("support", e, flag).send(s.API, testkit.NewKey()).Refused(t, http.StatusForbidden, "forbidden")
				moved := s.Simulator.Moved(testkit.Reference(e))

				perform(s, clearFlag("finance", e, flag), "not_applicable")
				testkit.OK[sekali.Enrollment](t, s.Learner.Recheck(e.ID))

				s.Expect(e, c.status, moved...)
				assert.Equal(t, c.access, s.HasAccess())
				assert.Empty(t, search(s, s.Finance, "needs_attention=true"), "the provider's old news raised it again")
			})
		})
	}
}

func settle(s *shop.Shop, e sekali.Enrollment) {
	s.Pay(e, sim.Payment{})
	s.Notify()
}

// unresolvedRefund is a refund of everything that met the fault, whose webhook has
// not come, and which the provider could not be asked about.
func unresolvedRefund(s *shop.Shop, fault sim.Fault) sekali.Enrollment {
	e := s.Buy()
	s.Simulator.Faults.Next(sim.OpRefund, fault)
	s.Finance.Refund(e.ID, testkit.NewKey(), shop.Everything).RefundPending(s.T)
	s.Simulator.Faults.Always(func(sim.Op) sim.Fault { return sim.Fault{DropRequest: true} })
	s.Wait()
	s.Simulator.Faults.Always(nil)
	require.Equal(s.T, []string{"refund_unresolved"}, s.Flags(e))
	return e
}

// dashboardRefundID takes the id from a webhook, where finance would read the dashboard.
func dashboardRefundID(s *shop.Shop, webhooks []sim.Webhook) string {
	require.NotEmpty(s.T, webhooks)
	id := regexp.MustCompile(`rfd-[\w-]+`).Find(webhooks[0].Body)
	require.NotEmpty(s.T, id, "%s", webhooks[0].Body)
	return string(id)
}

func TestRefundResolvedAsSucceededCountsOnceWhenItsWebhookComes(t *testing.T) {
	shop.On(t, []string{shop.Xendit}, func(t *testing.T, s *shop.Shop) {
		e := unresolvedRefund(s, sim.Fault{LoseReply: true})
		late := s.Simulator.Webhooks()
		// The dashboard shows the payment's id beside the refund's.
		settleRefund(s, e, (*s.Read(e).Movements)[0].ID).send(s.API, testkit.NewKey()).Invalid(t, "provider_refund_id")

		perform(s, settleRefund(s, e, dashboardRefundID(s, late)), "not_applicable")
		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
		s.Simulator.Deliver(s.API, late)
		s.Wait()

		now := s.Read(e)
		assert.Len(t, now.Refunds, 1)
		assert.Equal(t, shop.Price, now.RefundedCents)
		assert.Empty(t, s.Flags(e))
		assert.Equal(t, shop.Seats, s.SeatsLeft())
		s.RequireCleanAudit()
	})
}

func TestRefundResolvedAsFailedIsRecordedIfItHappenedAfterAll(t *testing.T) {
	shop.On(t, []string{shop.Xendit}, func(t *testing.T, s *shop.Shop) {
		e := unresolvedRefund(s, sim.Fault{LoseReply: true})

		assert.True(t, perform(s, settleRefund(s, e, ""), "not_applicable").Access)
		s.Notify()

		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
		assert.Len(t, s.Read(e).Refunds, 1)
		assert.Empty(t, s.Flags(e))
		s.RequireCleanAudit()
	})
}

func TestRefundResolvedAsFailedCanBeMadeAgain(t *testing.T) {
	shop.On(t, []string{shop.Xendit}, func(t *testing.T, s *shop.Shop) {
		e, key := unresolvedRefund(s, sim.Fault{DropRequest: true}), testkit.NewKey()
		id := &s.Read(e).Refunds[0].ID
		for field, request := range map[string]sekali.ResolveRequest{
			"flag":               {Flag: "stuck"},
			"refund_id":          {Flag: "refund_unresolved", RefundStatus: new("failed")},
			"refund_status":      {Flag: "refund_unresolved", RefundID: id},
			"provider_refund_id": {Flag: "refund_unresolved", RefundID: id, RefundStatus: new("succeeded")},
		} {
			resolve("finance", e, request).send(s.API, key).Invalid(t, field)
		}

		settleRefund(s, e, "").send(s.API, key).Paid(t)
		s.Refund(e, shop.Everything)

		s.Expect(e, shop.Refunded, shop.Price, -shop.Price)
		assert.Empty(t, s.Flags(e))
		s.RequireCleanAudit()
	})
}

func TestDoubtThatStaffDismissStaysDismissed(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		e := s.Buy()
		s.Deliver(shop.MidtransSignedFor(t, e, "200", shop.Price/100, sim.Webhook{Body: []byte(`{"transaction_id":"t-1","transaction_status":"settlement"}`)}))
		s.API.WorkAfter(time.Hour)
		require.Equal(t, []string{"unresolved"}, s.Flags(e))

		perform(s, resolve("support", e, sekali.ResolveRequest{Flag: "unresolved"}), "not_applicable")
		for range 3 {
			s.API.WorkAfter(12 * time.Hour)
		}

		s.Expect(e, shop.Paid, shop.Price)
		assert.Empty(t, s.Flags(e))
	})
}
