package tutorial

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

func TestTheOffersGuideSetsUpEachKind(t *testing.T) {
	t.Parallel()
	w := testkit.New(t)
	api := w.Start()
	settings := step{commands: fmt.Sprintf("SEKALI=%s TOKEN=%s\n", api.URL, testkit.Tokens.Mint("admin-1", w.Clock.Now().Add(time.Hour), "admin"))}

	_, err := run(t.Context(), append([]step{settings}, stepsOf(t, read(t, filepath.Join(root, "docs", "offers.md")))...))

	require.NoError(t, err)
	listed := testkit.OK[sekali.CourseList](t, api.WithToken("").Send(http.MethodGet, "/api/courses", "")).Data
	require.Len(t, listed, 2)
	assert.Equal(t, []int64{90_000_000, 39, 30}, []int64{listed[0].CurrentPriceCents, *listed[0].SeatsLeft, *listed[1].AccessDays})
	order := testkit.CardOrder("tok_visa")
	order.CourseID, order.AmountCents = "career", 140_000_000
	assert.Len(t, *api.As("learner-1").Enroll(order).Paid(t).Includes, 2)
}
