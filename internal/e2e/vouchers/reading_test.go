package vouchers

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/mongodb"
)

func TestAnyCodeOfABulkIssueFindsAllOfItAndNoOther(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.issue(halfOff())
	codes := codesOf(t, s.issueMany(s.admin, uuid.NewString(), bulk(3)))
	s.issueMany(s.admin, uuid.NewString(), bulk(2))
	s.learner.Enroll(with(testkit.Order(), codes[2], half)).Paid(t)
	one, err := s.api.App.Vouchers.Get(t.Context(), codes[1])
	require.NoError(t, err)

	batch, err := s.api.App.Vouchers.OfIssue(t.Context(), one.IssueID())

	require.NoError(t, err)
	require.Len(t, batch, len(codes))
	for i, uses := range []int64{0, 0, 1} {
		assert.Equal(t, codes[i], batch[i].Code)
		assert.Equal(t, uses, batch[i].Uses)
	}
}

func TestAVouchersPurchasesAreListedNewestFirst(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.issue(halfOff())
	first := s.buyer(1).Enroll(halved(testkit.Order())).Paid(t)
	s.buyer(2).Enroll(testkit.Order()).Paid(t)
	second := s.buyer(3).Enroll(halved(testkit.QRISOrder())).Pending(t)

	request := mongodb.PageRequest{Limit: 1}
	for _, id := range []string{second.ID, first.ID} {
		page, err := s.api.App.Enrollments.WithVoucher(t.Context(), "hemat50", request)
		require.NoError(t, err)
		require.Len(t, page.Items, 1)
		assert.Equal(t, id, page.Items[0].ID)
		request.Cursor = page.NextCursor
	}
	assert.Empty(t, request.Cursor)
}
