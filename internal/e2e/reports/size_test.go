package reports

import (
	"bufio"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// allowedGrowthBytes is less than half of the smaller file below.
const allowedGrowthBytes = 1_500_000

func liveHeap() int64 {
	var stats runtime.MemStats
	// The second collection frees what pools kept through the first.
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// download reads a whole report of that many rows, and weighs the live heap about
// twenty times on the way.
func download(t testing.TB, api *testkit.Instance, rows int) (firstByte time.Duration, growthBytes int64) {
	pieces, before, start := 0, liveHeap(), time.Now()
	body, done := stream(t, api, tap{beforeWrite: func() {
		if pieces++; pieces%(1+rows/3000) == 0 {
			growthBytes = max(growthBytes, liveHeap()-before)
		}
	}})
	lines, count := bufio.NewScanner(body), 0
	require.True(t, lines.Scan(), "the header")
	firstByte = time.Since(start)
	for lines.Scan() {
		count++
	}
	testkit.Await(t, done)
	require.NoError(t, lines.Err())
	require.Equal(t, rows, count)
	require.Less(t, growthBytes, int64(allowedGrowthBytes))
	return firstByte, growthBytes
}

// It is not parallel, because it weighs the whole process's heap and changes the server.
func TestAReportNeedsNoSortAndKeepsMemoryFlat(t *testing.T) {
	const rows = 20_000
	w := testkit.New(t)
	api := w.Start()
	fill(t, w, rows)
	w.WithoutDisk(200_000)

	download(t, api, rows)
}

func BenchmarkMillionRowReport(b *testing.B) {
	const rows = 1_000_000
	w := testkit.New(b)
	api := w.Start()
	fill(b, w, rows)
	var slowest time.Duration
	var most int64
	for b.Loop() {
		firstByte, growth := download(b, api, rows)
		slowest, most = max(slowest, firstByte), max(most, growth)
	}
	b.ReportMetric(float64(slowest.Microseconds())/1000, "ms-to-first-byte")
	b.ReportMetric(float64(most)/1e6, "MB-heap-growth")
}
