package vouchers

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/voucher"
)

// pastRetention is long enough for a stored response and any lock to expire.
const pastRetention = 25 * time.Hour

func codesOf(t *testing.T, reply testkit.Reply) (codes []string) {
	t.Helper()
	for _, v := range testkit.Expect[sekali.VoucherBatch](t, reply, http.StatusCreated).Data {
		codes = append(codes, v.Code)
	}
	return codes
}

func TestLargestBulkReplaysInOrderEvenAfterItsResponseExpired(t *testing.T) {
	t.Parallel()
	s, key := open(t), uuid.NewString()
	codes := codesOf(t, s.issueMany(s.admin, key, bulk(voucher.MaxCount)))
	require.Len(t, codes, voucher.MaxCount)

	for _, wait := range []time.Duration{0, pastRetention} {
		s.Clock.Advance(wait)
		s.issueMany(s.admin, key, bulk(2)).Refused(t, http.StatusUnprocessableEntity, "idempotency_key_reused")
		retry := s.issueMany(s.admin, key, bulk(voucher.MaxCount))
		assert.Equal(t, codes, codesOf(t, retry))
		assert.True(t, retry.Replayed())
	}
	assert.Len(t, s.Documents("vouchers"), voucher.MaxCount)

	s.learner.Enroll(with(testkit.Order(), codes[0], half)).Paid(t)
	refused(t, s.quote(s.learner, codes[0]), "used up")
	assert.EqualValues(t, half, s.total(codes[1]))
}

func TestRetryReplaysAfterTheTimeZoneChanged(t *testing.T) {
	t.Parallel()
	s, key, request := open(t), uuid.NewString(), halfOff()
	request.ValidUntil = new("2099-12-12")
	first := testkit.Expect[sekali.Voucher](t, s.issueOne(s.admin, key, request), http.StatusCreated)

	s.Clock.Advance(pastRetention)
	moved := s.Start(testkit.Setting("SEKALI_TIME_ZONE", "Asia/Jayapura")).As("admin-1", "admin")

	assert.Equal(t, first, testkit.Expect[sekali.Voucher](t, s.issueOne(moved, key, request), http.StatusCreated))
}

func TestParallelTwinsIssueOnce(t *testing.T) {
	t.Parallel()
	s, key := open(t), uuid.NewString()
	admins := []testkit.User{s.admin, s.Start().As("admin-1", "admin")}

	twins := testkit.Race(8, func(i int) testkit.Reply { return s.issueMany(admins[i%2], key, bulk(5)) })

	codes := codesOf(t, s.issueMany(s.admin, key, bulk(5)))
	for _, reply := range twins {
		if reply.Status == http.StatusCreated {
			assert.Equal(t, codes, codesOf(t, reply))
		} else {
			reply.Refused(t, http.StatusConflict, "request_in_progress")
		}
	}
	assert.Len(t, s.Documents("vouchers"), 5)
}

func TestRivalsForOneCodeLeaveTheLosersKeysUnspent(t *testing.T) {
	t.Parallel()
	s := open(t)
	keys := []string{uuid.NewString(), uuid.NewString(), uuid.NewString(), uuid.NewString()}

	for i, reply := range testkit.Race(len(keys), func(i int) testkit.Reply { return s.issueOne(s.admin, keys[i], halfOff()) }) {
		if reply.Status == http.StatusCreated {
			continue
		}
		reply.Refused(t, http.StatusConflict, "voucher_code_taken")
		corrected := halfOff()
		corrected.Code = nil
		testkit.Expect[sekali.Voucher](t, s.issueOne(s.admin, keys[i], corrected), http.StatusCreated)
	}

	assert.Len(t, s.Documents("vouchers"), len(keys))
	again := halfOff()
	again.Code = new(" hemat50")
	s.issueOne(s.admin, uuid.NewString(), again).Refused(t, http.StatusConflict, "voucher_code_taken")
}

func TestKilledAtAnyStepOfIssuing(t *testing.T) {
	t.Parallel()
	const count = 3
	key := uuid.NewString()
	stage := func(t *testing.T) (*shop, *testkit.Instance, func()) {
		t.Helper()
		s := open(t)
		victim := s.Start(testkit.Fragile)
		return s, victim, func() { s.issueMany(victim.As("admin-1", "admin"), key, bulk(count)) }
	}
	_, rehearsal, work := stage(t)
	steps := rehearsal.Trace(work)
	require.Contains(t, steps, "after insert vouchers")

	for i, step := range steps {
		t.Run(fmt.Sprint(i, " ", step), func(t *testing.T) {
			t.Parallel()
			s, victim, work := stage(t)
			committed := slices.Contains(victim.KillAt(i, work), testkit.Committed)
			require.Len(t, s.Documents("vouchers"), map[bool]int{true: count}[committed])

			s.Clock.Advance(time.Hour)
			retry := s.issueMany(s.admin, key, bulk(count))

			assert.Len(t, codesOf(t, retry), count)
			assert.Equal(t, committed, retry.Replayed())
			assert.Len(t, s.Documents("vouchers"), count)
		})
	}
}

func TestBadRequestNamesItsFieldAndSpendsNoKey(t *testing.T) {
	t.Parallel()
	s, key := open(t), uuid.NewString()
	for _, c := range []struct{ path, body, field string }{
		{"", `{}`, "percent_off"},
		{"", `{"percent_off":10,"amount_off_cents":100}`, "percent_off"},
		{"", `{"amount_off_cents":150}`, "amount_off_cents"},
		{"", `{"percent_off":10,"code":"HEMAT 50"}`, "code"},
		{"", `{"percent_off":10,"valid_until":"12-12-2027"}`, "valid_until"},
		{"", `{"percent_off":10,"count":2}`, "count"},
		{"/bulk", `{"percent_off":10,"count":2,"code":"HEMAT50"}`, "code"},
		{"/bulk", fmt.Sprintf(`{"percent_off":10,"count":%d}`, voucher.MaxCount+1), "count"},
	} {
		s.admin.Send(http.MethodPost, "/api/vouchers"+c.path, c.body, testkit.Header("Idempotency-Key", key)).Invalid(t, c.field)
	}
	assert.Empty(t, s.Documents("vouchers"))
	testkit.Expect[sekali.Voucher](t, s.issueOne(s.admin, key, halfOff()), http.StatusCreated)
}

func TestListRunsNewestFirstAcrossPages(t *testing.T) {
	t.Parallel()
	s := open(t)
	issued := append(codesOf(t, s.issueMany(s.admin, uuid.NewString(), bulk(22))), s.issue(halfOff()).Code)
	slices.Reverse(issued)

	first := testkit.OK[sekali.VoucherList](t, testkit.Read(s.admin.ListVouchers(t.Context(), nil)))
	second := testkit.OK[sekali.VoucherList](t, testkit.Read(s.admin.ListVouchers(t.Context(), &sekali.ListVouchersParams{Cursor: first.NextCursor})))

	var listed []string
	for _, v := range slices.Concat(first.Data, second.Data) {
		listed = append(listed, v.Code)
	}
	assert.Equal(t, issued, listed)
	assert.Nil(t, second.NextCursor)
}

func TestOnlyAdminsManageVouchers(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.issue(halfOff())
	for _, u := range []testkit.User{s.learner, s.api.As("staff-1", "support", "finance", "service")} {
		for _, reply := range []testkit.Reply{
			s.issueOne(u, uuid.NewString(), bulk(1)), s.issueMany(u, uuid.NewString(), bulk(2)),
			testkit.Read(u.ListVouchers(t.Context(), nil)), testkit.Read(u.GetVoucher(t.Context(), code)),
			testkit.Read(u.WithdrawVoucher(t.Context(), code)),
		} {
			reply.Refused(t, http.StatusForbidden, "forbidden")
		}
	}
	testkit.Read(s.admin.GetVoucher(t.Context(), "NONE")).Refused(t, http.StatusNotFound, "not_found")
	testkit.Read(s.admin.WithdrawVoucher(t.Context(), "NONE")).Refused(t, http.StatusNotFound, "not_found")
}
