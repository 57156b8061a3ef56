package reports

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
	"github.com/sekali-dev/sekali/internal/dev/testkit/shop"
)

func TestReportIsTheSameOnAServerThatCannotSortOnDisk(t *testing.T) {
	s := &shop.Shop{World: testkit.New(t), T: t}
	s.API = s.Start()
	s.Finance = s.API.As("finance-1", "finance")
	fill(s, severalBatches)
	whole := readReport(s, "")
	require.Len(t, whole, severalBatches)

	s.WithoutDisk(200_000)
	assert.Equal(t, whole, readReport(s, ""))
	assert.Equal(t, whole, readReport(s, "from=2020-01-01&to=2999-01-01"))
}
