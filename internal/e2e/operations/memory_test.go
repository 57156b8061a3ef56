package operations

import (
	"net/http"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// It runs alone because it weighs the whole process. The course is free so that
// the provider's journal, which does grow, stays out of it.
func TestMemoryStaysFlatOverManyKeys(t *testing.T) {
	const (
		rounds, clients, keysEach = 6, 16, 16
		// keyBytes is less than it takes to remember only the text of a key.
		keyBytes = 36
	)
	_, api := testkit.StartSelling(t)
	free := testkit.Terms()
	free.PriceCents = 0
	api.Sell(testkit.CourseID, free)
	user := api.As("learner-1")

	var growth []int64
	for range rounds {
		before := liveHeap()
		testkit.Race(clients, func(int) (ok bool) {
			for range keysEach {
				order := testkit.Order()
				order.AmountCents = 0
				ok = assert.Equal(t, http.StatusCreated, user.Enroll(order).Status)
			}
			return ok
		})
		growth = append(growth, liveHeap()-before)
	}

	// Pools fill in some rounds. A leak grows in all of them.
	assert.Less(t, slices.Min(growth), int64(clients*keysEach*keyBytes), "bytes gained in each round: %v", growth)
}

func liveHeap() int64 {
	// The second collection empties what the first one left in each sync.Pool.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
