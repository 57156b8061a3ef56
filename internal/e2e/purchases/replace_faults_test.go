package purchases

import (
	"fmt"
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
)

// untilAnswered repeats what a slow machine made wait too long for its rival.
func untilAnswered(user testkit.User, request order) (reply testkit.Reply) {
	for range 5 {
		if reply = user.Enroll(request); reply.Status != http.StatusServiceUnavailable {
			break
		}
	}
	return reply
}

func TestRacingReplacementsOpenOneOrderAndLoseTheSeatToNobody(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		scarce(s)
		instances := []*testkit.Instance{s.API, s.Another()}
		old := s.Learner.Enroll(halved(s.OpenOrder())).Pending(t)
		for range 3 {
			keys := []order{replacing(old, halved(s.OpenOrder())), replacing(old, halved(s.OpenOrder())), replacing(old, halved(s.OpenOrder()))}

			replies := testkit.Race(12, func(i int) testkit.Reply {
				if i >= 6 {
					return instances[i%2].As(testkit.Learner(i)).Enroll(shop.Card())
				}
				return untilAnswered(instances[i%2].As(old.LearnerID), keys[i%3])
			})

			successor := s.Read(sekali.Enrollment{ID: *s.Read(old).ReplacedBy})
			var twins []testkit.Reply
			for i, reply := range replies {
				switch {
				case i >= 6:
					reply.Refused(t, http.StatusConflict, "course_full")
				case *keys[i%3].IdempotencyKey == successor.IdempotencyKey:
					twins = append(twins, reply)
				default:
					conflict(t, reply, "already_replaced", successor)
				}
			}
			testkit.RequireOneEnrollment(t, twins)
			requirePayable(s, successor)
			old = successor
		}
	})
}

func TestWebhookOfTheClosingDoesNotFreeTheSeat(t *testing.T) {
	shop.On(t, shop.OnlyMidtrans, func(t *testing.T, s *shop.Shop) {
		scarce(s)
		old := s.Learner.Enroll(halved(s.OpenOrder())).Pending(t)
		reached, release := s.Simulator.HoldReply(sim.OpCancel)
		call := testkit.Go(func() testkit.Reply { return s.Learner.Enroll(replacing(old, halved(shop.Card()))) })
		testkit.Await(t, reached)

		s.Notify()
		s.Expect(old, shop.Cancelled)
		s.API.As("learner-2").Enroll(shop.Card()).Refused(t, http.StatusConflict, "course_full")
		release()

		testkit.Await(t, call).Paid(t)
	})
}

func TestPayerRacesTheReplacement(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		for i := range 6 {
			learner := s.API.As(testkit.Learner(i))
			old := learner.Enroll(s.OpenOrder()).Pending(t)
			paid := make(chan error, 1)
			payer := func() { paid <- s.Simulator.Pay(testkit.Reference(old), sim.Payment{}) }
			// The payer acts on each side of each call that closes the order.
			op, fault := []sim.Op{sim.OpLookup, sim.OpCancel}[i%2], []sim.Fault{{Before: payer}, {After: payer}, {After: func() { go payer() }}}[i%3]
			s.Simulator.Faults.Next(op, fault)

			reply := learner.Enroll(replacing(old, shop.Card()))

			if testkit.Await(t, paid) == nil {
				conflict(t, reply, "already_enrolled", old)
				s.Expect(old, shop.Paid, shop.Price)
			} else {
				s.Expect(reply.Paid(t), shop.Paid, shop.Price)
				s.Expect(old, shop.Cancelled)
			}
		}
		assert.Equal(t, shop.Seats-6, s.SeatsLeft())
	})
}

// The steps are traced, not listed, so that one added to the protocol is tested too.
// A kill just before a step leaves what a kill just after the one before it does.
func TestKilledAtAnyStepOfAReplacement(t *testing.T) {
	shop.On(t, shop.All, func(t *testing.T, s *shop.Shop) {
		staged := 0
		stage := func(victim *testkit.Instance) (request order, act func()) {
			staged++
			course, voucher := fmt.Sprint("course-", staged), fmt.Sprint(code, staged)
			sellOnce(s, course, 1)
			issue(s, voucher, 1)
			first, second := s.OpenOrder(), s.OpenOrder()
			for _, o := range []*order{&first, &second} {
				o.CourseID, o.VoucherCode, o.AmountCents = course, &voucher, half
			}
			request = replacing(s.Learner.Enroll(first).Pending(t), second)
			return request, func() { victim.As("learner-1").Enroll(request) }
		}
		requireAllComesBack := func(request order) {
			// By then Xendit has also expired a QR code that was lost with its reply, unseen.
			s.API.WorkAfter(49 * time.Hour)
			require.Empty(t, s.Simulator.Open())
			assert.Zero(t, uses(s, *request.VoucherCode), "a use leaked")
			course := testkit.OK[sekali.Course](t, testkit.Read(s.Learner.GetCourse(t.Context(), request.CourseID)))
			assert.EqualValues(t, 1, *course.SeatsLeft, "a seat leaked")
		}
		rehearsal := s.Another(testkit.Fragile)
		request, act := stage(rehearsal)
		steps := rehearsal.Trace(act)
		require.Subset(t, steps, []string{testkit.Committed, "after provider POST", "after insert enrollments"})
		requireAllComesBack(request)

		for i, step := range steps {
			if !strings.HasPrefix(step, "after") {
				continue
			}
			for _, retried := range []bool{true, false} {
				t.Log("killed ", step, "; retried: ", retried)
				victim := s.Another(testkit.Fragile)
				request, act := stage(victim)
				victim.KillAt(i, act)
				require.LessOrEqual(t, len(s.Simulator.Open()), 1)

				s.API.WorkAfter(testkit.Lease)
				if retried {
					s.Learner.Enroll(request).Pending(t)
					s.Expect(s.Read(sekali.Enrollment{ID: *request.Replaces}), shop.Cancelled)
				}
				require.LessOrEqual(t, len(s.Simulator.Open()), 1)
				requireAllComesBack(request)
			}
		}
		s.RequireCleanAudit()
	})
}
