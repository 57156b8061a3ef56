package offers

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

// offerBundle puts up "both", which includes "go" and "sql", with two seats each.
func (s *school) offerBundle() {
	s.offer("go", `"seats": 2`)
	s.offer("sql", `"seats": 2, "repurchase": "once"`)
	s.offer("both", `"seats": 2, "includes": ["go", "sql"]`)
}

func TestABundleIsOneChargeForAllItsParts(t *testing.T) {
	s := open(t)
	s.offerBundle()
	order := card("both")

	e := s.order(ana, order).Paid(t)
	again := s.order(ana, order)

	assert.Equal(t, e, again.Paid(t))
	assert.Equal(t, 1, s.Provider.Charges())
	assert.Equal(t, []sekali.Part{{CourseID: "go", Access: true}, {CourseID: "sql", Access: true}}, *e.Includes)
	assert.Equal(t, "ever ever ever", s.until(ana, "both", "go", "sql"))
	assert.Equal(t, []int{1, 1, 1}, s.left("both", "go", "sql"))
	var told []string
	for _, event := range s.events() {
		assert.Equal(t, e.ID, event.Data.EnrollmentID)
		told = append(told, fmt.Sprint(event.Type, " ", event.Data.CourseID, " in ", event.Data.BundleID, " for ", event.Data.AmountCents))
	}
	assert.Equal(t, []string{"access.began both in  for 25000000", "access.began go in both for 0", "access.began sql in both for 0"}, told)
	s.RequireCleanAudit()
}

func TestAFullPartRefusesTheWholeBundle(t *testing.T) {
	s := open(t)
	s.offerBundle()
	s.buy(ana, "sql")
	s.buy("citra", "sql")

	problem := s.order(budi, card("both")).Refused(t, http.StatusConflict, "course_full")

	assert.Equal(t, new("sql"), problem.CourseID)
	assert.Contains(t, problem.Detail, "Course sql")
	assert.Equal(t, []int{2, 2, 0}, s.left("both", "go", "sql"))
	s.buy(ana, "both")
	assert.Equal(t, []int{1, 1, 0}, s.left("both", "go", "sql"), "her own seat in the full part serves")
}

func TestRefundingEitherLeavesWhatTheOtherGives(t *testing.T) {
	for _, c := range []struct{ refunded, until, ended string }{{"both", "no ever no", "[ended both ended sql]"}, {"go", "ever ever ever", "[]"}} {
		for _, first := range []string{"go", "both"} {
			t.Run(first+" first, "+c.refunded+" refunded", func(t *testing.T) {
				s := open(t)
				s.offerBundle()
				bought := map[string]sekali.Enrollment{first: s.buy(ana, first)}
				second := map[string]string{"go": "both", "both": "go"}[first]
				bought[second] = s.buy(ana, second)
				assert.ElementsMatch(t, []string{"began both", "began go", "began sql"}, s.news())

				s.Refund(bought[c.refunded], shop.Everything)

				assert.Equal(t, c.until, s.until(ana, "both", "go", "sql"))
				assert.Equal(t, c.ended, fmt.Sprint(s.news()))
				assert.Equal(t, []int{1}, s.left("go"))
			})
		}
	}
}

func TestAPartThatWasOrderedBeforeItsBundleIsNotAnnouncedTwice(t *testing.T) {
	s := open(t)
	s.offerBundle()
	waiting := s.order(ana, qris("go")).Pending(t)
	s.buy(ana, "both")
	s.news()

	s.payAll(waiting)

	assert.Empty(t, s.news())
	assert.Equal(t, []int{1}, s.left("go"))
}

func TestABundleBlocksBuyingItsOncePart(t *testing.T) {
	s := open(t)
	s.offerBundle()
	bundle := s.order(ana, qris("both")).Pending(t)
	assert.Contains(t, s.order(ana, card("sql")).Refused(t, http.StatusConflict, "already_enrolled").Detail, "unpaid order for a bundle")
	s.payAll(bundle)

	assert.Equal(t, &bundle.ID, s.order(ana, card("sql")).Refused(t, http.StatusConflict, "already_enrolled").EnrollmentID)

	s.Refund(bundle, shop.Everything)
	s.buy(ana, "sql")
}

func TestEditingABundleChangesLaterSalesOnly(t *testing.T) {
	s := open(t)
	s.offerBundle()
	s.offer("git", `"seats": 2, "on_sale": false`)
	earlier := s.order(ana, qris("both")).Pending(t)

	s.edit("both", `{"includes": ["go", "git"], "access_days": 7}`)
	s.payAll(earlier)
	s.buy(budi, "both")

	assert.Equal(t, "ever ever no", s.until(ana, "go", "sql", "git"))
	assert.Equal(t, "7 no 7", s.until(budi, "go", "sql", "git"))
	s.Refund(earlier, shop.Everything)
	assert.Equal(t, []int{1, 2, 1}, s.left("go", "sql", "git"))
}

func TestTwoBundlesRaceForALastSeat(t *testing.T) {
	s := open(t)
	instances := []*testkit.Instance{s.API, s.start()}
	for round := range 4 {
		id := func(name string) string { return fmt.Sprint(name, round) }
		s.offer(id("shared"), `"seats": 1`)
		s.offer(id("wide"), `"seats": 9`)
		s.offer(id("x"), `"seats": 9, "includes": [%q, %q]`, id("wide"), id("shared"))
		s.offer(id("y"), `"seats": 9, "includes": [%q, %q]`, id("shared"), id("wide"))

		replies := testkit.Race(8, func(i int) testkit.Reply {
			return instances[i%2].As(testkit.Learner(i)).Enroll(card(id([]string{"x", "y"}[i/2%2])))
		})

		for _, reply := range replies {
			if reply.Status != http.StatusCreated {
				assert.Equal(t, new(id("shared")), reply.Refused(t, http.StatusConflict, "course_full").CourseID)
			}
		}
		require.Equal(t, round+1, s.Provider.Charges())
		left := s.left(id("shared"), id("wide"), id("x"), id("y"))
		require.Equal(t, []int{0, 8, 17}, []int{left[0], left[1], left[2] + left[3]})
	}
	s.RequireCleanAudit()
}

func TestOneLearnersRacingPurchasesAndRefundsKeepOneSeat(t *testing.T) {
	s := open(t)
	instances := []*testkit.Instance{s.API, s.start()}
	s.offer("go", `"seats": 1`)
	s.offer("x", `"includes": ["go"]`)
	s.offer("y", `"includes": ["go"], "access_days": 9`)
	for range 3 {
		bought := testkit.Race(3, func(i int) testkit.Reply { return instances[i%2].As(ana).Enroll(card([]string{"go", "x", "y"}[i])) })
		s.Wait()
		require.ElementsMatch(t, []string{"began go", "began x", "began y"}, s.news())

		testkit.Race(3, func(i int) sekali.Refund {
			return instances[i%2].As("finance-1", "finance").Refund(bought[i].Paid(t).ID, testkit.NewKey(), manual).Refunded(t)
		})

		require.ElementsMatch(t, []string{"ended go", "ended x", "ended y"}, s.news())
		require.Equal(t, []int{1}, s.left("go"))
	}
}

func TestTwinsOfABundleAreChargedOnce(t *testing.T) {
	s := open(t)
	s.offerBundle()
	s.edit("sql", `{"seats": 1}`)
	instances, order := []*testkit.Instance{s.API, s.start()}, card("both")

	testkit.RequireOneEnrollment(t, testkit.Race(8, func(i int) testkit.Reply { return instances[i%2].As(ana).Enroll(order) }))

	s.RequirePaidOnce(t)
	assert.Len(t, s.news(), 3)
}

func TestABundlesSaleKilledAtAnyStep(t *testing.T) {
	atEveryStep(t, func(s *school, victim *testkit.Instance) (act, verify func()) {
		s.offerBundle()
		order := card("both")
		return func() { victim.As(ana).Enroll(order) }, func() {
			s.order(ana, order).Paid(s.T)
			s.RequirePaidOnce(s.T)
			assert.Equal(s.T, []string{"began both", "began go", "began sql"}, s.news())
			assert.Equal(s.T, []int{1, 1, 1}, s.left("both", "go", "sql"))
		}
	})
}

func TestReplacingABundlesOrderKeepsItsLastSeatsAndItsVoucher(t *testing.T) {
	s := open(t)
	s.offerBundle()
	s.offer("git", `"seats": 1`)
	s.edit("sql", `{"seats": 1}`)
	testkit.Expect[sekali.Voucher](t, s.post("/api/vouchers", `{"code": "BOTH50", "percent_off": 50, "max_uses": 1, "course_ids": ["both"]}`), http.StatusCreated)
	halved := func(order sekali.EnrollmentRequest) sekali.EnrollmentRequest {
		order.VoucherCode, order.AmountCents = new("BOTH50"), testkit.Price/2
		return order
	}
	s.order(ana, halved(card("go"))).Refused(t, http.StatusUnprocessableEntity, "voucher_refused")
	old := s.order(ana, halved(qris("both"))).Pending(t)
	s.edit("both", `{"includes": ["sql", "git"]}`)

	s.order(ana, replacing(halved(card("both")), old.ID)).Paid(t)

	assert.Equal(t, "no ever ever", s.until(ana, "go", "sql", "git"))
	assert.Equal(t, []int{1, 2, 0, 0}, s.left("both", "go", "sql", "git"))
	summary := testkit.OK[sekali.Summary](t, s.Finance.Send(http.MethodGet, "/api/reports/summary?from="+s.date(0)+"&to="+s.date(0), ""))
	require.Len(t, summary.Currencies[0].ByCourse, 1)
	line := summary.Currencies[0].ByCourse[0]
	assert.Equal(t, []any{"both", int64(testkit.Price), int64(testkit.Price / 2)}, []any{*line.CourseID, line.SalesCents, line.NetCents})
	s.RequireCleanAudit()
}

func TestLateMoneyBuysABundleOnlyIfEverySeatRemains(t *testing.T) {
	shop.On(t, shop.AnyOne, func(t *testing.T, sold *shop.Shop) {
		s := &school{Shop: sold}
		s.offerBundle()
		s.edit("sql", `{"seats": 1}`)
		var late []sekali.Enrollment
		for _, learner := range []string{ana, budi} {
			late = append(late, s.order(learner, qris("both")).Pending(t))
			s.PassDeadline(late[len(late)-1])
		}
		require.Equal(t, []int{2, 2, 1}, s.left("both", "go", "sql"))

		for _, e := range late {
			s.Pay(e, sim.Payment{Late: true})
			s.Notify()
		}

		assert.Equal(t, "ever ever ever", s.until(ana, "both", "go", "sql"))
		assert.Equal(t, "no no no", s.until(budi, "both", "go", "sql"))
		assert.Equal(t, []string{"refund_due"}, s.Flags(late[1]))
		assert.Equal(t, []int{1, 1, 0}, s.left("both", "go", "sql"))
		s.RequireCleanAudit()
	})
}

func TestTheAccessListHasPartsAndEnds(t *testing.T) {
	s := open(t)
	s.offer("a", ``)
	s.offer("b", `"access_days": 3`)
	s.offer("c", ``)
	s.offer("d", ``)
	s.offer("ab", `"includes": ["a", "b"]`)
	s.offer("bd", `"includes": ["b", "d"], "access_days": 5`)
	var inB []string
	for i := range 7 {
		for _, id := range [][]string{{"b"}, {"ab"}, {"b", "bd", "ab"}}[i%3] {
			s.buy(testkit.Learner(i), id)
		}
		inB = append(inB, fmt.Sprint("b ", testkit.Learner(i), " ", []int{3, 3, 11}[i%3]))
	}
	s.buy(ana, "c")

	assert.Equal(t, inB, s.listed("course_id=b"))
	assert.Equal(t, []string{"c ana ever"}, s.listed("course_id=c"))
	assert.Equal(t, []string{"a learner-2 ever", "ab learner-2 ever", "b learner-2 11", "bd learner-2 5", "d learner-2 5"}, s.listed("learner_id=learner-2"))
	assert.Equal(t, []string{"d learner-2 5"}, s.listed("learner_id=learner-2&course_id=d"))
	assert.Len(t, s.listed(""), 4+4+7+2+1+2)
	s.Clock.Advance(6 * day)
	assert.Equal(t, []string{"b learner-2 11", "b learner-5 11"}, s.listed("course_id=b"))
	assert.Len(t, s.listed(""), 4+4+2+1)
}

func TestAOncePartThatIsPaidAfterItsBundleHasARefundDue(t *testing.T) {
	s := open(t)
	s.offerBundle()
	once, allowed := s.order(ana, qris("sql")).Pending(t), s.order(ana, qris("go")).Pending(t)
	bundle := s.buy(ana, "both")

	s.payAll(once, allowed)

	require.Equal(t, []string{"refund_due"}, s.Flags(once))
	assert.Equal(t, &bundle.ID, (*s.Read(once).Flags)[0].EnrollmentID)
	assert.Empty(t, s.Flags(allowed))
	s.Refund(bundle, shop.Everything)
	assert.Empty(t, s.Flags(once))
	assert.Equal(t, "no ever ever", s.until(ana, "both", "go", "sql"))
}
