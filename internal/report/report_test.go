package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/semaphore"

	"github.com/sekali-dev/sekali/internal/calendar"
	"github.com/sekali-dev/sekali/internal/fault"
	"github.com/sekali-dev/sekali/internal/journal"
)

func TestASummaryBeyondTheLimitIsRefusedBeforeItReads(t *testing.T) {
	reports, now := &Reports{zone: time.UTC, summaries: semaphore.NewWeighted(MaxSummaries)}, time.Now()
	require.True(t, reports.summaries.TryAcquire(MaxSummaries))

	_, err := reports.Summary(t.Context(), journal.Selection{Period: calendar.Period{From: now, Until: now.Add(time.Hour)}})

	assert.Equal(t, fault.Unavailable, fault.CodeOf(err))
}
