// Package purchases tests that one purchase takes one payment, however many orders
// and keys its buyer goes through.
package purchases

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/sim"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	code = "HEMAT50"
	half = shop.Price / 2
)

type order = sekali.EnrollmentRequest

// sellOnce sells a course that each learner can buy once.
func sellOnce(s *shop.Shop, id string, seats int64) {
	terms := testkit.TermsWithSeats(seats)
	terms.Repurchase = new(sekali.CourseRequestRepurchaseOnce)
	s.API.Sell(id, terms)
}

// issue makes a voucher for half the price.
func issue(s *shop.Shop, code string, maxUses int64) {
	s.T.Helper()
	request := sekali.VoucherRequest{Code: &code, PercentOff: new(int64(50)), MaxUses: &maxUses, MaxUsesPerLearner: &maxUses}
	reply := testkit.Read(admin(s).IssueVoucher(s.T.Context(), &sekali.IssueVoucherParams{IdempotencyKey: testkit.NewKey()}, request))
	require.Equal(s.T, http.StatusCreated, reply.Status, reply)
}

func admin(s *shop.Shop) testkit.User { return s.API.As("admin-1", "admin") }

func uses(s *shop.Shop, code string) int {
	s.T.Helper()
	return int(testkit.OK[sekali.Voucher](s.T, testkit.Read(admin(s).GetVoucher(s.T.Context(), code))).Uses)
}

// scarce leaves one seat in a course that is bought once, and one use of the voucher.
func scarce(s *shop.Shop) {
	sellOnce(s, testkit.CourseID, 1)
	issue(s, code, 1)
}

func halved(o order) order {
	o.VoucherCode, o.AmountCents = new(code), half
	return o
}

func replacing(e sekali.Enrollment, o order) order {
	o.Replaces = &e.ID
	return o
}

// pay has the payer pay a moment from now, even late, and Sekali hear of it.
func pay(s *shop.Shop, e sekali.Enrollment) {
	s.T.Helper()
	s.Clock.Advance(time.Second)
	s.Pay(e, sim.Payment{Late: true})
	s.Notify()
}

func cancel(s *shop.Shop, e sekali.Enrollment) {
	s.T.Helper()
	testkit.OK[sekali.Enrollment](s.T, s.Learner.Cancel(e.ID))
}

// conflict requires a 409 that names the enrollment.
func conflict(t *testing.T, reply testkit.Reply, code string, about sekali.Enrollment) sekali.Problem {
	t.Helper()
	problem := reply.Refused(t, http.StatusConflict, code)
	require.Equal(t, &about.ID, problem.EnrollmentID)
	return problem
}

// requirePayable requires that the provider would take money for these orders alone.
func requirePayable(s *shop.Shop, orders ...sekali.Enrollment) {
	s.T.Helper()
	var references []string
	for _, e := range orders {
		references = append(references, testkit.Reference(e))
	}
	require.ElementsMatch(s.T, references, s.Simulator.Open())
}

func resolve(s *shop.Shop, e sekali.Enrollment, request sekali.ResolveRequest) testkit.Reply {
	request.Reason = "Seen in the dashboard"
	body, err := json.Marshal(request)
	require.NoError(s.T, err)
	return s.Finance.Send(http.MethodPost, "/api/enrollments/"+e.ID+"/resolve", string(body), testkit.Header("Idempotency-Key", testkit.NewKey()))
}

// silence has the provider drop every call of a kind.
func silence(s *shop.Shop, op sim.Op) (mend func()) {
	s.Simulator.Faults.Always(func(called sim.Op) sim.Fault { return sim.Fault{DropRequest: called == op} })
	return func() { s.Simulator.Faults.Always(nil) }
}
