package offers

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

const (
	// These are the steps at which a rival starts to wait.
	takesLease  = "before findAndModify enrollments"
	metConflict = "after abortTransaction"
	fences      = "before update seat_tallies"
)

// act is one request, for either instance to take.
type act func(*testkit.Instance) testkit.Reply

// rivalry sets a round up under a name of its own, which is its course's and its learner's.
type rivalry func(s *school, name string) (first, second act, verify func(first, second testkit.Reply))

// interleave freezes the first act after each of its database commands in turn, while the
// second runs on another instance. The courses have no limit, so neither writes them.
func interleave(t *testing.T, waits string, round rivalry, options ...testkit.Option) {
	s := open(t, options...)
	options = append(options, testkit.Fragile)
	one, other := s.start(options...), s.start(options...)
	first, second, _ := round(s, "rehearsal")
	steps := one.Trace(func() { first(one) })
	second(other)
	require.Contains(t, steps, testkit.Committed)

	holdsLocks, seen := false, map[string]int{}
	for i, step := range steps {
		if !strings.HasPrefix(step, "after") {
			continue
		}
		holdsLocks = step != testkit.Committed && (holdsLocks || !strings.HasPrefix(step, "after find ") && step != "after charge")
		t.Log("frozen", step)
		first, second, verify := round(s, fmt.Sprint("round-", i))
		paused, resume := one.PauseAt(step, seen[step])
		seen[step]++
		early := testkit.Go(func() testkit.Reply { return first(one) })
		testkit.Await(t, paused)
		var waiting <-chan struct{}
		if holdsLocks {
			waiting = other.Reaches(waits)
		}
		var late testkit.Reply
		done := testkit.Go(func() bool { late = second(other); return true })
		select {
		case <-waiting:
			resume()
			testkit.Await(t, done)
		case <-done:
			resume()
		}
		verify(testkit.Await(t, early), late)
	}
	s.RequireCleanAudit()
}

func ordering(learner string, order sekali.EnrollmentRequest) act {
	return func(api *testkit.Instance) testkit.Reply { return api.As(learner).Enroll(order) }
}

func granting(learner, courseID, more string) act {
	return func(api *testkit.Instance) testkit.Reply {
		return keyed(api.As("admin-1", "admin"), testkit.NewKey(), "/api/courses/"+courseID+"/grants", `{"learner_id": %q, "reason": "Prize"%s}`, learner, more)
	}
}

func patching(courseID, body string) act {
	return func(api *testkit.Instance) testkit.Reply {
		return api.As("admin-1", "admin").Send(http.MethodPatch, "/api/courses/"+courseID, body)
	}
}

// oneIsRefused requires that one of two replies is the conflict, and the other a success.
func oneIsRefused(t *testing.T, code string) func(a, b testkit.Reply) {
	return func(a, b testkit.Reply) {
		if a.Status == http.StatusConflict {
			a, b = b, a
		}
		require.Contains(t, []int{http.StatusCreated, http.StatusAccepted}, a.Status, a)
		b.Refused(t, http.StatusConflict, code)
	}
}

func TestRivalSalesOfACourseSoldOnce(t *testing.T) {
	interleave(t, metConflict, func(s *school, name string) (act, act, func(a, b testkit.Reply)) {
		s.offer(name, `"repurchase": "once"`)
		return ordering(name, card(name)), ordering(name, card(name)), oneIsRefused(t, "already_enrolled")
	})
}

func TestRivalGrantAndSaleOfACourseSoldOnce(t *testing.T) {
	interleave(t, metConflict, func(s *school, name string) (act, act, func(a, b testkit.Reply)) {
		s.offer(name, `"repurchase": "once"`)
		return granting(name, name, ""), ordering(name, card(name)), oneIsRefused(t, "already_enrolled")
	})
}

func TestRivalGrants(t *testing.T) {
	interleave(t, metConflict, func(s *school, name string) (act, act, func(a, b testkit.Reply)) {
		s.offer(name, "")
		return granting(name, name, ""), granting(name, name, ""), oneIsRefused(t, "already_enrolled")
	})
}

func TestRivalRenewals(t *testing.T) {
	interleave(t, metConflict, func(s *school, name string) (act, act, func(a, b testkit.Reply)) {
		s.offer(name, `"access_days": 10`)
		id := s.buy(name, name).ID
		return ordering(name, renewing(card(name), id)), ordering(name, renewing(card(name), id)), func(a, b testkit.Reply) {
			oneIsRefused(t, "already_enrolled")(a, b)
			assert.Equal(t, "20", s.until(name, name))
		}
	})
}

func TestRivalOpenOrdersWithOneVoucher(t *testing.T) {
	interleave(t, metConflict, func(s *school, name string) (act, act, func(a, b testkit.Reply)) {
		require.Equal(t, http.StatusCreated, s.post("/api/vouchers", `{"code": %q, "percent_off": 50, "max_uses": 9}`, name).Status)
		var orders []act
		for _, id := range []string{name, name + ".2"} {
			s.offer(id, "")
			order := qris(id)
			order.VoucherCode, order.AmountCents = &name, testkit.Price/2
			orders = append(orders, ordering(name, order))
		}
		return orders[0], orders[1], oneIsRefused(t, "too_many_open_orders")
	}, testkit.Setting("SEKALI_MAX_OPEN_ORDERS", "1"))
}

func TestRivalPaymentsOfOnePurchase(t *testing.T) {
	interleave(t, takesLease, func(s *school, name string) (act, act, func(a, b testkit.Reply)) {
		s.offer(name, "")
		pair := []sekali.Enrollment{s.order(name, qris(name)).Pending(t), s.order(name, qris(name)).Pending(t)}
		s.Provider.PayPending()
		s.Clock.Advance(testkit.Lease)
		recheck := func(e sekali.Enrollment) act {
			return func(api *testkit.Instance) testkit.Reply { return api.As("admin-1", "admin").Recheck(e.ID) }
		}
		return recheck(pair[0]), recheck(pair[1]), func(_, _ testkit.Reply) {
			assert.Equal(t, []string{"refund_due"}, append(s.Flags(pair[0]), s.Flags(pair[1])...))
		}
	})
}

func TestRivalSaleAndFirstSeatLimit(t *testing.T) {
	outcomes := map[int]bool{}
	interleave(t, fences, func(s *school, name string) (act, act, func(a, b testkit.Reply)) {
		name += ".dotted"
		s.offer(name, "")
		s.buy("earlier", name)
		return ordering(name, card(name)), patching(name, `{"seats": 1}`), func(sale, limit testkit.Reply) {
			if outcomes[limit.Status] = true; limit.Status == http.StatusOK {
				sale.Refused(t, http.StatusConflict, "course_full")
				assert.Equal(t, []int{0}, s.left(name))
				return
			}
			sale.Paid(t)
			limit.Invalid(t, "seats")
			assert.EqualValues(t, 3, *s.edit(name, `{"seats": 5}`).SeatsLeft)
		}
	})
	assert.Len(t, outcomes, 2, "each wins at some step")
}

func TestRivalSaleAndTheRuleOfOnce(t *testing.T) {
	interleave(t, fences, func(s *school, name string) (act, act, func(a, b testkit.Reply)) {
		s.offer(name, "")
		second := func(api *testkit.Instance) testkit.Reply {
			assert.Equal(t, http.StatusOK, patching(name, `{"repurchase": "once"}`)(api).Status)
			return api.As(name).Enroll(card(name))
		}
		return ordering(name, card(name)), second, oneIsRefused(t, "already_enrolled")
	})
}

func TestRivalSaleAndFirstBundleOfItsCourse(t *testing.T) {
	interleave(t, fences, func(s *school, name string) (act, act, func(a, b testkit.Reply)) {
		s.offer(name, "")
		s.offer(name+"-all", "")
		second := func(api *testkit.Instance) testkit.Reply {
			assert.Equal(t, http.StatusOK, patching(name+"-all", fmt.Sprintf(`{"includes": [%q]}`, name))(api).Status)
			return api.As(name).Enroll(card(name + "-all"))
		}
		return ordering(name, card(name)), second, func(part, bundle testkit.Reply) {
			part.Paid(t)
			bundle.Paid(t)
			assert.EqualValues(t, 4, *s.edit(name, `{"seats": 5}`).SeatsLeft, "the two share a seat")
		}
	})
}

func TestASeatLimitCanBeSetOnACourseThatIsSellingFast(t *testing.T) {
	const buyers, seats, mostEach = 16, 100_000, 1000
	// It runs alone, so that the buyers have the machine.
	s := build(t)
	s.offer("rush", "")
	instances := []*testkit.Instance{s.API, s.start()}
	var sold atomic.Int64
	var stop atomic.Bool
	underWay := make(chan struct{})
	rush := testkit.Go(func() []bool {
		return testkit.Race(buyers, func(i int) bool {
			for n := 0; n < mostEach && !stop.Load(); n++ {
				if instances[i%2].As(testkit.Learner(i)).Enroll(card("rush")).Status == http.StatusCreated && sold.Add(1) == 10*buyers {
					close(underWay)
				}
			}
			return true
		})
	})
	testkit.Await(t, underWay)

	limit := s.patch("rush", fmt.Sprintf(`{"seats": %d}`, seats))
	stop.Store(true)
	testkit.Await(t, rush)

	require.Equal(t, http.StatusOK, limit.Status, limit)
	assert.Equal(t, []int{seats - len(s.Records())}, s.left("rush"))
}
