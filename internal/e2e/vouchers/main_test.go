// Package vouchers tests vouchers over HTTP. Besides what it asserts, each test
// ends by holding every count of uses against the stored enrollments.
package vouchers

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	code        = "HEMAT50"
	half        = testkit.Price / 2
	otherCourse = "go-201"
)

// shop is one instance that sells two courses at testkit.Price.
type shop struct {
	*testkit.World
	t              *testing.T
	api            *testkit.Instance
	admin, learner testkit.User
}

func open(t *testing.T) *shop {
	t.Helper()
	return openIn(t, testkit.New(t))
}

func openIn(t *testing.T, w *testkit.World, options ...testkit.Option) *shop {
	t.Helper()
	s := &shop{World: w, t: t, api: w.Start(options...)}
	s.admin, s.learner = s.api.As("admin-1", "admin"), s.buyer(1)
	s.api.Sell(testkit.CourseID, testkit.Terms())
	s.api.Sell(otherCourse, testkit.Terms())
	t.Cleanup(s.checkLearnerUses)
	return s
}

func (s *shop) buyer(i int) testkit.User { return s.api.As(testkit.Learner(i)) }

func halfOff() sekali.VoucherRequest {
	return sekali.VoucherRequest{Code: new(code), PercentOff: new(int64(50))}
}

func limitedTo(uses int64) sekali.VoucherRequest {
	request := halfOff()
	request.MaxUses = &uses
	return request
}

func oncePerLearner() sekali.VoucherRequest {
	request := halfOff()
	request.MaxUsesPerLearner = new(int64(1))
	return request
}

func bulk(count int64) sekali.VoucherRequest {
	return sekali.VoucherRequest{Count: &count, PercentOff: new(int64(50)), MaxUses: new(int64(1))}
}

func (s *shop) issueOne(u testkit.User, key string, request sekali.VoucherRequest) testkit.Reply {
	return testkit.Read(u.IssueVoucher(s.t.Context(), &sekali.IssueVoucherParams{IdempotencyKey: key}, request))
}

func (s *shop) issueMany(u testkit.User, key string, request sekali.VoucherRequest) testkit.Reply {
	return testkit.Read(u.IssueVouchers(s.t.Context(), &sekali.IssueVouchersParams{IdempotencyKey: key}, request))
}

func (s *shop) issue(request sekali.VoucherRequest) sekali.Voucher {
	s.t.Helper()
	return testkit.Expect[sekali.Voucher](s.t, s.issueOne(s.admin, uuid.NewString(), request), http.StatusCreated)
}

func (s *shop) withdraw() sekali.Voucher {
	s.t.Helper()
	return testkit.OK[sekali.Voucher](s.t, testkit.Read(s.admin.WithdrawVoucher(s.t.Context(), code)))
}

func (s *shop) uses() int {
	s.t.Helper()
	return int(testkit.OK[sekali.Voucher](s.t, testkit.Read(s.admin.GetVoucher(s.t.Context(), code))).Uses)
}

func (s *shop) quote(u testkit.User, typed string) testkit.Reply {
	return testkit.Read(u.GetQuote(s.t.Context(), testkit.CourseID, &sekali.GetQuoteParams{VoucherCode: &typed}))
}

func (s *shop) total(typed string) int64 {
	s.t.Helper()
	return testkit.OK[sekali.Quote](s.t, s.quote(s.learner, typed)).AmountCents
}

func with(order sekali.EnrollmentRequest, typed string, total int64) sekali.EnrollmentRequest {
	order.VoucherCode, order.AmountCents = &typed, total
	return order
}

func halved(order sekali.EnrollmentRequest) sekali.EnrollmentRequest { return with(order, code, half) }

// refused requires a refusal of the voucher that gives the reason.
func refused(t *testing.T, reply testkit.Reply, reason string) {
	t.Helper()
	problem := reply.Refused(t, http.StatusUnprocessableEntity, "voucher_refused")
	require.NotNil(t, problem.Errors, reply)
	require.Contains(t, fmt.Sprint((*problem.Errors)["voucher_code"]), reason)
}

// checkLearnerUses does for each learner's count what testkit does for the totals.
func (s *shop) checkLearnerUses() {
	held := map[[2]string]int64{}
	for _, r := range s.Records() {
		if r.Status == "pending" || !r.PaidAt.IsZero() {
			held[[2]string{r.LearnerID, r.VoucherCode}]++
		}
	}
	for _, count := range s.Documents("voucher_uses") {
		pair := [2]string{count.Lookup("learner_id").StringValue(), count.Lookup("code").StringValue()}
		assert.Equal(s.t, held[pair], count.Lookup("uses").AsInt64(), count)
	}
}
